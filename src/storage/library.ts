import { randomBytes } from 'node:crypto';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { PRIVATE_FILE } from './disk';
import { codeOf, explain, StorageError } from './errors';
import { Lease, leasePath } from './lease';
import { statFile } from './lines';
import { isLog, readLog } from './log-file';
import { tornPath } from './record-file';
import { subagentFolder } from './subagent-logs';

export interface LibraryEntry {
  path: string;
  title: string;
  updatedAt: number;
  cwd: string;
}

/** What was read from a log when it had this size and time. */
const Indexed = z.object({
  name: z.string(),
  size: z.int(),
  title: z.string(),
  updatedAt: z.number(),
  cwd: z.string(),
});
type Indexed = z.infer<typeof Indexed>;

const INDEX = 'index.json';

/** A folder of logs. */
export class Library {
  constructor(private readonly folder: string) {}

  newPath(): string {
    const day = new Date().toISOString().slice(0, 10);
    return join(this.folder, `${day}-${randomBytes(6).toString('hex')}.jsonl`);
  }

  /** Newest first. A title can be set anywhere in a log, so an index spares reading those that have not changed. */
  async list(): Promise<LibraryEntry[]> {
    const [names, index] = await Promise.all([this.names(), this.readIndex()]);
    const stats = await Promise.all(names.map((name) => statFile(join(this.folder, name)).catch(() => undefined)));
    const entries: Indexed[] = [];
    const unreadable: Indexed[] = [];
    let isChanged = false;
    for (const [position, name] of names.entries()) {
      if (!stats[position]) continue;
      const { size, mtimeMs: updatedAt } = stats[position];
      const known = index.get(name);
      if (known?.size === size && known.updatedAt === updatedAt) {
        entries.push(known);
        continue;
      }
      const path = join(this.folder, name);
      const conversation = await readLog(path).catch(() => undefined);
      if (conversation) {
        entries.push({ name, size, updatedAt, title: conversation.title, cwd: conversation.cwd });
        isChanged = true;
      } else if (await isLog(path)) {
        // Still listed, so that it does not vanish: opening it says what is wrong.
        unreadable.push({ name, size, updatedAt, title: `${name} (cannot be opened)`, cwd: '' });
      }
    }
    if (isChanged || entries.length !== index.size) await this.writeIndex(entries);
    return [...entries, ...unreadable]
      .map(({ name, title, updatedAt, cwd }) => ({ path: join(this.folder, name), title, updatedAt, cwd }))
      .sort((a, b) => b.updatedAt - a.updatedAt);
  }

  /** Leaves nothing of the conversation behind, not even its title. */
  async remove(path: string): Promise<void> {
    if (dirname(resolve(path)) !== resolve(this.folder) || !path.endsWith('.jsonl')) {
      throw new StorageError(`${path} is not one of the saved conversations. Delete it yourself if you mean to.`);
    }
    new Lease(path).requireFree();
    try {
      for (const file of [subagentFolder(path), path, tornPath(path), leasePath(path)])
        await rm(file, { force: true, recursive: file === subagentFolder(path) });
    } catch (error) {
      throw explain(error, 'delete', path);
    }
    const index = await this.readIndex();
    if (index.delete(basename(path))) await this.writeIndex([...index.values()]);
  }

  private async names(): Promise<string[]> {
    try {
      return (await readdir(this.folder)).filter((name) => name.endsWith('.jsonl'));
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return [];
      throw explain(error, 'read', this.folder);
    }
  }

  // The index is only a cache: one that is missing, torn or unwritable costs time and nothing else.

  private async readIndex(): Promise<Map<string, Indexed>> {
    const parsed: unknown = await readFile(join(this.folder, INDEX), 'utf8')
      .then(JSON.parse)
      .catch(() => undefined);
    const entries = z.array(Indexed).safeParse(parsed).data ?? [];
    return new Map(entries.map((entry) => [entry.name, entry]));
  }

  private async writeIndex(entries: Indexed[]): Promise<void> {
    await writeFile(join(this.folder, INDEX), JSON.stringify(entries), { mode: PRIVATE_FILE }).catch(() => {});
  }
}
