import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A temporary folder with an empty home and workspace, and an environment that holds nothing of this machine's user. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'squashline-')));
  readonly home = join(this.root, 'home');
  readonly workspace = join(this.root, 'workspace');
  readonly env = { PATH: process.env.PATH, HOME: this.home, USERPROFILE: this.home, LANG: 'C.UTF-8' };

  constructor() {
    mkdirSync(this.home);
    mkdirSync(this.workspace);
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function writeFiles(folder: string, files: Record<string, string> = {}): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}
