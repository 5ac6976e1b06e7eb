// What the host gives a page to show. A dollar figure that is undefined is unknown, and is shown as such.

import type { CacheState, Forecast, Miss, Receipt } from './cache/cache-figures';
import type { LossReport } from './compaction/loss/loss-report';
import type { CarriedFile } from './conversation/cuts';
import type { Author, CallKind, Effort, FileChange, Outcome, Range } from './conversation/parts';
import type { ReplayReport } from './replay/report';
import type { AdvisorMode, Suggestion } from './strategy/advice';

export type ApprovalMode = 'ask' | 'acceptEdits' | 'plan';

export interface CallRow {
  tool: string;
  kind: CallKind;
  target: string;
  /** Absent while the call has no result. */
  outcome?: Outcome;
  detail?: string;
}

/** Every turn has a row, whether it is in the context, squashed, cleared or abandoned. */
export interface TurnRow {
  n: number;
  kind: 'prompt' | 'reply';
  /** The text, or its opening when `more` is set. */
  title: string;
  more?: true;
  /** Absent on a prompt and on a final answer. */
  calls?: CallRow[];
  tokens: number;
  estimated?: true;
  images?: number;
  thinking?: true;
  abandoned?: true;
  /** The user stopped the agent here. */
  stopped?: true;
  /** With `stopped`: it was not the user, but the window's closing. */
  interrupted?: true;
  /** The request that made this reply missed the cache. */
  miss?: Miss;
}

export interface EpisodeRow extends Range {
  title: string;
  concluded: boolean;
  /** What it takes up in the context, without a conclusion that it shares with another episode. */
  tokens: number;
  estimated?: true;
}

export interface ConclusionRow extends Range {
  id: number;
  title: string;
  author: Author;
  trim?: true;
  reason?: string;
  tokens: number;
  estimated?: true;
  /** Of the original turns, which a copy does not have. */
  replacedTokens?: number;
  receipt?: Receipt;
  /** Files that it rests on and that have changed since. */
  stale?: string[];
  /** What the agent has read again from the squashed turns. */
  rereads?: { files: number; tokens: number; dollars?: number };
}

export interface PinRow {
  id: number;
  turn: number;
  text?: string;
  /** The model is not sent it: its turn was cleared, or no conclusion has been made over it since. */
  unsent?: true;
}

export interface ProposalRow extends Range {
  id: number;
  author: Author;
  until: 'review' | 'cold';
  /** When a queued one will land, unless a request renews the cache first. */
  freeAt?: number;
  title: string;
}

/** The client that is running a transcript with our plugin. */
export interface ClientView {
  /** Why Apply cannot change the running conversation, and so goes to a copy. */
  refusal?: string;
  /** Write with Claude uses the client's own model call, and needs no key. */
  writes?: true;
  isApplying?: boolean;
  /** The timeline has squashes or restores that the client never got. */
  isBehind?: boolean;
}

export interface Header {
  title: string;
  source: 'agent' | 'transcript' | 'sample';
  isSubagent?: true;
  client?: ClientView;
  contextTokens: number;
  estimated: boolean;
  baseTokens: number;
  window: number;
  dollars?: number;
  /** The part of `dollars` spent on keeping the cache warm. */
  upkeepDollars?: number;
  cache: CacheState;
  /** When a cache entry next dies. Forecasts that were asked for before then must be asked for again. */
  pricedUntil?: number;
  /** Set when the cache is cold, or will be at `cache.expiresAt`: what Send then costs. */
  coldSendDollars?: number;
  /** What Undo and Redo would act on, such as "squash of turns 4–9", with its price. */
  undo?: { label: string; forecast: Forecast };
  redo?: { label: string; forecast: Forecast };
}

export interface AdviceView {
  mode: AdvisorMode;
  suggestion?: Suggestion;
  /** Set when the suggestion spans several concluded episodes, so that it is offered as a rebase. */
  episodes?: { count: number; tokens: number };
  /** In a sentence, why nothing is suggested, or why the newest turns are not. */
  holding?: string;
  /** What automatic mode will squash before the next request. */
  due?: Range;
  /** Concluded episodes that are not suggested. */
  marks: Suggestion[];
}

export interface Asked {
  question: string;
  options: { label: string; description?: string }[];
  multiple: boolean;
}

export interface TodoRow {
  content: string;
  status: 'pending' | 'in_progress' | 'completed';
}

/** A command that is running in the background. */
export interface JobRow {
  id: number;
  command: string;
}

export interface Approval {
  id: string;
  tool: string;
  /** The command, the path, or the plan. */
  subject: string;
  /** The command would go on after its call. */
  background?: boolean;
  questions?: Asked[];
  /** The task of the subagent that asks, if one does. */
  subagent?: string;
  /** What the agent said in the reply that makes the call. */
  remark?: string;
  /** Why this asks, when that is not plain: outside the workspace, holds secrets, the spending limit. */
  reason?: string;
  /** The rules that "always" would add, each as the user reads it. */
  always?: string[];
  /** An edit, which opens in the diff editor. */
  change?: FileChange;
}

export type Activity =
  | { state: 'idle' }
  | { state: 'working' }
  | { state: 'retrying'; cause: string; until: number; attempt: number }
  | { state: 'asking'; approval: Approval };

