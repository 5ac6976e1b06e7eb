// A revert or a pinned note must reach the model, whatever undo, redo or Edit Prompt has since done to its turn.

import type { Conversation } from '../../conversation/conversation';
import type { NoteEvent } from '../../conversation/events';
import type { Engine } from '../../engine';

/** New notes, on the last turn, for those that the context has lost. A clear loses them on purpose. */
export function reminders(engine: Engine): NoteEvent[] {
  const { conversation } = engine;
  // A note on a turn that was already sent would change its bytes.
  if (conversation.isMeasured || conversation.context.length === 0) return [];
  const standing = conversation.turns
    .slice(conversation.clearedThrough)
    .flatMap(({ notes }) => notes.filter(({ revert, pin }) => revert || (pin && conversation.pins.has(pin))));
  const lost = new Map(standing.map((note) => [note.body.text, note]));
  for (const note of standing) if (isSent(conversation, note)) lost.delete(note.body.text);
  return [...lost.values()].map(({ body, pin, revert }) => ({
    ...engine.recorder.note(body.text, engine.now()),
    apart: true,
    pin,
    revert,
  }));
}

function isSent(conversation: Conversation, note: NoteEvent): boolean {
  if (conversation.turn(note.turn)!.abandoned) return false;
  const conclusion = conversation.conclusionAt(note.turn);
  if (!conclusion || conclusion.notes.includes(note)) return true;
  return note.pin ? conclusion.id > note.pin : conclusion.squash.body.ledger.includes(note.body.text);
}
