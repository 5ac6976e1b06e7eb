// A read points at the lines that an earlier one still shows, and does not send them again.

import { COMPACT_SCOPE, textOf } from '../../../conversation/blocks';
import type { Conversation } from '../../../conversation/conversation';

/** Characters. Fewer are not worth looking back for. */
const SHORTEST_RUN = 600;
const MOST_COMPARED = 12;
const NUMBERED = /^(\d+)\t/;

export interface EarlierRead {
  turn: number;
  /** As it was sent. */
  text: string;
}

/** `shown` is what the read gives, with its secrets hidden. */
export function withoutRepeatedLines(conversation: Conversation, path: string, shown: string): string {
  const last = conversation.turns.at(-1);
  // The squash that this reply makes may take the earlier read.
  if (last?.kind === 'reply' && last.event.calls.some(({ tool }) => tool === COMPACT_SCOPE)) return shown;
  const waiting = [...conversation.proposals.values()];
  const results = conversation.context
    .flatMap((segment) => (segment.kind === 'turn' && segment.turn.kind === 'reply' ? segment.turn : []))
    .flatMap(({ results, event }) =>
      results.filter(({ callId, outcome }) => {
        const call = event.calls.find(({ id }) => id === callId);
        return outcome === 'ok' && call?.tool === 'read' && call.target === path;
      }),
    )
    .filter(({ turn }) => !waiting.some(({ from, to }) => from <= turn && turn <= to))
    .slice(-MOST_COMPARED);
  // A model that asks again after a pointer wants the lines themselves.
  if (results.at(-1)?.body.whole === shown) return shown;
  return pointingAt(
    results.map(({ turn, body }) => ({ turn, text: textOf(body.content) })),
    shown,
  );
}

/**
 * A pointer names lines that were sent, never another pointer. Once sent it cannot change, so it says what holds
 * whether the turn that it names is in the context or not.
 */
export function pointingAt(earlier: readonly EarlierRead[], shown: string): string {
  const lines = shown.split('\n');
  const sources = earlier.toReversed().map(({ turn, text }) => ({ turn, lines: new Set(text.split('\n')) }));
  const kept: string[] = [];
  for (let start = 0; start < lines.length;) {
    let best = { turn: 0, end: start };
    for (const source of sources) {
      let end = start;
      while (NUMBERED.test(lines[end] ?? '') && source.lines.has(lines[end]!)) end++;
      if (end > best.end) best = { turn: source.turn, end };
    }
    const run = lines.slice(start, Math.max(best.end, start + 1));
    if (best.end === start || run.join('\n').length < SHORTEST_RUN) kept.push(...run);
    else {
      const [first, last] = [run[0]!, run.at(-1)!].map((line) => NUMBERED.exec(line)![1]);
      kept.push(
        `[Lines ${first}–${last} are exactly as the read in turn ${best.turn} gave them. If you can no longer see that, read again to get them.]`,
      );
    }
    start += run.length;
  }
  return kept.join('\n');
}
