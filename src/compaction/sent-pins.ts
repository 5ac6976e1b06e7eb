// Which pins the model has before it. Where Claude Code wrote the context, only its words can tell.

import type { Conversation } from '../conversation/conversation';
import type { PinEvent } from '../conversation/events';
import { entryText } from './ledger/ledger';
import { pinEntries } from './ledger/pins';
import { fenced } from './text/quoting';

export function pinnedNote(text: string): string {
  return `The user pinned this note:\n${text}`;
}

export function isPinSent(conversation: Conversation, pin: PinEvent): boolean {
  if (pin.text !== undefined) return isNoteSent(conversation, pin.text);
  const conclusion = conversation.conclusionAt(pin.turn);
  if (!conclusion) return true;
  const { author, body } = conclusion.squash;
  // The client's own compaction holds a pin only in the ledger that the plugin added to it.
  if (author === 'client')
    return pinEntries(conversation, [pin], true).every((entry) => body.ledger.includes(entryText(entry)));
  // Ids count up, so a conclusion holds the pins that have lower ones.
  return conclusion.id > pin.id;
}

/** The pinned notes that the context lacks, as the model is to read them. */
export function unsentNotes(conversation: Conversation): string[] {
  return [...conversation.pins.values()].flatMap(({ text }) =>
    text === undefined || isNoteSent(conversation, text) ? [] : pinnedNote(text),
  );
}

function isNoteSent({ context }: Conversation, text: string): boolean {
  const [note, quoted] = [pinnedNote(text).trim(), fenced(text)];
  return context.some((segment) => {
    if (segment.kind === 'conclusion' && segment.conclusion.squash.body.ledger.includes(quoted)) return true;
    return (segment.kind === 'turn' ? segment.turn : segment.conclusion).notes.some(({ body }) =>
      body.text.includes(note),
    );
  });
}
