import type { Conversation } from '../conversation/conversation';
import type { LogEvent } from '../conversation/events';

/** The log as it stood when this turn was complete. Its prefix is the same, so the cache and the thinking still hold. */
export function forkEvents(conversation: Conversation, turn: number, at: number): LogEvent[] {
  if (!conversation.turn(turn)) throw new Error(`There is no turn ${turn}.`);
  const { events } = conversation;
  const isLatest = turn === conversation.turns.length;
  const last = events.findLastIndex(
    (event) => isLatest || (!['pin', 'stop', 'episode'].includes(event.type) && 'turn' in event && event.turn === turn),
  );
  return [...events.slice(0, last + 1), { type: 'settings', at, title: `${conversation.title} (from turn ${turn})` }];
}
