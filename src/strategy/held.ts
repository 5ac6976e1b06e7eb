// The turns that the advisor must leave alone, because the user has had their say on them.

import type { Conversation } from '../conversation/conversation';
import { queuedSquashes } from './queued';

/** The last turn that the user has cleared, dismissed, brought back or queued a squash of. */
export function lastHeldTurn(conversation: Conversation): number {
  return [...conversation.dismissed, ...queuedSquashes(conversation)].reduce(
    (last, { to }) => Math.max(last, to),
    conversation.clearedThrough,
  );
}
