// The files under a folder that ignore files do not exclude. Links are never followed.

import { readdir, readFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { runRipgrep, SKIPPED_FOLDERS } from './ripgrep';
import type { Workspace } from '../workspace';
import { statOf } from '../files/whole-write';

/** Later ones win, as in ripgrep. */
const IGNORE_FILES = ['.git/info/exclude', '.gitignore', '.ignore'];

type Rules = { folder: string; matcher: Ignore }[];

/** Batches of paths relative to the folder, with forward slashes, in no order. */
async function* filesUnder(workspace: Workspace, folder: string, signal: AbortSignal): AsyncGenerator<string[]> {
  if (workspace.ripgrep) {
    yield* runRipgrep(workspace, { folder, args: ['--files'], separator: '\0', signal });
    return;
  }
  const above = await rulesAbove(folder);
  // A folder that is asked for by name is listed even when it is ignored.
  yield* walk(folder, signal, isIgnored(above, folder, true) ? [] : above);
}

/** Sorted. Longer than `limit` when the listing was stopped early. */
export async function collectFiles(
  workspace: Workspace,
  folder: string,
  options: { limit: number; signal: AbortSignal; keep?: (path: string) => boolean },
): Promise<string[]> {
  const paths: string[] = [];
  for await (const batch of filesUnder(workspace, folder, options.signal)) {
    for (const path of batch) if (options.keep?.(path) ?? true) paths.push(path);
    if (paths.length > options.limit) break;
  }
  return paths.sort();
}

/** Without `inherited` rules it reads no ignore file. */
async function* walk(folder: string, signal: AbortSignal, inherited?: Rules, prefix = ''): AsyncGenerator<string[]> {
  signal.throwIfAborted();
  const all = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const hasRules = all.some(({ name }) => IGNORE_FILES.some((file) => file.startsWith(name)));
  const rules = inherited && hasRules ? [...inherited, ...(await rulesIn(folder))] : inherited;
  const entries = all.filter(
    (entry) =>
      !SKIPPED_FOLDERS.includes(entry.name) && !isIgnored(rules ?? [], join(folder, entry.name), entry.isDirectory()),
  );
  yield entries.filter((entry) => entry.isFile()).map(({ name }) => prefix + name);
  for (const entry of entries) {
    if (entry.isDirectory()) yield* walk(join(folder, entry.name), signal, rules, `${prefix}${entry.name}/`);
  }
}

function isIgnored(rules: Rules, path: string, isFolder: boolean): boolean {
  return rules.reduce((verdict, { folder, matcher }) => {
    const { ignored, unignored } = matcher.test(relative(folder, path) + (isFolder ? '/' : ''));
    return ignored || (verdict && !unignored);
  }, false);
}

async function rulesAbove(folder: string): Promise<Rules> {
  const parent = dirname(folder);
  if (parent === folder || (await statOf(join(folder, '.git')))) return [];
  return [...(await rulesAbove(parent)), ...(await rulesIn(parent))];
}

async function rulesIn(folder: string): Promise<Rules> {
  const textOf = async (path: string): Promise<string> =>
    (await statOf(path))?.isFile() ? readFile(path, 'utf8') : '';
  const texts = await Promise.all(IGNORE_FILES.map((name) => textOf(join(folder, name)).catch(() => '')));
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(texts.join('\n'));
  return texts.some(Boolean) ? [{ folder, matcher }] : [];
}
