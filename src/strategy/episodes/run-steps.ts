// Where a long run, which goes on alone or at a nod, has finished one step and is well into the next.

import { todoChange } from '../../activity/describe-call';
import { isAnswer, type ReplyTurn } from '../../conversation/turn';
import type { Effects } from '../work/effects';
import { sizeOf } from './seams';

/** The least size of a step, and of the work after it. Without a commit, only work from the first edit on counts. */
const COMMITTED = { before: 15_000, after: 8_000 };
const UNCOMMITTED = { before: 30_000, after: 15_000 };

/** After a step of this size, work on the same files is another step too. */
const HUGE_TOKENS = 100_000;

interface StepEnd {
  /** The first turn after the step. */
  next: number;
  tokens: number;
  isCommitted: boolean;
  /** Of the edits since: how many there were, and how many were to files that the step left alone. */
  edits: number;
  editsElsewhere: number;
}

export class RunSteps {
  private tokens = 0;
  private firstEditAt = Infinity;
  private openTodos = 0;
  private end: StepEnd | undefined;
  /** The turn at which each file was first edited. */
  private readonly edited = new Map<string, number>();

  /** The user asked for something else, so another run begins. */
  request(): void {
    this.end = undefined;
    this.firstEditAt = Infinity;
  }

  /** A check fails. If nothing was edited since the step seemed to end, it has not. */
  reopen(): void {
    if (this.end?.edits === 0) this.end = undefined;
  }

  /** The user said no more than "go on" at this turn. */
  nod(turn: number, isAtRest: boolean): void {
    if (!isAtRest || this.firstEditAt === Infinity) return;
    // The user has seen the step and lets it stand, so its reading counts too.
    this.firstEditAt = 0;
    this.endStep(turn, false);
  }

  /** The first turn of the next step, once that is known. */
  follow(turn: ReplyTurn, { edits, commits }: Effects, isUnsettled: boolean): number | undefined {
    const { calls } = turn.event;
    if (edits) this.noteEdit(turn);
    this.tokens += sizeOf(turn);
    const next = this.confirmed(commits);
    const openTodos = calls.findLast((call) => call.openTodos !== undefined)?.openTodos ?? this.openTodos;
    const ticksOff = openTodos < this.openTodos || calls.some((call) => todoChange(call) < 0);
    this.openTodos = openTodos;
    if ((commits || ticksOff || isAnswer(turn)) && !isUnsettled) this.endStep(turn.n + 1, commits);
    return next;
  }

  private noteEdit({ n, event }: ReplyTurn): void {
    const written = event.calls.flatMap(({ writes = [] }) => writes);
    this.firstEditAt = Math.min(this.firstEditAt, this.tokens);
    for (const path of written) if (!this.edited.has(path)) this.edited.set(path, n);
    const { end } = this;
    if (!end) return;
    end.edits++;
    if (written.some((path) => this.edited.get(path)! >= end.next)) end.editsElsewhere++;
  }

  private confirmed(commits: boolean): number | undefined {
    const { end } = this;
    if (!end || (end.edits === 0 && !(commits && end.isCommitted))) return undefined;
    if (this.tokens - end.tokens < (end.isCommitted ? COMMITTED : UNCOMMITTED).after) return undefined;
    this.end = undefined;
    return end.isCommitted || end.tokens >= HUGE_TOKENS || 2 * end.editsElsewhere > end.edits ? end.next : undefined;
  }

  /** Until the next edit the end moves on, so that a push and a report stay with their commit. */
  private endStep(next: number, commits: boolean): void {
    const { end, tokens } = this;
    if (end && end.edits > 0 && !commits) return;
    const isCommitted = commits || end?.isCommitted === true;
    const isLong = isCommitted ? tokens >= COMMITTED.before : tokens - this.firstEditAt >= UNCOMMITTED.before;
    this.end = isLong ? { next, tokens, isCommitted, edits: 0, editsElsewhere: 0 } : undefined;
  }
}
