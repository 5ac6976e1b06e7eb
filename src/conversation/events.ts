// Everything that a log can hold. An event's `body` is its content, and the rest is its head.
// Storage parses a body only when it is touched, so code that runs for every turn reads heads alone.

import type { ReplyBlock, TextBlock, ToolDefinition, UserBlock } from './blocks';

export const FORMAT_VERSION = 1;

/** Turn numbers, both included. */
export interface Range {
  from: number;
  to: number;
}

export type Effort = 'low' | 'medium' | 'high' | 'xhigh' | 'max';
export type Lifetime = '5m' | '1h';

export type CallKind =
  | 'read'
  | 'search'
  | 'edit'
  | 'test'
  | 'build'
  | 'lint'
  | 'commit'
  | 'review'
  | 'plan'
  | 'delegate'
  | 'context'
  | 'run';

/** What a tool call sets out to do, judged from its name and input. */
export interface Call {
  id: string;
  tool: string;
  kind: CallKind;
  /** One short line: the path, pattern or command. */
  target: string;
  reads?: string[];
  writes?: string[];
  /** Equal for two runs of the same test, build or lint. */
  check?: string;
  /** Items still open, when the call sets a to-do list. */
  openTodos?: number;
  /** The size of a `compact_scope` call, which can leave its turn. */
  tokens?: number;
}

export type Outcome = 'ok' | 'failed' | 'denied' | 'unknown';

export interface FileChange {
  path: string;
  /** Lines; absent when the size cannot be told. */
  added?: number;
  removed?: number;
}

/** A file as the agent last saw it. */
export interface SeenFile {
  path: string;
  hash: string;
}

/** A file around one of the agent's edits; `before` is null for a new file. */
export interface FileSnapshot {
  /** The folder that `path` is relative to. Format 1 has none. */
  folder?: string;
  path: string;
  before: string | null;
  after: string;
  /** The folders that were made for a new file, outermost first. */
  madeFolders?: string[];
}

export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  output: number;
  thinking?: number;
}

/** A cache marker, at the end of the segment with this key. The origin's key marks the system prompt. */
export interface Marker {
  key: number;
  /** The turn that the segment starts at, or 0. */
  turn: number;
  /** The size of the prefix, as it was known when the request was made. */
  tokens: number;
  lifetime: Lifetime;
}

/** What the next request was expected to read and write, if old cache entries expire or stay warm. */
export interface ExpectedBill {
  expire: { cacheRead: number; cacheWrite: number };
  stayWarm: { cacheRead: number; cacheWrite: number };
}

export type Author = 'digest' | 'user' | 'summarizer' | 'agent' | 'claude-code';

interface Timed {
  /** Milliseconds since the epoch. */
  at: number;
}

export interface StartEvent extends Timed {
  type: 'start';
  version: number;
  source: 'agent' | 'transcript' | 'sample';
  cwd: string;
  model: string;
  effort?: Effort;
  tokens: number;
  body: { system: string; tools: ToolDefinition[] };
}

export interface PromptEvent extends Timed {
  type: 'prompt';
  turn: number;
  /** The opening of the text, for its row. */
  title: string;
  label?: string;
  tokens: number;
  blocks: number;
  images?: number;
  /** The user's own words and images, and nothing else. */
  body: { content: UserBlock[] };
}

/** What a reply's thinking is bound to. */
export interface Binding {
  prefix: number;
  /** The last turn whose thinking the model saw, or 0. */
  afterThinking: number;
}

export interface ReplyEvent extends Timed {
  type: 'reply';
  turn: number;
  title: string;
  label?: string;
  /** Thinking included. */
  tokens: number;
  thinkingTokens: number;
  textBlocks: number;
  thinkingBlocks: number;
  calls: Call[];
  binding: Binding;
  body: { content: ReplyBlock[] };
}

interface ToolStartedEvent extends Timed {
  type: 'toolStarted';
  turn: number;
  callId: string;
}

