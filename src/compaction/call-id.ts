import type { Conversation } from '../conversation/conversation';
import type { Range } from '../conversation/parts';
import { NotableTurns, SQUASH_CALL_PREFIX } from './notable-turns';

/** For a conclusion's call. A conversation that was continued from another can hold a call with the obvious id. */
export function freeCallId(conversation: Conversation, { from, to }: Range, id: number): string {
  const inTurns = conversation.reader(NotableTurns);
  let callId = `${SQUASH_CALL_PREFIX}${id}_${from}_${to}`;
  const isTaken = (): boolean =>
    inTurns.hasSquashCall(callId) || conversation.conclusions.some(({ squash }) => squash.body.callId === callId);
  while (isTaken()) callId += '_';
  return callId;
}
