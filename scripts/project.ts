import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '..');
export const CACHE = join(ROOT, '.cache');
export const VSIX = join(ROOT, 'squashline.vsix');

const WINDOWS = process.platform === 'win32';

export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = WINDOWS ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

/** Runs a program in the project's root with its output shown, and tells whether it succeeded. */
export function run(program: string, args: string[], options: SpawnSyncOptions = {}): boolean {
  const settings: SpawnSyncOptions = { cwd: ROOT, stdio: 'inherit', ...options };
  // On Windows, npm and code are batch files, which only a shell can start.
  const result = WINDOWS
    ? spawnSync([program, ...args].map((word) => `"${word}"`).join(' '), { ...settings, shell: true })
    : spawnSync(program, args, settings);
  if (result.error) console.error(result.error.message);
  return result.status === 0;
}

export function runNpmScript(name: string, ...args: string[]): boolean {
  return run(findProgram('npm') ?? 'npm', ['run', '--silent', name, '--', ...args]);
}

/** Runs a script's work, and shows a failure as its message alone. */
export function main(work: () => void | Promise<void>): void {
  Promise.resolve()
    .then(work)
    .catch((error: Error) => {
      console.error(error.message);
      process.exitCode = 1;
    });
}
