// The context as a list of segments, worked out from heads alone. `messages.ts` turns it into blocks.

import type { Conclusion, Layout } from './history';
import type { Binding } from './parts';
import { type ReplyTurn, resultOf, type Turn } from './turn';

/** Running totals, from the first segment to the end of this one. System prompt and tools are not in them. */
export interface Totals extends Binding {
  /** Equal for two contexts exactly when they send the same bytes up to here. `prefix` ignores thinking. */
  key: number;
  end: number;
  thinkingEnd: number;
  /** Cache positions, for a marker's reach. */
  positions: number;
}

interface SegmentBase extends Totals {
  /** The turn that it starts at. A kept prompt and its conclusion start at the same one. */
  first: number;
  tokens: number;
}

export interface TurnSegment extends SegmentBase {
  kind: 'turn';
  turn: Turn;
  thinking: boolean;
  absorbed: string | undefined;
}

export interface ConclusionSegment extends SegmentBase {
  kind: 'conclusion';
  conclusion: Conclusion;
}

export type Segment = TurnSegment | ConclusionSegment;
export type Context = readonly Segment[];

/** The totals of the system prompt and tools alone. */
export const ORIGIN: Totals = { prefix: 1, afterThinking: 0, key: 1, end: 0, thinkingEnd: 0, positions: 0 };

export function totalsOf(context: Context): Totals {
  return context.at(-1) ?? ORIGIN;
}

/** The index of the first segment that starts at this turn or later. */
export function indexFrom(context: Context, turn: number): number {
  let low = 0;
  let high = context.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (context[middle]!.first < turn) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function totalsThrough(context: Context, turn: number): Totals {
  return context[indexFrom(context, turn + 1) - 1] ?? ORIGIN;
}

/** As users see the context, where a kept prompt is part of its conclusion. */
export function withoutKeptPrompts(context: Context): Context {
  return context.filter(({ first }, index) => context[index + 1]?.first !== first);
}

export interface ContextSource {
  turns: readonly Turn[];
  layout: Layout;
}

/** Cuts `segments` back to before a turn, and works out the rest again. */
export function rebuildFrom(segments: Segment[], changedTurn: number, source: ContextSource): void {
  const { turns, layout } = source;
  const { conclusions } = layout;
  let next = conclusions.findLastIndex(({ to }) => to < changedTurn) + 1;
  const start = Math.min(changedTurn, conclusions[next]?.from ?? Infinity);
  segments.length = indexFrom(segments, start);

  for (let n = Math.max(start, layout.clearedThrough + 1); n <= turns.length; n++) {
    const turn = turns[n - 1]!;
    const conclusion = conclusions[next];
    if (conclusion?.from === n) {
      if (conclusion.squash.keepsPrompt) segments.push(turnSegment(totalsOf(segments), turn, undefined));
      segments.push(conclusionSegment(totalsOf(segments), conclusion));
      n = conclusion.to;
      next++;
    } else if (!turn.abandoned) {
      const before = conclusions[next - 1];
      segments.push(turnSegment(totalsOf(segments), turn, before?.to === n - 1 ? before.absorbs : undefined));
    }
  }
}

function turnSegment(before: Totals, turn: Turn, absorbed: string | undefined): TurnSegment {
  let { tokens } = turn;
  let thinking = false;
  let thinkingTokens = 0;
  let positions: number;
  let parts = turn.notes.length;
  if (turn.kind === 'prompt') {
    positions = turn.event.blocks + (turn.event.label ? 1 : 0) + turn.notes.length;
  } else {
    const { event } = turn;
    thinking =
      event.thinkingBlocks > 0 &&
      !turn.lostThinking &&
      event.binding.prefix === before.prefix &&
      event.binding.afterThinking === before.afterThinking;
    if (thinking) thinkingTokens = Math.min(event.thinkingTokens, tokens);
    else tokens -= event.thinkingTokens;
    // The summary is most of the call, and is counted in the conclusion.
    if (absorbed)
      tokens -= (resultOf(turn, absorbed)?.tokens ?? 0) + (event.calls.find(({ id }) => id === absorbed)?.tokens ?? 0);
    tokens = Math.max(tokens, 0);
    parts += turn.results.length;
    positions =
      event.textBlocks +
      (thinking ? event.thinkingBlocks : 0) +
      (event.calls.length ? 2 + countSaid(turn) + countApart(turn) : turn.notes.length);
  }
  const shape = parts * 4 + (absorbed ? 2 : 0);
  return {
    kind: 'turn',
    turn,
    thinking,
    absorbed,
    first: turn.n,
    tokens,
    prefix: chain(before.prefix, turn.n, shape),
    afterThinking: thinking ? turn.n : before.afterThinking,
    key: chain(before.key, turn.n, shape + (thinking ? 1 : 0)),
    end: before.end + tokens,
    thinkingEnd: before.thinkingEnd + thinkingTokens,
    positions: before.positions + positions,
  };
}

function conclusionSegment(before: Totals, conclusion: Conclusion): ConclusionSegment {
  const { promptBlocks, gives = [] } = conclusion.squash;
  return {
    kind: 'conclusion',
    conclusion,
    first: conclusion.from,
    tokens: conclusion.tokens,
    prefix: chain(before.prefix, -conclusion.id, conclusion.notes.length),
    afterThinking: before.afterThinking,
    key: chain(before.key, -conclusion.id, conclusion.notes.length),
    end: before.end + conclusion.tokens,
    thinkingEnd: before.thinkingEnd,
    positions: before.positions + promptBlocks + 2 + gives.length + countApart(conclusion),
  };
}

function countSaid({ results }: ReplyTurn): number {
  return results.reduce((sum, { saidBlocks = 0 }) => sum + saidBlocks, 0);
}

function countApart({ notes }: Turn | Conclusion): number {
  const first = notes.findIndex(({ apart }) => apart);
  return first < 0 ? 0 : notes.length - first;
}

/**
 * A 53-bit hash chain. Events never change, so a segment's identity stands for its bytes and no body is read.
 * Logs store these values: changing the arithmetic changes the format.
 */
function chain(previous: number, identity: number, shape: number): number {
  let low = previous >>> 0;
  let high = Math.floor(previous / 2 ** 32);
  for (let round = 0; round < 3; round++) {
    low = Math.imul(low ^ (low >>> 15) ^ identity, 0x2c1b3c6d) + high;
    high = Math.imul(high ^ (high >>> 13) ^ shape, 0x297a2d39) + (low >>> 7);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
