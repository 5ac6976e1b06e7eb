import { COMPACT_SCOPE } from './blocks';
import { totalsThrough } from './context';
import type { Conversation } from './conversation';
import { covers, overlaps } from './history';
import type { Range } from './parts';
import { type PromptTurn, type Turn, unansweredCalls } from './turn';

const NOTHING_TO_SQUASH = 'There is nothing to squash yet: the context has no answered turn.';

export function formatRange({ from, to }: Range): string {
  return from === to ? `${from}` : `${from}–${to}`;
}

/** All that can be squashed: the context without a trailing prompt that has no reply, or a call that its client is running. */
export function squashableRange(conversation: Conversation): Range | undefined {
  const from = conversation.context[0]?.first;
  const isOpen = (turn: Turn): boolean =>
    turn.kind === 'prompt' || turn.abandoned || (conversation.start.source === 'transcript' && awaitsResult(turn));
  let to = conversation.turns.length;
  for (let turn = conversation.turn(to); turn && isOpen(turn); turn = conversation.turn(to)) {
    if (conversation.conclusionAt(to)) break;
    to--;
  }
  return from !== undefined && from <= to ? { from, to } : undefined;
}

/** The call that asks for a squash is answered by it. */
export function awaitsResult(turn: Turn | undefined): boolean {
  return unansweredCalls(turn).some(({ tool }) => tool !== COMPACT_SCOPE);
}

export function requireSquashable(conversation: Conversation): Range {
  const whole = squashableRange(conversation);
  if (!whole) throw new Error(NOTHING_TO_SQUASH);
  return whole;
}

/** The nearest range that can be squashed: grown over conclusions that it cuts, and held inside the context. */
export function snapRange(conversation: Conversation, range: Range): Range | undefined {
  const whole = squashableRange(conversation);
  if (!whole || !overlaps(whole, range)) return undefined;
  const from = Math.max(range.from, whole.from);
  const to = Math.min(range.to, whole.to);
  return { from: conversation.conclusionAt(from)?.from ?? from, to: conversation.conclusionAt(to)?.to ?? to };
}

/** Why this range cannot be squashed and what to do instead, or undefined if it can. */
export function rangeProblem(conversation: Conversation, range: Range): string | undefined {
  const { from, to } = range;
  const whole = squashableRange(conversation);
  if (!whole) return NOTHING_TO_SQUASH;
  const choose = `Choose within turns ${formatRange(whole)}.`;
  if (!Number.isInteger(from) || !Number.isInteger(to)) return `A range is two whole turn numbers. ${choose}`;
  if (from > to) return `The range starts at turn ${from}, after its end at turn ${to}. ${choose}`;
  for (const n of [from, to]) {
    if (!conversation.turn(n)) return `There is no turn ${n}. ${choose}`;
  }
  if (from < whole.from) return `Turn ${from} is no longer in the context. ${choose}`;
  if (to > whole.to) {
    const { abandoned, kind } = conversation.turn(to)!;
    const open = kind === 'prompt' ? 'is a prompt with no reply yet' : 'has a call with no result yet';
    const why = abandoned ? 'was abandoned by a rewind' : open;
    return `Turn ${to} ${why}. ${choose}`;
  }
  const cut = conversation.conclusions.find((conclusion) => overlaps(range, conclusion) && !covers(range, conclusion));
  if (cut) {
    const snapped = formatRange(snapRange(conversation, range)!);
    return `Turns ${formatRange(range)} cut into the conclusion of turns ${formatRange(cut)}. Cover all of it (${snapped}) or none.`;
  }
  if (conversation.turn(from)!.abandoned && conversation.turnsIn(range).length === 0)
    return `Turns ${formatRange(range)} were abandoned by a rewind. ${choose}`;
  return undefined;
}

/** What the range takes up in the context now. */
export function rangeTokens({ context }: Conversation, { from, to }: Range): number {
  return totalsThrough(context, to).end - totalsThrough(context, from - 1).end;
}

/** The prompts that end the context. With no reply yet, they cannot be squashed. */
export function unansweredPrompts({ context }: Conversation): PromptTurn[] {
  const answered = context.findLastIndex((segment) => segment.kind !== 'turn' || segment.turn.kind !== 'prompt');
  return context
    .slice(answered + 1)
    .flatMap((segment) => (segment.kind === 'turn' && segment.turn.kind === 'prompt' ? [segment.turn] : []));
}
