import type { NoteEvent, PromptEvent, ReplyEvent, ToolResultEvent } from './events';
import type { Call, JobNews } from './parts';

interface TurnState {
  readonly n: number;
  readonly notes: NoteEvent[];
  /** With results, notes and thinking. An estimate until `measured`. */
  tokens: number;
  measured: boolean;
  /** Left behind by a rewind in a transcript. */
  abandoned: boolean;
  /** Its thinking is never sent again. */
  lostThinking?: true;
  /** What stopped the agent here. */
  stopped?: 'user' | 'closing';
}

export interface PromptTurn extends TurnState {
  readonly kind: 'prompt';
  readonly event: PromptEvent;
}

export interface ReplyTurn extends TurnState {
  readonly kind: 'reply';
  readonly event: ReplyEvent;
  readonly started: string[];
  /** In order of arrival. */
  readonly results: ToolResultEvent[];
}

export type Turn = PromptTurn | ReplyTurn;

export function newTurn(event: PromptEvent | ReplyEvent): Turn {
  const { turn: n, tokens } = event;
  return event.type === 'prompt'
    ? { kind: 'prompt', n, event, notes: [], tokens, measured: false, abandoned: false }
    : { kind: 'reply', n, event, notes: [], tokens, measured: false, abandoned: false, started: [], results: [] };
}

export function resultOf(turn: ReplyTurn, callId: string): ToolResultEvent | undefined {
  return turn.results.find((result) => result.callId === callId);
}

export function unansweredCalls(turn: Turn | undefined): Call[] {
  return turn?.kind === 'reply' ? turn.event.calls.filter((call) => !resultOf(turn, call.id)) : [];
}

/** A reply that calls no tool, and so hands the conversation back to the user. */
export function isAnswer(turn: Turn | undefined): boolean {
  return turn?.kind === 'reply' && turn.event.calls.length === 0;
}

/** In the order that the model reads it. */
export function jobNewsIn(turn: Turn): JobNews[] {
  return [...(turn.kind === 'reply' ? turn.results : []), ...turn.notes].flatMap(({ job }) => job ?? []);
}

/** The labels of what the user said through a call, by which a ledger knows it. */
export const EDITED_PLAN = 'the plan as the user edited and approved it';

export function answerLabel(index: number): string {
  return `answer ${index + 1}`;
}

const OUTCOME_MARKS = { ok: '', failed: ' ✗', denied: ' (not run)', unknown: ' (outcome unknown)' };

/** A turn in a few words of plain text. */
export function turnSummary(turn: Turn): string {
  if (turn.kind === 'prompt' || turn.event.calls.length === 0) return turn.event.title;
  return turn.event.calls
    .map(({ id, tool, target }) => `${tool} ${target}${OUTCOME_MARKS[resultOf(turn, id)?.outcome ?? 'unknown']}`)
    .join(' · ');
}
