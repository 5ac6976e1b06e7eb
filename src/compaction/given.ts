// Instructions that the host gives in notes. They are never summarized: a conclusion takes them along whole.

import type { Conversation } from '../conversation/conversation';
import type { Squash } from '../conversation/cuts';
import type { NoteEvent } from '../conversation/events';
import type { Gives } from '../conversation/parts';
import { NotableTurns } from './notable-turns';

/** Of the window. Past it the oldest instructions lapse, or a squash could free nothing. */
const STANDING_SHARE = 0.1;

type GivingNote = NoteEvent & { gives: Gives };

interface Given extends Gives {
  text: string;
}

/** By key, the newest of each that the model is sent now. */
export function givenInContext({ context }: Conversation): Map<string, Given> {
  const given = context.flatMap((segment) => {
    if (segment.kind === 'turn') return givenBy(segment.turn.notes);
    const { squash, notes } = segment.conclusion;
    const taken = (squash.gives ?? []).map((gives, index) => ({ ...gives, text: squash.body.given![index]! }));
    return [...taken, ...givenBy(notes)];
  });
  return new Map(given.map((each) => [each.key, each]));
}

/** Those that still hold, and that the model no longer sees, as after a redo or when their prompt was taken back. */
export function lostInstructions(conversation: Conversation, window: number): GivingNote[] {
  const inContext = givenInContext(conversation);
  return standing(conversation, window).filter(({ gives }) => inContext.get(gives.key)?.hash !== gives.hash);
}

/** By key, what the next request will hold. */
export function givenNext(conversation: Conversation, window: number): Map<string, Given> {
  const lost = givenBy(lostInstructions(conversation, window));
  return new Map([...givenInContext(conversation), ...lost.map((each) => [each.key, each] as const)]);
}

/** The conclusion with the instructions that its range would take out of the context. */
export function withInstructions<Made extends Omit<Squash, 'id'>>(
  conversation: Conversation,
  squash: Made,
  window: number,
): Made {
  const from = squash.from + Number(squash.keepsPrompt);
  const notes = standing(conversation, window).filter(({ turn }) => from <= turn && turn <= squash.to);
  if (notes.length === 0) return squash;
  return {
    ...squash,
    tokens: notes.reduce((sum, { tokens }) => sum + tokens, squash.tokens),
    gives: notes.map(({ gives }) => gives),
    body: { ...squash.body, given: notes.map(({ body }) => body.text) },
  };
}

/** The newest of each key since the last clear, as far as there is room, in the order that they were given. */
function standing(conversation: Conversation, window: number): GivingNote[] {
  const turns = conversation.reader(NotableTurns).in('gives', { from: conversation.clearedThrough + 1, to: Infinity });
  const keys = new Set<string>();
  let room = window * STANDING_SHARE;
  return turns
    .flatMap(({ notes }) => notes.filter(isGiving))
    .toReversed()
    .filter(({ gives }) => !keys.has(gives.key) && keys.add(gives.key))
    .filter(({ tokens }) => tokens <= room && (room -= tokens) >= 0)
    .toReversed();
}

function givenBy(notes: NoteEvent[]): Given[] {
  return notes.filter(isGiving).map(({ gives, body }) => ({ ...gives, text: body.text }));
}

function isGiving(note: NoteEvent): note is GivingNote {
  return note.gives !== undefined;
}
