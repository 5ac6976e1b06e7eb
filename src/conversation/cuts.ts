// The changes that a rewrite can make to the context.

import * as z from 'zod';
import { TextBlock } from './blocks';
import { Author, count, Gives, Range, text, texts, tokens } from './parts';

/** One entry of a ledger. When ledgers merge, it takes the place of an earlier one with its kind and key. */
export const LedgerEntry = z.object({
  kind: z.enum([
    'exchange',
    'pin',
    'kept',
    'plan',
    'todo',
    'issue',
    'rules',
    'git',
    'check',
    'outside',
    'job',
    'jobEnd',
    'command',
    'last',
    'changed',
    'read',
    'content',
    'image',
    'note',
    'older',
    'thinned',
    'names',
  ]),
  key: text.optional(),
  /** Empty when it only ends an earlier entry. */
  text,
  /** Copied text of many lines. */
  quote: text.optional(),
  turn: count.optional(),
  /** What held at the range's end, and may not hold after more turns. */
  since: text.optional(),
  /** It comes from a transcript that this one is a copy of, whose turns had other numbers. */
  isEarlier: z.boolean().optional(),
});
export type LedgerEntry = z.infer<typeof LedgerEntry>;

/** A file that came along in a conclusion, as it was after `turn`. Its text is an entry of the ledger. */
const CarriedFile = z.object({ path: text, turn: count, tokens, hash: text.optional() });
export type CarriedFile = z.infer<typeof CarriedFile>;

export const FileCopy = CarriedFile.extend({ text });
export type FileCopy = z.infer<typeof FileCopy>;

/** A conclusion takes the place of a range. */
const Squash = z.object({
  type: z.literal('squash'),
  id: count,
  ...Range.shape,
  author: Author,
  /** Its text is the range's own words, and only the tool output is gone. */
  trim: z.boolean().optional(),
  /** It merged old conclusions, and left most of what they said to recall. */
  thinned: z.boolean().optional(),
  title: text,
  /** Why it was made, when the advisor or a limit made it. */
  reason: text.optional(),
  /** Of the body on the wire, without a kept prompt. */
  tokens,
  promptBlocks: count,
  /** The range's first turn is a prompt that is still sent byte for byte, so that its cache entry holds. */
  keepsPrompt: z.boolean(),
  /** The agent's `compact_scope` call, which leaves the turn after the range. */
  absorbs: text.optional(),
  /** The files that the conclusion rests on. */
  files: texts,
  carried: z.array(CarriedFile).optional(),
  /** What each text in `given` is. */
  gives: z.array(Gives).optional(),
  body: z.object({
    prompts: z.array(TextBlock),
    callId: text,
    summary: text,
    ledger: text,
    /** Notes from the range with rules or a skill, which are sent whole after the ledger. */
    given: texts.optional(),
    kept: texts.optional(),
    /** The ledger as data. A client's compaction has none, nor has a conclusion of format 1. */
    entries: z.array(LedgerEntry).optional(),
  }),
});
export type Squash = z.infer<typeof Squash>;

/** The turns of one conclusion come back. */
const Restore = z.object({ type: z.literal('restore'), conclusion: count });

/** The turns up to `through` leave the context, or all of them. */
const Clear = z.object({ type: z.literal('clear'), through: count.optional() });

export const Cut = z.discriminatedUnion('type', [Squash, Restore, Clear]);
export type Cut = z.infer<typeof Cut>;
