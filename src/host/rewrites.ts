// Undo, redo, restore and clear, and the squashes that wait for a cold cache.

import { shrinkProblem } from '../compaction/draft';
import type { DismissEvent, Range, Rewrite, WithdrawEvent } from '../conversation/events';
import { covers } from '../conversation/history';
import { formatRange, rangeProblem } from '../conversation/range';
import type { OpenConversation } from './open-conversation';

export function describeRewrite(event: Rewrite): string {
  return event.type === 'squash' ? `squash of turns ${formatRange(event)}` : event.type;
}

/** If the agent's turn rewrites the context first, the step that was asked for is no longer the one that would be taken. */
export function step(
  open: OpenConversation,
  type: 'undo' | 'redo',
  cause = open.conversation.history[type]?.cause,
): void {
  if (!cause) throw new Error(`There is nothing to ${type}.`);
  open.betweenTurns(() => {
    if (open.conversation.history[type]?.cause !== cause) {
      throw new Error(
        `The context changed first, so the ${type} of the ${describeRewrite(cause)} was not made. Look again, and repeat it.`,
      );
    }
    open.append(
      { type, at: open.now() },
      ...(type === 'undo' && cause.type === 'squash' ? [dismissal(open, cause)] : []),
    );
  });
}

export function restore(open: OpenConversation, id: number): void {
  open.betweenTurns(() => {
    const conclusion = open.conversation.conclusions.find((each) => each.id === id);
    if (!conclusion) throw new Error('That conclusion is no longer in the context.');
    open.append({ type: 'restore', at: open.now(), conclusion: id }, dismissal(open, conclusion));
  });
}

/** Up to a turn, or all. */
export function clear(open: OpenConversation, through?: number): void {
  const { conversation } = open;
  if (conversation.start.source === 'transcript')
    throw new Error('A transcript cannot be cleared here. Use /clear in Claude Code, or squash the turns.');
  open.betweenTurns(() => {
    if (conversation.context.length === 0) throw new Error('The context is empty already.');
    const last = through && (conversation.conclusionAt(through)?.to ?? through);
    open.append(...withdrawals(open, { from: 0, to: last ?? Infinity }), {
      type: 'clear',
      at: open.now(),
      through: last,
    });
  });
}

/** Ends the proposals inside a range that is being dealt with. */
export function withdrawals(open: OpenConversation, range: Range): WithdrawEvent[] {
  const settled = [...open.conversation.proposals.values()].filter((proposal) => covers(range, proposal));
  return settled.map(({ id }) => ({ type: 'withdraw', at: open.now(), id }));
}

/** Turns that the user brought back must not be squashed again behind their back. */
export function dismissal(open: OpenConversation, { from, to }: Range): DismissEvent {
  return { type: 'dismiss', at: open.now(), from, to };
}

/** Applies all queued squashes together if the cache is dead. One that no longer fits goes to review. */
export function applyQueuedIfCold(open: OpenConversation): void {
  const { conversation } = open;
  const at = open.now();
  const queued = [...conversation.proposals.values()].filter(({ until }) => until === 'cold');
  if (queued.length === 0 || open.cache.isWarm(at)) return;
  for (const proposal of queued) {
    const squash = rangeProblem(conversation, proposal)
      ? undefined
      : open
          .draft(proposal)
          .squash({ ...proposal.body, author: proposal.author, at, reason: 'queued until the cache was cold' });
    if (squash && !shrinkProblem(conversation, squash)) open.append({ type: 'withdraw', at, id: proposal.id }, squash);
    else open.append({ ...proposal, at, until: 'review' });
  }
}
