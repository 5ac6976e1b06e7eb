// The agent's own squash: refused with a reason, held for review, or applied with the call's result.

import * as z from 'zod';
import { shrinkProblem } from '../compaction/draft';
import { lossForAgent } from '../compaction/instructions';
import { COMPACT_SCOPE, type ToolUseBlock } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { LogEvent, Range, SquashEvent } from '../conversation/events';
import { formatTokens } from '../conversation/format';
import { covers, overlaps } from '../conversation/history';
import { formatRange, rangeProblem, rangeTokens, snapRange } from '../conversation/range';
import { type ReplyTurn, resultOf, type Turn } from '../conversation/turn';
import type { AdvisorMode } from '../strategy/types';
import { indexTurns } from './recall';
import type { Scope } from './scope';

const REFUSALS_BEFORE_MOVING_ON = 3;
const RANGES_LISTED = 5;

const Input = z.object({
  summary: z.string().trim().min(1),
  discard_from: z.int(),
  discard_to: z.int().nullish(),
});

export interface SquashRules {
  mode: AdvisorMode;
  /** The range of the latest hint. */
  hinted?: Range;
}

interface CompactScopeResult {
  text: string;
  isError: boolean;
  /** Stored together with the result. */
  events: LogEvent[];
}

/** Call it once the turn's other calls are answered. */
export async function compactScope(
  scope: Scope,
  turn: ReplyTurn,
  call: ToolUseBlock,
  rules: SquashRules,
): Promise<CompactScopeResult> {
  const { conversation } = scope;
  const refuse = (why: string): CompactScopeResult => ({
    text: refusal(conversation, turn, why),
    isError: true,
    events: [],
  });
  if (turn.event.calls.find(({ tool }) => tool === COMPACT_SCOPE)?.id !== call.id) {
    return refuse('One reply can squash one range.');
  }
  const input = Input.safeParse(call.input);
  if (!input.success) return refuse(z.prettifyError(input.error));

  const { summary, discard_from: from, discard_to } = input.data;
  const asked = { from, to: (discard_to ?? turn.n) === turn.n ? turn.n - 1 : discard_to! };
  const problem = rangeProblem(conversation, asked) ?? repeatProblem(conversation, asked);
  if (problem) return refuse(`${problem} ${validRanges(conversation, turn)}`);

  const squash = await squashFor(scope, turn, call, asked, summary);
  // A calling turn that joins the range holds the summary, and must not count as freed.
  const noGain = shrinkProblem(conversation, { ...squash, ...asked });
  if (noGain) return refuse(noGain);

  if (needsReview(conversation, asked, turn, rules)) {
    const { id, at } = squash;
    const text = `Turns ${formatRange(asked)} stay for now: the user will review this squash. Carry on, and do not propose it again.`;
    return {
      text,
      isError: false,
      events: [{ type: 'proposal', id, at, ...asked, author: 'agent', until: 'review', body: { summary } }],
    };
  }
  // The model reads this only if the call stays where it is, or the user brings the turns back.
  const text = `Accepted for turns ${formatRange(asked)}. If you can still see them, the user has restored them: leave them be.`;
  return { text, isError: false, events: [squash] };
}

async function squashFor(
  scope: Scope,
  turn: ReplyTurn,
  call: ToolUseBlock,
  asked: Range,
  summary: string,
): Promise<SquashEvent> {
  const { estimator } = scope.recorder;
  const isTail = asked.to === turn.n - 1;
  // With nothing else in it, the calling turn would be left empty, so it joins the range.
  const joins = isTail && turn.event.calls.length === 1;
  const range = joins ? { from: asked.from, to: turn.n } : asked;
  const draft = await scope.draftInSlices(range);
  await indexTurns(scope.conversation);
  const squash = draft.squash({
    summary,
    author: 'agent',
    at: scope.now(),
    callId: isTail ? call.id : undefined,
    absorbs: isTail && !joins ? call.id : undefined,
  });
  const check = lossForAgent(draft.loss(summary));
  if (!check) return squash;
  const ledger = `${squash.body.ledger}\n\n${check}`;
  return { ...squash, tokens: squash.tokens + estimator.text(check), body: { ...squash.body, ledger } };
}

function needsReview(
  conversation: Conversation,
  range: Range,
  turn: ReplyTurn,
  { mode, hinted }: SquashRules,
): boolean {
  if (mode === 'manual' || conversation.dismissed.some((dismissed) => overlaps(dismissed, range))) return true;
  // A hint spares the turn that showed the boundary, and that range is still the agent's tail.
  const tailEnd = turn.n - (range.to === hinted?.to ? 2 : 1);
  return mode === 'suggest' && range.to < tailEnd;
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

function refusal(conversation: Conversation, turn: ReplyTurn, why: string): string {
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
