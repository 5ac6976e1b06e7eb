// The client loads each plugin that lies in its skills folder. So installing is copying, and no setting is written.

import { readdir, readFile, rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { replacePrivately } from '../storage/disk';
import { codeOf, explain } from '../storage/errors';
import type { AdvisorMode } from '../strategy/advice';

const MANIFEST = join('.claude-plugin', 'plugin.json');
/** Only a folder that has it is ever changed or removed. */
const RECEIPT = '.squashline-install.json';

interface Manifest {
  version: string;
  userConfig: { advisorMode: { default: AdvisorMode } };
}

interface Receipt {
  version: string;
  files: string[];
  advisorMode?: AdvisorMode;
}

export class InstalledPlugin {
  readonly folder: string;

  /** `source` is the built plugin that came with this program. */
  constructor(
    private readonly source: string,
    clientFolder: string,
  ) {
    this.folder = join(clientFolder, 'skills', 'squashline');
  }

  async isInstalled(): Promise<boolean> {
    return (await this.receipt()) !== undefined;
  }

  /** The mode counts where the user has chosen none in the client. Without `choices`, the earlier one stays. */
  async install(choices?: Pick<Receipt, 'advisorMode'>): Promise<void> {
    const earlier = await this.receipt();
    if (!earlier) await this.requireVacant();
    const { advisorMode } = choices ?? earlier ?? {};
    const { version, files } = await this.packaged(advisorMode);
    const receipt = (names: string[]): Buffer => Buffer.from(JSON.stringify({ version, files: names, advisorMode }));
    try {
      // First, so that a copy that is cut short can be finished or removed.
      if (!earlier) await this.write(RECEIPT, receipt([]));
      for (const [name, bytes] of files) await this.write(name, bytes);
      for (const name of await filesIn(this.folder))
        if (earlier?.files.includes(name) && !files.has(name)) await rm(join(this.folder, name), { force: true });
      await this.write(RECEIPT, receipt([...files.keys()]));
    } catch (error) {
      throw explain(error, 'save', this.folder);
    }
  }

  /** Brings an installed copy up to this version. One from a newer version, in another editor say, is left alone. */
  async refresh(choices: Pick<Receipt, 'advisorMode'>): Promise<void> {
    const installed = await this.receipt();
    if (!installed) return;
    const { version } = await this.manifest();
    if (installed.version.localeCompare(version, 'en', { numeric: true }) <= 0) await this.install(choices);
  }

  /** Resolves to whether it was installed. */
  async remove(): Promise<boolean> {
    if (!(await this.isInstalled())) return this.requireVacant().then(() => false);
    try {
      // Without its manifest the client no longer loads it, whatever becomes of the rest.
      await rm(join(this.folder, MANIFEST), { force: true });
      await rm(this.folder, { recursive: true, force: true });
    } catch (error) {
      throw explain(error, 'delete', this.folder);
    }
    return true;
  }

  private async receipt(): Promise<Receipt | undefined> {
    const text = await readFile(join(this.folder, RECEIPT), 'utf8').catch(() => undefined);
    if (text === undefined) return undefined;
    try {
      const { version, files, advisorMode } = JSON.parse(text) as Receipt;
      return { version: version.trim(), files: [...files], advisorMode };
    } catch {
      // A damaged one still shows that the folder is ours.
      return { version: '0', files: [] };
    }
  }

  private async requireVacant(): Promise<void> {
    const names = await readdir(this.folder).catch((error: unknown) => {
      if (codeOf(error) === 'ENOENT') return [];
      throw explain(error, 'read', this.folder);
    });
    if (names.length > 0)
      throw new Error(
        `${this.folder} holds files that Squashline did not put there, so it was left alone. Move it away first.`,
      );
  }

  private async manifest(): Promise<Manifest> {
    const path = join(this.source, MANIFEST);
    const text = await readFile(path, 'utf8').catch((error: unknown) => {
      throw explain(error, 'read', path);
    });
    return JSON.parse(text) as Manifest;
  }

  /** The manifest comes last, so that the client never finds it without the code. */
  private async packaged(mode: AdvisorMode | undefined): Promise<{ version: string; files: Map<string, Buffer> }> {
    const manifest = await this.manifest();
    if (mode) manifest.userConfig.advisorMode.default = mode;
    const files = new Map<string, Buffer>();
    for (const name of await filesIn(this.source))
      if (name !== MANIFEST) files.set(name, await readFile(join(this.source, name)));
    return { version: manifest.version, files: files.set(MANIFEST, Buffer.from(JSON.stringify(manifest, null, 2))) };
  }

  /** A file that is the same is not touched, so that a running client has nothing to load again. */
  private async write(name: string, bytes: Buffer): Promise<void> {
    const path = join(this.folder, name);
    const present = await readFile(path).catch(() => undefined);
    if (!present?.equals(bytes)) replacePrivately(path, [bytes]);
  }
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)));
}