export interface Preview extends Range {
  /** A handoff is written to HANDOFF.md and starts a fresh conversation. */
  action: 'squash' | 'handoff';
  summary: string;
  author: Author;
  /** Who wrote the text that this one took the place of, and that `useReplaced` brings back. */
  replacedAuthor?: Author;
  /** Goes up when the host changes `summary`, as opposed to echoing the user's typing. */
  summaryVersion: number;
  /** The prompts as they will be sent, then the rest of the ledger. */
  prompts: string[];
  ledger: string;
  /** The files whose content is in the ledger. */
  carried?: CarriedFile[];
  kept: string[];
  rangeTokens: number;
  conclusionTokens: number;
  loss: LossReport;
  forecast: Forecast;
  /** What having Claude write the summary would cost. */
  summarizerDollars?: number;
  /** The steer that `/compact FOCUS` came with. */
  focus?: string;
  writing: boolean;
  /** Why it cannot be applied as it stands. */
  problem?: string;
  /** Why the summarizer's text was not taken, or that the range has changed under the text. */
  warning?: string;
  /** Applied while the agent runs: it lands when the turn ends. */
  waiting?: boolean;
}

export type SelectionView =
  | { range: Range; rangeTokens: number; conclusionTokens: number; forecast: Forecast }
  | { range: Range; problem: string };

export interface Notice {
  level: 'info' | 'error';
  text: string;
  actions: { label: string; command: Command }[];
}

/** A conversation that was at work when the user left it, or a subagent of the one on screen. */
export interface OffScreenRow {
  path: string;
  title: string;
  state: 'subagent' | 'working' | 'asking' | 'questioning' | 'stopped' | 'serving' | 'done' | 'failed';
}

interface TranscriptRow {
  path: string;
  title: string;
  updatedAt: number;
  /** 0 if it is not known. */
  contextTokens: number;
}

/** Everything but the turns, phases and episodes. A patch holds only the fields that changed; null clears one. */
export interface ViewState {
  hasKey: boolean;
  /** Our plugin is installed in Claude Code. Null until that is known. */
  hasPlugin: boolean | null;
  trusted: boolean;
  /** Claude Code conversations found for this workspace. */
  transcriptsFound: number;
  /** The newest few of them. */
  recentTranscripts: TranscriptRow[];
  keepWarm: boolean;
  approvalMode: ApprovalMode;
  /** The model's name and the effort of the next prompt, which may start a new conversation. */
  sendsWith: { model?: string; effort?: Effort };
  header: Header | null;
  conclusions: ConclusionRow[];
  clearedThrough: number;
  pins: PinRow[];
  proposals: ProposalRow[];
  advice: AdviceView | null;
  activity: Activity;
  /** Messages and changes of the context that wait for the agent's turn to end. */
  queued: string[];
  todos: TodoRow[];
  jobs: JobRow[];
  offScreen: OffScreenRow[];
  preview: Preview | null;
  notice: Notice | null;
  replay: ReplayReport | null;
}

export interface CallBody {
  tool: string;
  input: string;
  output?: string;
  /** What the user answered. */
  said?: string[];
  /** A file that the call read or changed. */
  path?: string;
  /** The transcript of the subagent that the call started. */
  hasSubagent?: true;
}

export interface TurnBody {
  text: string;
  thinking: string;
  notes: string[];
  /** Data URLs. */
  images: string[];
  calls: CallBody[];
}

export interface ConclusionBody {
  summary: string;
  prompts: string[];
  ledger: string;
  /** Absent in a copy, which lacks the turns that it stands for. */
  original?: { loss: LossReport; restore: Forecast };
}

export type ContentKind = 'base' | 'prompts' | 'answers' | 'thinking' | 'reads' | 'edits' | 'commands' | 'conclusions';

/** The context as it was after one turn. Long conversations are sampled. */
export interface PicturePoint {
  turn: number;
  tokens: Record<ContentKind, number>;
  dollars?: number;
  squash?: true;
  miss?: true;
}

export interface Mention {
  /** What is put after the @. */
  text: string;
  kind: 'file' | 'folder' | 'problems';
}

/** A skill or custom command that the user can start with a slash. */
export interface SkillRow {
  name: string;
  description: string;
  /** What to type after its name. */
  hint: string;
}

/** The editor commands that the sidebar may run, without the `squashline.` prefix. */
export type Command =
  | 'newConversation'
  | 'openConversation'
  | 'openSample'
  | 'openTranscript'
  | 'setApiKey'
  | 'stop'
  | 'retry'
  | 'editPrompt'
  | 'undo'
  | 'redo'
  | 'compact'
  | 'rebase'
  | 'previewInTab'
  | 'handoff'
  | 'pinNote'
  | 'mcpServers'
  | 'chooseModel'
  | 'chooseEffort'
  | 'chooseApprovalMode'
  | 'chooseAdvisorMode'
  | 'chooseKeepWarm'
  | 'resumeInClaudeCode'
  | 'installPlugin'
  | 'applyToClient'
  | 'applyToCopy'
  | 'continueHere'
  | 'leaveSubagent'
  | 'goBack'
  | 'copySummaryPrompt'
  | 'replay';
