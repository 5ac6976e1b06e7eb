// A conversation cannot take an event back, so events are judged before they are stored or applied.

import type { Conversation } from '../conversation/conversation';
import type { LogEvent } from '../conversation/events';
import { placeProblem } from '../conversation/place-problem';
import type { Turn } from '../conversation/turn';
import { StorageError } from './errors';
import { unparsedBody } from './record';
import { bodyProblem, headProblem } from './validation';

/** Throws unless these events, stored after the conversation's own, would be read back and applied. */
export function admit(conversation: Conversation, events: readonly LogEvent[]): void {
  const { turns } = conversation;
  const added: Turn['kind'][] = [];
  const kindOf = (n: number): Turn['kind'] | undefined => turns[n - 1]?.kind ?? added[n - 1 - turns.length];
  for (const event of events) {
    admitAlone(event);
    const problem = placeProblem(event, turns.length + added.length, kindOf);
    if (problem) throw refusal(event, problem);
    if (event.type === 'prompt' || event.type === 'reply') added.push(event.type);
  }
}

export function admitAlone(event: LogEvent): void {
  const problem =
    headProblem(event) ?? (unparsedBody(event) ? undefined : bodyProblem(event, (event as { body?: unknown }).body));
  if (problem) throw refusal(event, problem);
}

function refusal(event: LogEvent, problem: string): StorageError {
  return new StorageError(`A ${event.type} event was not saved: ${problem}. The conversation is unchanged; try again.`);
}
