// The agent's own squash: refused with a reason, held for review, or applied with the call's result.

import * as z from 'zod';
import { COMPACT_SCOPE, type ToolUseBlock } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { LogEvent } from '../conversation/events';
import { formatTokens } from '../conversation/format';
import { covers, overlaps } from '../conversation/history';
import type { Outcome, Range } from '../conversation/parts';
import { formatRange, rangeProblem, rangeTokens, snapRange } from '../conversation/range';
import { type ReplyTurn, resultOf, type Turn } from '../conversation/turn';
import type { Engine } from '../engine';
import { commit } from '../rewrite/commit';
import { canCommit, prepare, type Prepared, type Refusal, type SquashWish } from '../rewrite/prepare';
import { runInSlices } from '../storage/pace';
import { queuedSquashes } from '../strategy/queued';
import type { AdvisorMode } from '../strategy/advice';
import { indexTurns } from './recall-tool';

const REFUSALS_BEFORE_MOVING_ON = 3;
const RANGES_LISTED = 5;

const Input = z.object({
  summary: z.string().trim().min(1),
  discard_from: z.int(),
  discard_to: z.int().nullish(),
});

export interface SquashRules {
  mode: AdvisorMode;
  /** Somebody is there to review a proposal. */
  canReview: boolean;
}

/** Answers the call, once the turn's other calls are answered. `result` makes the event for what the model is told. */
export async function compactScope(
  engine: Engine,
  turn: ReplyTurn,
  call: ToolUseBlock,
  rules: SquashRules,
  result: (text: string, outcome: Outcome) => LogEvent,
): Promise<void> {
  const { conversation } = engine;
  const refuse = (why: string): void => engine.append(result(scopeRefusal(conversation, turn, why), 'failed'));
  const judged = await judgeScope(engine, turn, call);
  if ('problem' in judged) return refuse(judged.problem);

  const { asked, summary, prepared } = judged;
  const held = heldProblem(conversation, asked);
  if (rules.canReview && (held || needsReview(conversation, asked, turn, rules.mode))) {
    return engine.append(
      result(
        `Turns ${formatRange(asked)} stay for now: the user will review this squash. Carry on, and do not propose it again.`,
        'ok',
      ),
      {
        type: 'proposal',
        id: conversation.nextId,
        at: engine.now(),
        ...asked,
        author: 'agent',
        until: 'review',
        body: { summary },
      },
    );
  }
  if (held) return refuse(held);
  commit(engine, prepared, [result(scopeAcceptance(asked), 'ok')]);
}

/** The squash that a call asks for. Nothing is changed. */
export async function judgeScope(
  engine: Engine,
  turn: ReplyTurn,
  call: ToolUseBlock,
): Promise<{ asked: Range; summary: string; prepared: Prepared } | Refusal> {
  const { conversation } = engine;
  if (turn.event.calls.find(({ tool }) => tool === COMPACT_SCOPE)?.id !== call.id)
    return { problem: 'One reply can squash one range.' };
  const input = Input.safeParse(call.input);
  if (!input.success) return { problem: z.prettifyError(input.error) };

  const { summary, discard_from: from, discard_to } = input.data;
  const asked = { from, to: (discard_to ?? turn.n) === turn.n ? turn.n - 1 : discard_to! };
  const problem = rangeProblem(conversation, asked) ?? repeatProblem(conversation, asked);
  if (problem) return { problem: `${problem} ${validRanges(conversation, turn)}` };

  await indexTurns(conversation);
  const files = await engine.filesToCarry(asked);
  const prepared = await runInSlices(prepare(engine, [{ ...wishOf(turn, call, asked, summary), files }]));
  return canCommit(prepared) ? { asked, summary, prepared } : { problem: prepared.problem! };
}

/** The model reads this only if the call stays where it is, or the user brings the turns back. */
export function scopeAcceptance(range: Range): string {
  return `Accepted for turns ${formatRange(range)}. If you can still see them, the user has restored them: leave them be.`;
}

function wishOf(turn: ReplyTurn, call: ToolUseBlock, { from, to }: Range, summary: string): SquashWish {
  const isTail = to === turn.n - 1;
  // With nothing else in it, the calling turn would be left empty, so it joins the range.
  const joins = isTail && turn.event.calls.length === 1;
  return {
    type: 'squash',
    from,
    to: joins ? turn.n : to,
    summary,
    author: 'agent',
    callId: isTail ? call.id : undefined,
    absorbs: isTail && !joins ? call.id : undefined,
    tellsLosses: true,
  };
}

export function heldProblem(conversation: Conversation, range: Range): string | undefined {
  return [...conversation.dismissed, ...queuedSquashes(conversation)].some((held) => overlaps(held, range))
    ? `The user wants some of turns ${formatRange(range)} left as they are. Choose later turns, or carry on.`
    : undefined;
}

/** In the default mode the agent may squash its own latest turns, or what it was invited to, however much later. */
function needsReview({ lastHint }: Conversation, range: Range, turn: ReplyTurn, mode: AdvisorMode): boolean {
  if (mode !== 'suggest') return mode === 'manual';
  return range.to < turn.n - 1 && range.to !== lastHint?.to;
}

function repeatProblem(conversation: Conversation, range: Range): string | undefined {
  if ([...conversation.proposals.values()].some(({ from, to }) => from === range.from && to === range.to)) {
    return `Turns ${formatRange(range)} already wait for the user's review.`;
  }
  const [only, ...others] = conversation.conclusions.filter((conclusion) => covers(range, conclusion));
  if (!only || others.length > 0) return undefined;
  const isNew = (turn: Turn): boolean => (turn.n < only.from || turn.n > only.to) && !isOnlyCompactScope(turn);
  return conversation.turnsIn(range).some(isNew) ? undefined : `Turns ${formatRange(only)} are already squashed.`;
}

function isOnlyCompactScope(turn: Turn | undefined): turn is ReplyTurn {
  return (
    turn?.kind === 'reply' &&
    turn.event.calls.length > 0 &&
    turn.event.calls.every(({ tool }) => tool === COMPACT_SCOPE)
  );
}

/** From each of the latest prompts and conclusions up to now. */
function validRanges(conversation: Conversation, turn: ReplyTurn): string {
  const starts = conversation.context.flatMap((segment) => {
    if (segment.kind === 'conclusion') return [segment.conclusion.to + 1];
    return segment.turn.kind === 'prompt' ? [segment.first] : [];
  });
  const ranges = [...new Set(starts)]
    .filter((from) => from < turn.n)
    .slice(-RANGES_LISTED)
    .flatMap((from) => snapRange(conversation, { from, to: turn.n - 1 }) ?? [])
    .map((range) => `${formatRange(range)} (${formatTokens(rangeTokens(conversation, range))} tokens)`);
  return ranges.length > 0 ? `Valid ranges include ${[...new Set(ranges)].join(', ')}.` : '';
}

export function scopeRefusal(conversation: Conversation, turn: ReplyTurn, why: string): string {
  let inARow = 1;
  while (wasRefused(conversation.turn(turn.n - inARow))) inARow++;
  const advice =
    inARow >= REFUSALS_BEFORE_MOVING_ON
      ? ` That is ${inARow} refusals in a row: stop calling ${COMPACT_SCOPE} and move on with the task.`
      : '';
  return `Nothing was squashed. ${why.trim()}${advice}`;
}

function wasRefused(turn: Turn | undefined): boolean {
  if (turn?.kind !== 'reply') return false;
  return turn.event.calls.some(({ id, tool }) => tool === COMPACT_SCOPE && resultOf(turn, id)?.outcome === 'failed');
}
