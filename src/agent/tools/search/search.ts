// The grep and glob tools.

import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { createContext, runInContext } from 'node:vm';
import { Minimatch } from 'minimatch';
import { plural } from '../../../conversation/format';
import type { ToolOutput } from '../../../recording';
import { holdsSecrets } from '../../permissions/file-kinds';
import type { ToolInput } from '../definitions';
import { Hider } from '../secrets/hiding';
import { collectFiles } from './file-listing';
import { cutOutput, linesOf, textOutput } from '../tool-output';
import type { Place } from '../places';
import { KEY_LINES, mayBeKeyLine } from '../secrets/private-keys';
import { runRipgrep } from './ripgrep';
import { withoutBom } from '../files/text-files';
import type { Workspace } from '../workspace';
import { statOf } from '../files/whole-write';
import { filesOfRoots, type SearchRoot, workspaceRoots } from './workspace-files';

const MAX_MATCHES = 2_000;
const MAX_PATHS = 5_000;
const LINE_LENGTH = 300;
/** Of a long line, the characters shown before its match. */
const LEAD_LENGTH = 100;
const MAX_SEARCHED_BYTES = 10_000_000;
const BATCH_FILES = 32;
const MATCH_TIMEOUT_MS = 3_000;

interface Match {
  /** Relative to the folder searched. */
  path: string;
  line: number;
  text: string;
  /** Where in the text the first match starts. */
  index: number;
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
  const lines: string[] = [];
  for (const root of await rootsOf(workspace, place, input))
    if (lines.length <= MAX_MATCHES) lines.push(...(await matchingLines(workspace, root, input, signal)));
  return lines.length === 0 ? textOutput('No matches.') : listOutput(lines, MAX_MATCHES);
}

/** A search that names no path covers every folder of the workspace. */
async function rootsOf(workspace: Workspace, place: Place, { path }: { path?: string }): Promise<SearchRoot[]> {
  return path === undefined ? workspaceRoots(workspace) : [{ place, owns: () => true }];
}

async function matchingLines(
  workspace: Workspace,
  { place, owns }: SearchRoot,
  input: ToolInput<'grep'>,
  signal: AbortSignal,
): Promise<string[]> {
  const stats = await statOf(place.real);
  if (!stats?.isFile() && !stats?.isDirectory())
    throw new Error(`There is no file or folder ${place.path}. Find it with glob.`);
  const file = stats.isFile() ? basename(place.real) : undefined;
  const show = (path: string): string => (file ? place.path : posix.join(place.path, path));
  const matchesGlob = globFilter(input.glob ?? '**', place);
  // Even the fact of a match would give a secret away, one guess at a time.
  const keep = (path: string): boolean =>
    Boolean(file) || (owns(path) && matchesGlob(path) && (place.secret || !holdsSecrets(show(path))));
  const search = { ...input, folder: file ? dirname(place.real) : place.real, file, keep, signal };

  const hider = await Hider.load(workspace.secrets());
  const matches: Match[] = [];
  let keyFile: { path: string; lines: Map<number, string> } | undefined;
  for await (const match of (workspace.ripgrep ? ripgrepMatches : ownMatches)(workspace, search)) {
    let line = match.text;
    // Only the lines around it tell that a line is part of a private key. A file's matches come together.
    if (line.length <= LINE_LENGTH && mayBeKeyLine(line)) {
      if (keyFile?.path !== match.path)
        keyFile = { path: match.path, lines: await linesWithoutKeys(join(search.folder, match.path), hider) };
      line = keyFile.lines.get(match.line - 1) ?? line;
    }
    if (matches.push({ ...match, text: excerpt(line.trimEnd(), match.index, hider) }) > MAX_MATCHES) break;
  }
  matches.sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
  return matches.map(({ path, line, text }) => `${show(path)}:${line}:${text}`);
}

