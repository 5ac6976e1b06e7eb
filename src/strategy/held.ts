// The turns that the advisor must leave alone, because the user has had their say on them.

import type { Conversation } from '../conversation/conversation';
import type { Cut } from '../conversation/cuts';
import type { Conclusion } from '../conversation/history';
import { queuedSquashes } from './queued';

/** The last turn that the user has cleared, dismissed, brought back or queued a squash of. */
export function lastHeldTurn(conversation: Conversation): number {
  return [...conversation.dismissed, ...queuedSquashes(conversation)].reduce(
    (last, { to }) => Math.max(last, to),
    conversation.clearedThrough,
  );
}

/** The end of the last conclusion that the user wrote, or that a rebase made. */
export function lastChosenTurn(conversation: Conversation): number {
  const rebased = conversation.reader(RebasedCuts).all;
  const isChosen = ({ squash }: Conclusion): boolean =>
    squash.author === 'user' || squash.trim === true || rebased.has(squash);
  return conversation.conclusions.findLast(isChosen)?.to ?? 0;
}

class RebasedCuts {
  private readonly cuts = new Set<Cut>();
  private followed = 0;

  constructor(private readonly conversation: Conversation) {}

  get all(): ReadonlySet<Cut> {
    const { events } = this.conversation;
    while (this.followed < events.length) {
      const event = events[this.followed++]!;
      if (event.type === 'rewrite' && event.cuts.length > 1) for (const cut of event.cuts) this.cuts.add(cut);
    }
    return this.cuts;
  }
}
