// The files that come along in a conclusion with their content. They are read first, and handed to `prepare` in the wish:
//
//   const files = await engine.filesToCarry(range);   // with the engine's `fileReader`
//   prepare(engine, [{ type: 'squash', ...range, author, files }]);

import type { Conversation } from '../../conversation/conversation';
import type { FileCopy, LedgerEntry, Squash } from '../../conversation/cuts';
import { covers } from '../../conversation/history';
import type { Range } from '../../conversation/parts';
import { rangeTokens } from '../../conversation/range';
import type { Estimator } from '../../models/estimate';
import { sectionTexts } from '../ledger/ledger';
import { inputOf } from '../text/passages';
import { type FileInUse, filesInUse } from './files-in-use';

/** Carried files are paid for with every later request, whether or not they are edited. */
const MOST_TOKENS = 15_000;
/** A squash must still free most of its range. */
const RANGE_SHARE = 0.25;
/** A file is carried if its size is at most this many tokens, times the odds that it is edited next. */
const WORTH_TOKENS = 10_000;
const MOST_FILES = 10;
/** Its line in the ledger, and its fence. */
const FRAME_TOKENS = 20;

/** `path` is relative to the project. The lines are those that the agent last read, counted from 1. */
export interface FileRequest {
  path: string;
  offset?: number;
  limit?: number;
}

export interface FileContent {
  /** As the agent's own read would give it, with secrets hidden. */
  text: string;
  /** Of the whole file, for the check before an edit. */
  hash?: string;
  /** The size of content that is only modelled, and has no text. */
  unwrittenTokens?: number;
}

/** Gives nothing, or rejects, for a file that is gone, is not text, or may not be read unasked. It is then only named. */
export type FileReader = (request: FileRequest) => Promise<FileContent | undefined>;

/** A conclusion that is being edited keeps the files that it has. */
export async function readCarried(
  conversation: Conversation,
  range: Range,
  estimator: Estimator,
  reader: FileReader | undefined,
): Promise<FileCopy[]> {
  const standing = conversation.conclusionAt(range.from);
  if (standing && covers(standing, range)) return copiesIn(standing.squash);
  if (!reader) return [];
  const turn = conversation.turns.length;
  const wanted = wantedFiles(conversation, range);
  const contents = await Promise.all(wanted.map((file) => reader(requestFor(file)).catch(() => undefined)));
  return chooseCopies(conversation, range, estimator, { wanted, contents, turn });
}

export function wantedFiles(conversation: Conversation, range: Range): FileInUse[] {
  return filesInUse(conversation, range).slice(0, MOST_FILES);
}

/** `contents` are those of the wanted files, in their order, as they were after `turn`. */
export function chooseCopies(
  conversation: Conversation,
  range: Range,
  estimator: Estimator,
  { wanted, contents, turn }: { wanted: FileInUse[]; contents: (FileContent | undefined)[]; turn: number },
): FileCopy[] {
  const read = wanted.flatMap(({ path, odds }, index) => {
    const content = contents[index];
    if (!content) return [];
    const tokens = estimator.text(content.text) + (content.unwrittenTokens ?? 0);
    return { odds, tokens, copy: { path, turn, tokens, hash: content.hash, text: content.text.toWellFormed() } };
  });
  return fitting(read, rangeTokens(conversation, range)).map(({ copy }) => copy);
}

/** What they are expected to add to a conclusion, from their sizes when they were last seen. */
export function expectCarried(conversation: Conversation, range: Range): number {
  return fitting(wantedFiles(conversation, range), rangeTokens(conversation, range)).reduce(
    (sum, { tokens }) => sum + tokens + FRAME_TOKENS,
    0,
  );
}

/** Whole files only, those first that save the most for their size. */
function fitting<File extends Pick<FileInUse, 'odds' | 'tokens'>>(files: readonly File[], freed: number): File[] {
  let left = Math.min(MOST_TOKENS, freed * RANGE_SHARE);
  return files
    .toSorted((a, b) => a.tokens / a.odds - b.tokens / b.odds)
    .filter(
      ({ odds, tokens }) =>
        tokens <= odds * WORTH_TOKENS && tokens + FRAME_TOKENS <= left && (left -= tokens + FRAME_TOKENS) >= 0,
    );
}

function requestFor({ path, read }: FileInUse): FileRequest {
  const input = read ? inputOf(read) : {};
  const line = (value: unknown): number | undefined =>
    typeof value === 'number' && Number.isInteger(value) && value > 0 ? value : undefined;
  return { path, offset: line(input['offset']), limit: line(input['limit']) };
}

export function contentEntry({ path, text, turn, hash }: FileCopy): LedgerEntry {
  const use = hash ? '; an edit needs no new read' : '';
  return { kind: 'content', key: path, text: `${path} (read after turn ${turn}${use})`, quote: text };
}

export function copiesIn({ carried = [], body }: Squash): FileCopy[] {
  return carried.map((file) => ({
    ...file,
    text: body.entries?.find(({ kind, key }) => kind === 'content' && key === file.path)?.quote ?? '',
  }));
}

/** For whatever quotes a ledger: files are carried anew or not at all. */
export function withoutContents({ ledger, entries = [] }: Squash['body']): { ledger: string; entries: LedgerEntry[] } {
  const [section] = sectionTexts(entries.filter(({ kind }) => kind === 'content'));
  return {
    ledger: section ? ledger.replace(`\n${section}`, '') : ledger,
    entries: entries.filter(({ kind }) => kind !== 'content'),
  };
}
