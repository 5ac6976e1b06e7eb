import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { linesOf } from '../tool-output';
import { findProgram, THIS_MACHINE } from '../shell/shell-choice';
import type { Workspace } from '../workspace';

/** Left out even where no ignore file says so. */
export const SKIPPED_FOLDERS = ['.git', 'node_modules'];

/** A match can lie far into a minified line. */
const LONGEST_RECORD = 10_000_000;

const COMMON_OPTIONS = [
  '--no-config',
  '--no-messages',
  '--no-ignore-messages',
  '--no-require-git',
  '--hidden',
  '--null',
  '--path-separator=/',
  ...SKIPPED_FOLDERS.map((name) => `--glob=!${name}`),
];

/** VS Code's own copy, which moved in 1.122, or else the one on PATH. */
export function findRipgrep(appRoot?: string, env = process.env, machine = THIS_MACHINE): string | undefined {
  const program = machine.platform === 'win32' ? 'rg.exe' : 'rg';
  const layouts = [`ripgrep-universal/bin/${machine.platform}-${process.arch}`, 'ripgrep/bin'];
  const bundled = ['node_modules', 'node_modules.asar.unpacked'].flatMap((modules) =>
    appRoot ? layouts.map((layout) => join(appRoot, modules, '@vscode', layout, program)) : [],
  );
  return bundled.find((path) => machine.exists(path)) ?? findProgram('rg', env, machine);
}

/** The records that ripgrep prints, in batches. It is ended when the caller stops reading. */
export async function* runRipgrep(
  workspace: Workspace,
  options: { folder: string; args: string[]; separator: string; signal: AbortSignal },
): AsyncGenerator<string[]> {
  const { folder, args, separator, signal } = options;
  const child = spawn(workspace.ripgrep!, [...COMMON_OPTIONS, ...args], {
    cwd: folder,
    env: workspace.env(),
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
    signal,
  });
  let failure: Error | undefined;
  child.on('error', (error) => (failure = error));
  const complaint = text(child.stderr).catch(() => '');
  const closed = new Promise<number | null>((resolve) => child.on('close', resolve));
  try {
    yield* linesOf(child.stdout.setEncoding('utf8'), separator, LONGEST_RECORD);
    const code = await closed;
    if (failure) throw failure;
    // With no complaint, 2 only means that some file could not be read.
    if (code === 2 && (await complaint)) throw new Error((await complaint).trim());
  } finally {
    child.kill();
  }
}
