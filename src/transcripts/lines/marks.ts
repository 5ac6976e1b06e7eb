// The `squashline` field on lines that we write. The client ignores it.

import { COMPACT_SCOPE } from '../../conversation/blocks';
import { LedgerEntry } from '../../conversation/cuts';
import type { Author } from '../../conversation/parts';
import { isObject } from '../../conversation/format';
import { replyBlocks } from './content';
import { countOf, type Entry, listOf, objectOf, stringOf } from './entry';
import { isBuilt } from './plugin-lines';

const AUTHORS: Author[] = ['digest', 'user', 'summarizer', 'agent'];

/** What we record on a conclusion that we write into a transcript, to know it again. */
export interface WrittenConclusion {
  author: Author;
  trim: boolean | undefined;
  title: string;
  files: string[];
  /** How many of the prompts just before it stand for its range. */
  prompts: number;
  keepsPrompt: boolean;
  tokens: number;
  entries: LedgerEntry[] | undefined;
  /** The transcripts that this one was made from; their subagents' files stay where they are. */
  sessions: string[];
}

interface Mark {
  /** What the context held beyond its turns. */
  baseTokens: number;
  sizes?: number[];
  conclusion?: WrittenConclusion;
}

/** A marked reply's usage is our estimate for the client, and was never billed. */
export function marked<Line extends Entry>(line: Line, mark: Mark): Line {
  return { ...line, squashline: { ...objectOf(line.squashline), ...mark } };
}

export function markedSizes(entry: Entry): { baseTokens: number | undefined; sizes: number[] } {
  const { baseTokens, sizes } = objectOf(entry.squashline);
  return { baseTokens: isMarked(entry) ? countOf(baseTokens) : undefined, sizes: listOf(sizes).map(countOf) };
}

export function isMarked(entry: Entry): boolean {
  return isObject(entry.squashline);
}

export function writtenConclusion(entry: Entry): WrittenConclusion | undefined {
  // The plugin's are read as such in a forked session, which has none of the turns that they stand for.
  const { conclusion = isBuiltConclusion(entry) && { author: 'agent' } } = objectOf(entry.squashline);
  if (!isObject(conclusion)) return undefined;
  const strings = (value: unknown): string[] => listOf(value).flatMap((each) => stringOf(each) ?? []);
  return {
    author: AUTHORS.find((author) => author === conclusion.author) ?? 'digest',
    trim: conclusion.trim === true || undefined,
    title: stringOf(conclusion.title) ?? '',
    files: strings(conclusion.files),
    prompts: countOf(conclusion.prompts),
    keepsPrompt: conclusion.keepsPrompt === true,
    tokens: countOf(conclusion.tokens),
    entries: LedgerEntry.array().safeParse(conclusion.entries).data,
    sessions: strings(conclusion.sessions),
  };
}

function isBuiltConclusion(entry: Entry): boolean {
  const [block] = isBuilt(entry) ? replyBlocks(objectOf(entry.message).content) : [];
  return block?.type === 'tool_use' && block.name === COMPACT_SCOPE;
}
