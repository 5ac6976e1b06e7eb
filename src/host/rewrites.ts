// Undo, redo, restore and clear, and the squashes that wait for a cold cache.

import { shrinkProblem } from '../compaction/draft';
import type { DismissEvent, Range, Rewrite } from '../conversation/events';
import { formatRange, rangeProblem } from '../conversation/range';
import type { OpenConversation } from './open-conversation';

export function describeRewrite(event: Rewrite): string {
  return event.type === 'squash' ? `squash of turns ${formatRange(event)}` : event.type;
}

export function undo(open: OpenConversation): void {
  open.betweenTurns(() => {
    const cause = open.conversation.history.undo?.cause;
    if (!cause) throw new Error('There is nothing to undo.');
    open.append({ type: 'undo', at: open.now() }, ...(cause.type === 'squash' ? [dismissal(open, cause)] : []));
  });
}

export function redo(open: OpenConversation): void {
  open.betweenTurns(() => {
    if (!open.conversation.history.redo) throw new Error('There is nothing to redo.');
    open.append({ type: 'redo', at: open.now() });
  });
}

export function restore(open: OpenConversation, id: number): void {
  open.betweenTurns(() => {
    const conclusion = open.conversation.conclusions.find((each) => each.id === id);
    if (!conclusion) throw new Error('That conclusion is no longer in the context.');
    open.append({ type: 'restore', at: open.now(), conclusion: id }, dismissal(open, conclusion));
  });
}

export function clear(open: OpenConversation): void {
  open.betweenTurns(() => {
    if (open.conversation.context.length === 0) throw new Error('The context is empty already.');
    open.append({ type: 'clear', at: open.now() });
  });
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
  if (queued.length === 0 || (open.cache.state(at).expiresAt ?? 0) > at) return;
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