export async function glob(
  workspace: Workspace,
  place: Place,
  input: ToolInput<'glob'>,
  signal: AbortSignal,
): Promise<ToolOutput> {
  if (!(await statOf(place.real))?.isDirectory())
    throw new Error(`There is no folder ${place.path}. Leave out path to search the workspace.`);
  const paths = await filesOfRoots(workspace, await rootsOf(workspace, place, input), {
    limit: MAX_PATHS,
    signal,
    filterFor: (root) => globFilter(input.pattern, root),
  });
  return paths.length === 0 ? textOutput('No files found.') : listOutput(paths, MAX_PATHS);
}

/** The part of a line around its match. */
function excerpt(line: string, index: number, hider: Hider): string {
  const from = Math.max(0, Math.min(index - LEAD_LENGTH, line.length - LINE_LENGTH));
  const to = from + LINE_LENGTH;
  return `${from > 0 ? '…' : ''}${hider.hide(line, from, to)}${to < line.length ? '…' : ''}`;
}

/** By their index, the lines of a file that its private keys change, as they may be shown. */
async function linesWithoutKeys(path: string, hider: Hider): Promise<Map<number, string>> {
  const lines = new Map<number, string>();
  let earlier: string[] = [];
  let count = 0;
  for await (const batch of linesOf(createReadStream(path, 'utf8'))) {
    const near = [...earlier, ...batch];
    const text = near.join('\n');
    if (text.includes('PRIVATE KEY')) {
      const first = count - earlier.length;
      for (const [index, line] of hider.hide(text).split('\n').entries())
        if (line !== near[index]) lines.set(first + index, line);
    }
    count += batch.length;
    earlier = near.slice(-KEY_LINES).map((line) => line.slice(0, LINE_LENGTH));
  }
  return lines;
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
    '--column',
    '--with-filename',
    '--crlf',
    search.ignore_case ? '--ignore-case' : '--case-sensitive',
    `--regexp=${search.pattern}`,
    `./${search.file ?? ''}`,
  ];
  for await (const records of runRipgrep(workspace, { ...search, args, separator: '\n' })) {
    for (const record of records) {
      const [, path, line, column, text = ''] = /^\.\/([^\0]+)\0(\d+):(\d+):(.*)/s.exec(record) ?? [];
      if (!path || !search.keep(path)) continue;
      // The column counts bytes.
      const index = Buffer.from(text).toString('utf8', 0, Number(column) - 1).length;
      yield { path, line: Number(line), text, index };
    }
  }
}

/** For a machine with no ripgrep. */
async function* ownMatches(workspace: Workspace, search: Search): AsyncGenerator<Match> {
  const { folder, file, keep, signal } = search;
  const pattern = new RegExp(search.pattern, search.ignore_case ? 'i' : '');
  const paths = file ? [file] : await collectFiles(workspace, folder, { limit: Infinity, signal, keep });
  const textOf = async (path: string): Promise<string> => {
    if ((await stat(path)).size <= MAX_SEARCHED_BYTES) return readFile(path, 'utf8');
    throw new Error(
      `The file is over ${MAX_SEARCHED_BYTES / 1e6} MB and ripgrep is missing. Search it with a command.`,
    );
  };
  const engine = createContext();
  for (let start = 0; start < paths.length; start += BATCH_FILES) {
    signal.throwIfAborted();
    const batch = paths.slice(start, start + BATCH_FILES);
    const reads = batch.map((path) => textOf(join(folder, path)));
    const texts = await Promise.all(file ? reads : reads.map((read) => read.catch(() => '')));
    engine.match = (): Match[] => batch.flatMap((path, index) => matchesIn(path, texts[index]!, pattern));
    // A script's timeout is the only way to stop a pattern that backtracks for ever.
    yield* runInContext('match()', engine, { timeout: MATCH_TIMEOUT_MS }) as Match[];
  }
}

function matchesIn(path: string, content: string, pattern: RegExp): Match[] {
  if (!content || content.includes('\0')) return [];
  const matches: Match[] = [];
  const lines = withoutBom(content).replaceAll('\r\n', '\n').split('\n');
  if (lines.at(-1) === '') lines.pop();
  for (let index = 0; index < lines.length && matches.length <= MAX_MATCHES; index++) {
    const at = lines[index]!.search(pattern);
    if (at >= 0) matches.push({ path, line: index + 1, text: lines[index]!, index: at });
  }
  return matches;
}
