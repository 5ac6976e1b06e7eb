import type { Conversation } from '../conversation/conversation';
import type { Range } from '../conversation/parts';

/** For a conclusion's call. A conversation that was continued from another can hold a call with the obvious id. */
export function freeCallId({ turns, conclusions }: Conversation, { from, to }: Range, id: number): string {
  let callId = `squash_${id}_${from}_${to}`;
  const isTaken = (): boolean =>
    conclusions.some(({ squash }) => squash.body.callId === callId) ||
    turns.some((turn) => turn.kind === 'reply' && turn.event.calls.some((call) => call.id === callId));
  while (isTaken()) callId += '_';
  return callId;
}
