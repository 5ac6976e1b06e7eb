// Instructions that the host gives in notes, and gives again whenever a cut takes them out of the context.

import type { Conversation } from '../../conversation/conversation';
import type { NoteEvent } from '../../conversation/events';

/** Of the window. Past it the oldest instructions lapse, or a squash could free nothing. */
const STANDING_SHARE = 0.1;

/** By key, the newest of each since the last clear, in the order that they were given. */
export function givenInLog({ turns, clearedThrough }: Conversation): Map<string, NoteEvent> {
  return newestByKey(turns.slice(clearedThrough).flatMap(({ notes, abandoned }) => (abandoned ? [] : notes)));
}

/** By key, the newest of each that the model is sent now. */
export function givenInContext({ context }: Conversation): Map<string, NoteEvent> {
  return newestByKey(context.flatMap((segment) => (segment.kind === 'turn' ? segment.turn : segment.conclusion).notes));
}

/** Those that still hold, and that the model no longer sees. */
export function lostInstructions(conversation: Conversation, window: number): NoteEvent[] {
  const inContext = givenInContext(conversation);
  let room = window * STANDING_SHARE;
  return [...givenInLog(conversation)]
    .toReversed()
    .filter(([, { tokens }]) => tokens <= room && (room -= tokens) >= 0)
    .filter(([key, { gives }]) => inContext.get(key)?.gives?.hash !== gives?.hash)
    .map(([, note]) => note)
    .toReversed();
}

function newestByKey(notes: NoteEvent[]): Map<string, NoteEvent> {
  const newest = new Map<string, NoteEvent>();
  for (const note of notes) {
    if (!note.gives) continue;
    newest.delete(note.gives.key);
    newest.set(note.gives.key, note);
  }
  return newest;
}
