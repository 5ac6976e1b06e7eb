// Everything that a log can hold. An event's `body` is its content, and the rest is its head.
// Storage parses a body only when it is touched, so code that runs for every turn reads heads alone.

import * as z from 'zod';
import { ReplyBlock, ToolDefinition, UserBlock } from './blocks';
import { Cut, FileCopy } from './cuts';
import {
  Author,
  Binding,
  Call,
  count,
  Effort,
  ExpectedBill,
  FileChange,
  FileSnapshot,
  Gives,
  JobNews,
  Marker,
  Outcome,
  Range,
  Said,
  SeenFile,
  text,
  texts,
  tokens,
  Usage,
} from './parts';

export const FORMAT_VERSION = 2;

const LAST_DATE = 8.64e15;
/** Milliseconds since the epoch. */
const at = z.number().min(-LAST_DATE).max(LAST_DATE);
const seen = z.array(SeenFile).optional();

const start = z.object({
  type: z.literal('start'),
  at,
  version: count,
  source: z.enum(['agent', 'transcript', 'sample']),
  /** Another conversation's agent started it, and wrote its first prompt. */
  subagent: z.literal(true).optional(),
  cwd: text,
  model: text,
  effort: Effort.optional(),
  tokens,
  body: z.object({ system: text, tools: z.array(ToolDefinition) }),
});

const prompt = z.object({
  type: z.literal('prompt'),
  at,
  turn: count,
  /** The opening of the text, for its row. */
  title: text,
  label: text.optional(),
  tokens,
  blocks: count,
  images: count.optional(),
  /** The user's own words and images, and nothing else. */
  body: z.object({ content: z.array(UserBlock) }),
});

const reply = z.object({
  type: z.literal('reply'),
  at,
  turn: count,
  title: text,
  label: text.optional(),
  /** Thinking included. */
  tokens,
  thinkingTokens: tokens,
  textBlocks: count,
  thinkingBlocks: count,
  calls: z.array(Call),
  /** The Git branch before its calls ran, where a transcript records it. */
  branch: text.optional(),
  binding: Binding,
  body: z.object({ content: z.array(ReplyBlock) }),
});

const toolResult = z.object({
  type: z.literal('toolResult'),
  at,
  turn: count,
  callId: text,
  outcome: Outcome,
  /** A few words on the outcome, such as "2 failed". */
  detail: text.optional(),
  tokens,
  changes: z.array(FileChange).optional(),
  job: JobNews.optional(),
  /** How many texts `said` holds. */
  saidBlocks: count.optional(),
  seen,
  body: z.object({
    content: z.array(UserBlock),
    isError: z.boolean(),
    /** The output before it was cut. It is kept for recall and never sent. */
    whole: text.optional(),
    snapshots: z.array(FileSnapshot).optional(),
    /** Sent after the turn's results, in the user's role. */
    said: z.array(Said).optional(),
  }),
});

/** User-role text that the user did not write: a hint, an attached file, a change of mode. */
const note = z.object({
  type: z.literal('note'),
  at,
  turn: count,
  tokens,
  seen,
  /** After tool results it is a block of its own, since the model distrusts what a result says. */
  apart: z.boolean().optional(),
  /** The range that it invites the agent to squash. */
  hint: z.object({ ...Range.shape, trigger: text }).optional(),
  job: JobNews.optional(),
  /** The pin that it shows to the model. */
  pin: count.optional(),
  /** It stays in the context through any squash. */
  gives: Gives.optional(),
  /** It tells the model that its prompt was sent in plan mode. */
  planMode: z.literal(true).optional(),
  /** The user took back the agent's edits after a turn. */
  revert: z.object({ after: count, restored: texts, deleted: texts }).optional(),
  body: z.object({ text }),
});

const request = z.object({
  type: z.literal('request'),
  /** When the request started, which is when a cache entry's life starts. */
  at,
  /** `subagent` is the bill of a request in a subagent's log. It has no key and no markers here. */
  purpose: z.enum(['agent', 'summary', 'keepWarm', 'subagent']),
  model: text,
  effort: Effort.optional(),
  /** The key of the last segment sent. */
  key: count,
  markers: z.array(Marker),
  usage: Usage,
  /** The API's own word on why the prefix differed, where it gave one. */
  missReason: text.optional(),
});

/** One change of the context: one forecast, one receipt and one step of undo, however many cuts it has. */
const rewrite = z.object({
  type: z.literal('rewrite'),
  at,
  cuts: z.array(Cut).min(1),
  expected: ExpectedBill.optional(),
  /** It records what has already happened elsewhere, so it overrules our conclusions and cannot be undone. */
  final: z.boolean().optional(),
});

/** A squash that waits: for the user's review, or until it is free. */
const proposal = z.object({
  type: z.literal('proposal'),
  at,
  id: count,
  ...Range.shape,
  author: Author,
  until: z.enum(['review', 'cold']),
  /** A cut of a rebase keeps its title. A trim has an empty summary. */
  title: text.optional(),
  trim: z.boolean().optional(),
  body: z.object({ summary: text, kept: texts.optional(), files: z.array(FileCopy).optional() }),
});

export const LogEvent = z.discriminatedUnion('type', [
  start,
  prompt,
  reply,
  z.object({ type: z.literal('toolStarted'), at, turn: count, callId: text }),
  toolResult,
  note,
  // The user stopped the agent during this turn, or just after it. With `closed`, the window's closing did.
  z.object({ type: z.literal('stop'), at, turn: count, closed: z.literal(true).optional() }),
  request,
  rewrite,
  z.object({ type: z.literal('undo'), at }),
  z.object({ type: z.literal('redo'), at }),
  // Pins the turn itself, or with `text` a note made at that turn.
  z.object({ type: z.literal('pin'), at, id: count, turn: count, text: text.optional() }),
  z.object({ type: z.literal('unpin'), at, id: count }),
  proposal,
  z.object({ type: z.literal('withdraw'), at, id: count }),
  // The user split an episode so that one starts at this turn, or joined the one that did to the one before.
  z.object({ type: z.literal('episode'), at, turn: count, starts: z.boolean() }),
  // The user wants this range left alone.
  z.object({ type: z.literal('dismiss'), at, ...Range.shape }),
  z.object({
    type: z.literal('settings'),
    at,
    title: text.optional(),
    cwd: text.optional(),
    model: text.optional(),
    effort: Effort.optional(),
  }),
  // The API refused the thinking so far, so none of it is sent again.
  // In a transcript, `since` is the first turn whose thinking a plugin's change has lost.
  z.object({ type: z.literal('dropThinking'), at, since: count.optional() }),
  // A transcript moved to another branch, or an unanswered prompt was taken back.
  z.object({ type: z.literal('rewind'), at, abandoned: z.array(count), revived: z.array(count) }),
]);
export type LogEvent = z.infer<typeof LogEvent>;

export type EventOf<Type extends LogEvent['type']> = Extract<LogEvent, { type: Type }>;
export type StartEvent = EventOf<'start'>;
export type PromptEvent = EventOf<'prompt'>;
export type ReplyEvent = EventOf<'reply'>;
export type ToolResultEvent = EventOf<'toolResult'>;
export type NoteEvent = EventOf<'note'>;
export type RequestEvent = EventOf<'request'>;
export type RewriteEvent = EventOf<'rewrite'>;
export type PinEvent = EventOf<'pin'>;
export type ProposalEvent = EventOf<'proposal'>;
/** The events that change which turns are in the context. One laid over a transcript is `unsent`: its client never saw it. */
export type HistoryEvent = EventOf<'rewrite' | 'undo' | 'redo'> & { unsent?: true };
