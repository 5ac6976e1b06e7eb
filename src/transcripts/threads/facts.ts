// What a transcript's entries say, in file order: the stage between its lines and our events.

import type { ReplyBlock, UserBlock } from '../../conversation/blocks';
import type { Squash } from '../../conversation/cuts';
import type { HistoryEvent } from '../../conversation/events';
import type { Effort, Range, Usage } from '../../conversation/parts';
import type { WrittenConclusion } from '../lines/marks';

interface FactBase {
  /** Made of the transcript's own ids, so it is the same on every reading. */
  id: string;
  at: number;
}

interface StepBase extends FactBase {
  /** The step before it on its branch. */
  parent: ThreadStep | undefined;
  depth: number;
  /** Its number. A compaction is no turn, unless the file begins with it. */
  turn?: number;
  /** The parent link of its first line. */
  parentUuid: string | undefined;
}

interface PromptStep extends StepBase {
  kind: 'prompt';
  content: UserBlock[];
}

export interface RecordedRequest {
  startedAt: number;
  model: string;
  effort: Effort | undefined;
  usage: Usage;
  missReason: string | undefined;
}

export interface ReplyStep extends StepBase {
  kind: 'reply';
  /** Its place among the facts. */
  index: number;
  content: ReplyBlock[];
  /** The working folder on its first line. */
  cwd: string | undefined;
  branch: string | undefined;
  /** Absent for a reply that the client made up, or that was copied from elsewhere. */
  request: RecordedRequest | undefined;
  /** A line of it says that it ends in a tool call. */
  callsTools: boolean;
  /** It is the `compact_scope` call of a conclusion that we wrote. */
  written: WrittenConclusion | undefined;
  /** In a transcript that we wrote, the tokens that it had in the original: its own, then those of each call's result. */
  sizes: number[];
}

export interface CompactionStep extends StepBase {
  kind: 'compaction';
  summary: string;
  trigger: string | undefined;
  /** Earlier steps that stay in the context. */
  preserved: ReadonlySet<ThreadStep>;
  /** If a plugin's hook made it: all that the context holds after its summary, if it has one. */
  rows?: KeptRow[];
  /** What our plugin said that it was about to do. */
  announced?: HistoryEvent;
}

/** A prompt, or one block of a reply, in the context that a hook gave. */
export interface KeptRow {
  /** The step that it is a part of. None for what the hook made up. */
  step?: ThreadStep;
  text: string;
  isPrompt?: boolean;
  callId?: string;
  conclusion?: { range: Range; squash: Squash | undefined; summary: string; ledger: string };
}

export type TurnStep = PromptStep | ReplyStep;

/** A node of the tree that rewinds make of a transcript. */
export type ThreadStep = TurnStep | CompactionStep;

/** A step, then those before it on its branch. */
export function* stepsUpTo(last: ThreadStep | undefined): Generator<ThreadStep> {
  for (let step = last; step; step = step.parent) yield step;
}

/** Where a line stands. Lines share it, so that it can be put right when a parent comes after its child. */
export interface Place {
  /** The last step of the branch at this line. */
  step: ThreadStep | undefined;
  /** The step that the line is part of, if that is an earlier one: two replies in flight at once share a chain. */
  owner?: ThreadStep;
  /** For a line of a hook's compaction: the line that it is a copy of, or itself if the hook built it. */
  original?: string;
  /** How many of the compaction's rows stay if the user rewinds to here. */
  rowsKept?: number;
}

export function placeIn(reply: ReplyStep, above: ThreadStep | undefined): Place {
  return { step: above && above.depth > reply.depth ? above : reply, owner: reply };
}

export interface LineCounts {
  added: number;
  removed: number;
}

export interface ResultFact extends FactBase {
  kind: 'result';
  index: number;
  reply: ReplyStep;
  callId: string;
  /** Absent when the conversation went on with no result. */
  output: { content: UserBlock[]; isError: boolean; lines: LineCounts | undefined } | undefined;
}

export interface NoteFact extends FactBase {
  kind: 'note';
  uuid: string;
  text: string;
}

/** The context went back to the end of an earlier step, or to the very start. */
interface MoveFact extends FactBase {
  kind: 'move';
  to: ThreadStep | undefined;
}

interface TitleFact extends FactBase {
  kind: 'title';
  title: string;
}

export type Fact = ThreadStep | ResultFact | NoteFact | MoveFact | TitleFact;
