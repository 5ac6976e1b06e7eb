// Where a copy differs from the context on screen: it lacks our own requests for summaries, and some pins move on with it.

import { isPastePrompt } from '../../compaction/instructions';
import type { Context, Segment } from '../../conversation/context';
import type { Conversation } from '../../conversation/conversation';
import type { PinEvent } from '../../conversation/events';
import type { Turn } from '../../conversation/turn';

/** Without each pasted request for a summary and its answer. Those before `cut` stay, since the prefix must not change. */
export function withoutSummaryRequests(context: Context, cut: number): Segment[] {
  const dropped = new Set<Segment>();
  for (const [start, segment] of context.entries()) {
    if (cut < 0 || start < cut || segment.kind !== 'turn') continue;
    if (segment.turn.kind !== 'prompt' || !isPastePrompt(segment.turn.event.title)) continue;
    let end = start + 1;
    while (isReply(context[end])) end++;
    const exchange = context.slice(start, end);
    if (exchange.every((each) => each.kind === 'turn' && onlyLooks(each.turn)))
      for (const each of exchange) dropped.add(each);
  }
  return context.filter((segment) => !dropped.has(segment));
}

export function pinsOutsideConclusions({ pins, conclusions }: Conversation): PinEvent[] {
  const held = conclusions.flatMap(({ squash }) => squash.body.entries?.filter(({ kind }) => kind === 'pin') ?? []);
  return [...pins.values()].filter(
    ({ text }) => text === undefined || !held.some((entry) => (entry.quote ?? entry.text).includes(text.trim())),
  );
}

function isReply(segment: Segment | undefined): boolean {
  return segment?.kind === 'turn' && segment.turn.kind === 'reply';
}

function onlyLooks(turn: Turn): boolean {
  return turn.kind === 'prompt' || turn.event.calls.every(({ kind }) => kind === 'read' || kind === 'search');
}