export interface ToolResultEvent extends Timed {
  type: 'toolResult';
  turn: number;
  callId: string;
  outcome: Outcome;
  /** A few words on the outcome, such as "2 failed". */
  detail?: string;
  tokens: number;
  changes?: FileChange[];
  seen?: SeenFile[];
  /** `whole` is the output before it was cut; it is kept for recall and never sent. */
  body: { content: UserBlock[]; isError: boolean; whole?: string; snapshots?: FileSnapshot[] };
}

/** User-role text that the user did not write: a hint, an attached file, a change of mode. */
export interface NoteEvent extends Timed {
  type: 'note';
  turn: number;
  tokens: number;
  seen?: SeenFile[];
  body: { text: string };
}

/** `at` is when the request started, which is when a cache entry's life starts. */
export interface RequestEvent extends Timed {
  type: 'request';
  purpose: 'agent' | 'summary' | 'keepWarm';
  model: string;
  effort?: Effort;
  /** The key of the last segment sent. */
  key: number;
  markers: Marker[];
  usage: Usage;
  /** The API's own word on why the prefix differed, where it gave one. */
  missReason?: string;
}

export interface SquashEvent extends Timed, Range {
  type: 'squash';
  id: number;
  author: Author;
  title: string;
  /** Why it was made, when the advisor or a limit made it. */
  reason?: string;
  /** Of the body on the wire, without a kept prompt. */
  tokens: number;
  promptBlocks: number;
  /** The range's first turn is a prompt that is still sent byte for byte, so that its cache entry holds. */
  keepsPrompt: boolean;
  /** The agent's `compact_scope` call, which leaves the turn after the range. */
  absorbs?: string;
  /** The files that the conclusion rests on. */
  files: string[];
  expected?: ExpectedBill;
  body: { prompts: TextBlock[]; callId: string; summary: string; ledger: string; kept?: string[] };
}

interface RestoreEvent extends Timed {
  type: 'restore';
  conclusion: number;
}

interface UndoEvent extends Timed {
  type: 'undo' | 'redo';
}

interface ClearEvent extends Timed {
  type: 'clear';
  /** The last turn to leave the context, when that is not the latest. */
  through?: number;
}

/** Pins the turn itself, or with `text` a note made at that turn. */
export interface PinEvent extends Timed {
  type: 'pin';
  id: number;
  turn: number;
  text?: string;
}

interface UnpinEvent extends Timed {
  type: 'unpin';
  id: number;
}

/** A squash that waits: for the user's review, or until the cache is cold. */
export interface ProposalEvent extends Timed, Range {
  type: 'proposal';
  id: number;
  author: Author;
  until: 'review' | 'cold';
  body: { summary: string; kept?: string[] };
}

export interface WithdrawEvent extends Timed {
  type: 'withdraw';
  id: number;
}

/** The user turned down a suggestion to squash this range. */
export interface DismissEvent extends Timed, Range {
  type: 'dismiss';
}

interface SettingsEvent extends Timed {
  type: 'settings';
  title?: string;
  model?: string;
  effort?: Effort;
}

/** The API refused the thinking so far, so none of it is sent again. */
interface DropThinkingEvent extends Timed {
  type: 'dropThinking';
}

/** A transcript moved to another branch, or an unanswered prompt was taken back. */
interface RewindEvent extends Timed {
  type: 'rewind';
  abandoned: number[];
  revived: number[];
}

/** The events that change which turns are in the context. */
export type Rewrite = SquashEvent | RestoreEvent | UndoEvent | ClearEvent;

export type LogEvent =
  | StartEvent
  | PromptEvent
  | ReplyEvent
  | ToolStartedEvent
  | ToolResultEvent
  | NoteEvent
  | RequestEvent
  | Rewrite
  | PinEvent
  | UnpinEvent
  | ProposalEvent
  | WithdrawEvent
  | DismissEvent
  | SettingsEvent
  | DropThinkingEvent
  | RewindEvent;

export function promptSize(usage: Usage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite5m + usage.cacheWrite1h;
}

export function isRewrite(event: LogEvent): event is Rewrite {
  const { type } = event;
  return type === 'squash' || type === 'restore' || type === 'undo' || type === 'redo' || type === 'clear';
}
