// The grep and glob tools.

import { readFile } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { createContext, Script } from 'node:vm';
import { Minimatch } from 'minimatch';
import { clip, plural } from '../../conversation/format';
import type { ToolOutput } from '../../recording';
import type { ToolInput } from './definitions';
import { collectFiles, filesUnder } from './listing';
import { cutOutput, textOutput } from './output';
import { holdsSecrets, type Place } from './places';
import { runRipgrep } from './ripgrep';
import { redact } from './secrets';
import { statOf, withoutBom } from './text-files';
import type { Workspace } from './types';

const MAX_MATCHES = 2_000;
const MAX_PATHS = 5_000;
const LINE_LENGTH = 300;
const MAX_SEARCHED_BYTES = 50_000_000;
const MATCH_TIMEOUT_MS = 2_000;

interface Match {
  /** Relative to the folder searched. */
  path: string;
  line: number;
  text: string;
}

interface Search extends ToolInput<'grep'> {
  folder: string;
  /** The one file to search, in place of all. */
  file: string | undefined;
  keep: (path: string) => boolean;
  signal: AbortSignal;
}

export async function grep(
  workspace: Workspace,
  place: Place,
  input: ToolInput<'grep'>,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const stats = await statOf(place.real);
  if (!stats?.isFile() && !stats?.isDirectory())
    throw new Error(`There is no file or folder ${place.path}. Find it with glob.`);
  const file = stats.isFile() ? basename(place.real) : undefined;
  const show = (path: string): string => (file ? place.path : posix.join(place.path, path));
  const matchesGlob = globFilter(input.glob ?? '**', place);
  // Even the fact of a match would give a secret away, one guess at a time.
  const keep = (path: string): boolean =>
    Boolean(file) || (matchesGlob(path) && (place.secret || !holdsSecrets(show(path))));
  const search = { ...input, folder: file ? dirname(place.real) : place.real, file, keep, signal };

  const matches: Match[] = [];
  for await (const match of (workspace.ripgrep ? ripgrepMatches : ownMatches)(workspace, search)) {
    const text = clip(redact(match.text, workspace.secrets()).trimEnd(), LINE_LENGTH);
    if (matches.push({ ...match, text }) > MAX_MATCHES) break;
  }
  if (matches.length === 0) return textOutput('No matches.');
  matches.sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
  return listOutput(
    matches.map(({ path, line, text }) => `${show(path)}:${line}:${text}`),
    MAX_MATCHES,
  );
}

export async function glob(
  workspace: Workspace,
  place: Place,
  { pattern }: ToolInput<'glob'>,
  signal: AbortSignal,
): Promise<ToolOutput> {
  if (!(await statOf(place.real))?.isDirectory())
    throw new Error(`There is no folder ${place.path}. Leave out path to search the workspace.`);
  const paths = await collectFiles(workspace, place.real, {
    limit: MAX_PATHS,
    signal,
    keep: globFilter(pattern, place),
  });
  if (paths.length === 0) return textOutput('No files found.');
  return listOutput(
    paths.map((path) => posix.join(place.path, path)),
    MAX_PATHS,
  );
}

function listOutput(lines: string[], limit: number): ToolOutput {
  const stopped = lines.length > limit ? [`[Stopped at ${plural(limit, 'result')}. Narrow the search.]`] : [];
  return cutOutput([...lines.slice(0, limit), ...stopped].join('\n'));
}

/** Not left to ripgrep, where a glob overrides ignore files. It may start at the folder, the workspace or the root. */
function globFilter(pattern: string, place: Place): (path: string) => boolean {
  const excludes = pattern.startsWith('!');
  const matcher = new Minimatch(pattern.replace(/^!?(\.\/)?/, ''), {
    dot: true,
    matchBase: true,
    nocomment: true,
    braceExpandMax: 1_000,
  });
  const folders = ['', place.path, place.absolute.replaceAll('\\', '/')];
  return (path) => folders.some((folder) => matcher.match(posix.join(folder, path))) !== excludes;
}

async function* ripgrepMatches(workspace: Workspace, search: Search): AsyncGenerator<Match> {
  const args = [
    '--line-number',
    '--with-filename',
    '--crlf',
    search.ignore_case ? '--ignore-case' : '--case-sensitive',
    `--regexp=${search.pattern}`,
    `./${search.file ?? ''}`,
  ];
  for await (const records of runRipgrep(workspace, { ...search, args, separator: '\n' })) {
    for (const record of records) {
      const [, path, line, text = ''] = /^\.\/([^\0]+)\0(\d+):(.*)/s.exec(record) ?? [];
      if (path && search.keep(path)) yield { path, line: Number(line), text };
    }
  }
}

/** For a machine with no ripgrep. The pattern runs as a script, the only way to stop one that backtracks for ever. */
async function* ownMatches(workspace: Workspace, search: Search): AsyncGenerator<Match> {
  const { folder, file, keep, signal } = search;
  const scope = createContext({ pattern: new RegExp(search.pattern, search.ignore_case ? 'i' : '') });
  const matching = new Script(
    '((pattern) => lines.flatMap((line, index) => (pattern.test(line) ? index : [])))(pattern)',
  );
  for await (const paths of file ? [[file]] : filesUnder(workspace, folder, signal)) {
    for (const path of paths.filter(keep)) {
      if (((await statOf(join(folder, path)))?.size ?? 0) > MAX_SEARCHED_BYTES) continue;
      const text = await readFile(join(folder, path), { encoding: 'utf8', signal }).catch(() => '');
      signal.throwIfAborted();
      if (!text || text.includes('\0')) continue;
      const lines = withoutBom(text)
        .replace(/\r?\n$/, '')
        .split(/\r?\n/);
      const found: number[] = matching.runInContext(Object.assign(scope, { lines }), { timeout: MATCH_TIMEOUT_MS });
      for (const index of found) yield { path, line: index + 1, text: lines[index]! };
    }
  }
}
