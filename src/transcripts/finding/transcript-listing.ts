// Finds Claude Code's transcripts, and describes each from its two ends alone.

import { readdir, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { promptSize } from '../../conversation/parts';
import { type Line, readLines } from '../../storage/lines';
import { userContent } from '../lines/content';
import { type Entry, objectOf, stringOf, usageOf } from '../lines/entry';
import { readRange } from '../files/entry-reader';
import { parseLine } from '../lines/line';
import { mayLieIn } from './projects';
import { Title } from '../threads/title';

const NEWLINE = 0x0a;
/** An end is read in these sizes, until it shows what is wanted. */
const WINDOWS = [2 ** 15, 2 ** 18, 2 ** 22];
const FILES_AT_ONCE = 8;
const TITLE_MARK = '-title"';
const LONGEST_TITLE_LINE = 2 ** 14;

export interface ListedTranscript {
  path: string;
  title: string;
  updatedAt: number;
  /** At its last request; 0 if none is recorded, or if it was compacted since. */
  contextTokens: number;
  cwd: string;
}

/** Newest first. A workspace's transcripts are those begun in one of its folders or below it. */
export async function listTranscripts(
  folder: string,
  workspace: string | readonly string[] | undefined,
  scope: 'workspace' | 'others',
): Promise<ListedTranscript[]> {
  const named = [workspace ?? []].flat();
  const roots = [...named, ...(await Promise.all(named.map((each) => realpath(each).catch(() => each))))];
  const projects = join(folder, 'projects');
  const files: { path: string; mayBeInside: boolean }[] = [];
  for (const project of await namesIn(projects)) {
    const mayBeInside = roots.some((root) => mayLieIn(project, root));
    if (scope === 'workspace' && !mayBeInside) continue;
    for (const name of await namesIn(join(projects, project))) {
      if (name.endsWith('.jsonl') && !name.startsWith('agent-'))
        files.push({ path: join(projects, project, name), mayBeInside });
    }
  }

  const listed: ListedTranscript[] = [];
  const work = async (): Promise<void> => {
    for (let file = files.pop(); file; file = files.pop()) {
      // A file that vanishes or cannot be read must not hide the others.
      const found = await describe(file.path).catch(() => undefined);
      const isInside = file.mayBeInside && roots.some((root) => found && contains(root, found.cwd));
      if (found && isInside === (scope === 'workspace')) listed.push(found);
    }
  };
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, work));
  return listed.sort((a, b) => b.updatedAt - a.updatedAt || a.path.localeCompare(b.path));
}

/** A conversation can be named anywhere in its file. Finding that reads all of it, so it comes after the listing. */
export async function withLatestTitles(
  listed: readonly ListedTranscript[],
  signal: AbortSignal,
): Promise<ListedTranscript[]> {
  const renamed: ListedTranscript[] = [];
  for (const transcript of listed) {
    const title = new Title();
    const take = ({ bytes }: Line): void => {
      signal.throwIfAborted();
      if (bytes.length > LONGEST_TITLE_LINE || !bytes.includes(TITLE_MARK)) return;
      for (const entry of parseLine(bytes.toString(), false).entries) title.takeEntry(entry);
    };
    // One that cannot be read to its end keeps the title that it was listed with.
    const isRead = !signal.aborted && (await readLines(transcript.path, take).catch(() => undefined));
    renamed.push({ ...transcript, title: (isRead && title.text) || transcript.title });
  }
  return renamed;
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

function contains(root: string, path: string): boolean {
  const way = relative(root.normalize(), path.normalize());
  return path !== '' && !isAbsolute(way) && way.split(sep)[0] !== '..';
}

async function describe(path: string): Promise<ListedTranscript | undefined> {
  const stats = await stat(path);
  if (!stats.isFile()) return undefined;
  const title = new Title();
  const cwd = await readHead(path, stats.size, title);
  if (cwd === undefined) return undefined;
  const contextTokens = await readTail(path, stats.size, title);
  // Such as one that holds nothing but `/clear`.
  if (contextTokens === undefined && !title.isTelling) return undefined;
  return { path, title: title.text ?? 'Untitled', updatedAt: stats.mtimeMs, contextTokens: contextTokens ?? 0, cwd };
}

/** Gives the folder in which the conversation began, or undefined if the file shows no conversation. */
async function readHead(path: string, size: number, title: Title): Promise<string | undefined> {
  let cwd: string | undefined;
  let hasReply = false;
  for (const window of WINDOWS) {
    for (const line of linesOf(await readRange(path, 0, Math.min(window, size)))) {
      for (const entry of parseLine(line.toString(), false).entries) {
        title.takeEntry(entry);
        if (!entry.uuid || entry.isSidechain === true) continue;
        cwd ??= stringOf(entry.cwd);
        const content = userContent(entry);
        if (content.own.length > 0) title.takePrompt(content);
        if (title.isTelling) return cwd ?? '';
        hasReply ||= entry.type === 'assistant';
      }
    }
    if (window >= size || (hasReply && window > WINDOWS[0]!)) break;
  }
  return cwd;
}

async function readTail(path: string, size: number, title: Title): Promise<number | undefined> {
  for (const window of WINDOWS) {
    const lines = linesOf(await readRange(path, Math.max(0, size - window), size));
    const entriesWith = (line: Buffer, ...marks: string[]): Entry[] =>
      marks.some((mark) => line.includes(mark)) ? parseLine(line.toString(), false).entries : [];
    for (const line of lines) for (const entry of entriesWith(line, TITLE_MARK)) title.takeEntry(entry);
    for (const line of lines.toReversed()) {
      const tokens = entriesWith(line, '"usage"', '"compact_boundary"')
        .map(contextSize)
        .findLast((each) => each !== undefined);
      if (tokens !== undefined) return tokens;
    }
    if (window >= size) break;
  }
  return undefined;
}

/** Undefined for a line that tells nothing of it. */
function contextSize({ type, subtype, isSidechain, message }: Entry): number | undefined {
  if (isSidechain === true) return undefined;
  // A boundary's `postTokens` leaves out part of the context, so the size is unknown until the next request.
  if (subtype === 'compact_boundary') return 0;
  return (type === 'assistant' && promptSize(usageOf(objectOf(message)))) || undefined;
}

function linesOf(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(NEWLINE, start);
    lines.push(bytes.subarray(start, end === -1 ? undefined : end));
    start = end === -1 ? bytes.length : end + 1;
  }
  return lines;
}
