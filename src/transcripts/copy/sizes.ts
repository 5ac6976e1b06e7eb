// Carries sizes into a transcript that we write, so that it opens at the size that its squash was previewed with.

import type { Context, Segment } from '../../conversation/context';
import { promptSize } from '../../conversation/parts';
import { resultOf } from '../../conversation/turn';
import type { Entry } from '../lines/entry';
import type { Fold } from '../folding/fold';

const TOLERANCE = 0.02;

/** Whether the last request within a prefix still tells its size. It does not once the client has cleared results. */
export function billsHold({ steps }: Fold, prefix: Context, baseTokens: number): boolean {
  for (const { kind, first, end, tokens } of prefix.toReversed()) {
    const step = steps[first - 1];
    if (kind !== 'turn' || step?.kind !== 'reply' || !step.request) continue;
    const size = baseTokens + end - tokens;
    return Math.abs(promptSize(step.request.usage) - size) <= size * TOLERANCE;
  }
  return false;
}

/** Shares a reply's size between itself and each call's result. Its notes are estimated anew when they are read. */
export function sizesOf(segment: Segment): number[] | undefined {
  if (segment.kind !== 'turn' || segment.turn.kind !== 'reply') return undefined;
  const { turn } = segment;
  const { tokens, thinkingTokens, calls } = turn.event;
  const parts = [
    tokens - (segment.thinking ? 0 : thinkingTokens),
    ...calls.map(({ id }) => resultOf(turn, id)?.tokens ?? 0),
  ];
  const estimate = parts.reduce((sum, part) => sum + part, 0);
  const size = turn.notes.reduce((rest, note) => rest - note.tokens, segment.tokens);
  return parts.map((part) => Math.round((part * Math.max(size, 0)) / Math.max(estimate, 1)));
}

export function estimatedUsage(input: number, output: number): Entry {
  return {
    input_tokens: Math.max(input, 0),
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
    output_tokens: output,
  };
}
