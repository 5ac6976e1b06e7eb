// Which turns hold which words. A turn is one sorted array of hashes, so no text is kept and none is read to rank it.

import type { Conversation } from '../conversation/conversation';
import type { Turn } from '../conversation/turn';
import { passagesOf } from './passages';

/** An entry is a key with a weight in these low bits. */
const WEIGHT_MASK = 7;
/** What the user and the agent said counts as this many sightings in output. */
const SPOKEN_WEIGHT = 3;
/** A part is also filed under its first letters, so that `expires` finds `expiry`. */
const STEM_LENGTH = 5;
const SEED = 0x811c9dc5 | 0;

const enum Shape {
  Unknown,
  Gap,
  Lower,
  Upper,
  Underscore,
  /** In scripts written without spaces, each character is a word. */
  Ideograph,
}

const shapes = new Uint8Array(0x10000);
const folded = new Uint16Array(0x10000);

function learn(code: number): Shape {
  const character = String.fromCharCode(code);
  const lower = character.toLowerCase();
  folded[code] = lower.charCodeAt(0);
  if (character === '_') shapes[code] = Shape.Underscore;
  else if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(character)) shapes[code] = Shape.Ideograph;
  else if (/[\p{L}\p{N}\p{M}]/u.test(character)) shapes[code] = lower === character ? Shape.Lower : Shape.Upper;
  else shapes[code] = Shape.Gap;
  return shapes[code];
}

function shapeAt(text: string, index: number): Shape {
  if (index >= text.length) return Shape.Gap;
  const code = text.charCodeAt(index);
  return shapes[code] || learn(code);
}

function mix(hash: number, value: number): number {
  return Math.imul(hash ^ value, 0x01000193);
}

function keyOf(hash: number): number {
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) & ~WEIGHT_MASK;
}

/** `word` and `pair` keys are sure to be in any text that holds this one between word boundaries. */
export type KeyKind = 'word' | 'pair' | 'part' | 'stem';

/** Gives each word, its camelCase and snake_case parts, their stems, and each two words joined by punctuation. */
export function forEachKey(text: string, visit: (key: number, kind: KeyKind) => void): void {
  let previousWord = 0;
  let previousEnd = -2;
  for (let index = 0; index < text.length;) {
    let shape = shapeAt(text, index);
    if (shape === Shape.Gap) {
      index++;
      continue;
    }
    const start = index;
    let word = SEED;
    if (shape === Shape.Ideograph) word = mix(word, text.charCodeAt(index++));
    let part = SEED;
    let partLength = 0;
    while (shape !== Shape.Gap && shape !== Shape.Ideograph) {
      const code = folded[text.charCodeAt(index++)]!;
      const next = shapeAt(text, index);
      word = mix(word, code);
      if (shape !== Shape.Underscore) {
        part = mix(part, code);
        if (++partLength === STEM_LENGTH) visit(keyOf(~part), 'stem');
      }
      const endsPart =
        next !== Shape.Lower &&
        (next !== Shape.Upper || shape === Shape.Lower || shapeAt(text, index + 1) === Shape.Lower);
      if (endsPart && partLength > 0) {
        // A word of one part is filed as a part too; the salt tells `refresh` from the same letters in `refreshToken`.
        visit(keyOf(part), 'part');
        part = SEED;
        partLength = 0;
      }
      shape = next;
    }
    visit(keyOf(mix(word, 1)), 'word');
    const isJoined = start === previousEnd || (start === previousEnd + 1 && text.charCodeAt(previousEnd) > 32);
    if (isJoined) visit(keyOf(mix(Math.imul(previousWord, 31), word)), 'pair');
    previousWord = word;
    previousEnd = index;
  }
}

interface IndexedTurn {
  /** How many results and notes it had, since a turn can still gain some. */
  parts: number;
  entries: Int32Array;
}

const indexes = new WeakMap<Turn, IndexedTurn>();
const preparedThrough = new WeakMap<Conversation, number>();

/** An open-addressed table that is used again for every turn. */
let table = new Int32Array(1 << 12);

export function entriesOf(turn: Turn): Int32Array {
  const parts = turn.notes.length + (turn.kind === 'reply' ? turn.results.length : 0);
  let indexed = indexes.get(turn);
  if (indexed?.parts !== parts) indexes.set(turn, (indexed = { parts, entries: indexTurn(turn) }));
  return indexed.entries;
}

function indexTurn(turn: Turn): Int32Array {
  const passages = passagesOf(turn, true);
  // No character gives more than three keys, so the table never fills.
  const size = 2 ** Math.ceil(Math.log2(passages.reduce((sum, { text }) => sum + text.length * 3, 16)));
  const slots = size <= table.length ? table : new Int32Array(size);
  if (size <= 1 << 20) table = slots;
  const used: number[] = [];
  let weight = 1;
  const add = (key: number): void => {
    let slot = (key >>> 3) & (size - 1);
    while (slots[slot] !== 0 && (slots[slot]! & ~WEIGHT_MASK) !== key) slot = (slot + 1) & (size - 1);
    if (slots[slot] === 0) used.push(slot);
    slots[slot] = key | Math.min(WEIGHT_MASK, (slots[slot]! & WEIGHT_MASK) + weight);
  };
  for (const { source, text } of passages) {
    weight = source === 'prompt' || source === 'prose' ? SPOKEN_WEIGHT : 1;
    forEachKey(text, add);
  }
  const entries = new Int32Array(used.length);
  used.forEach((slot, index) => {
    entries[index] = slots[slot]!;
    slots[slot] = 0;
  });
  return entries.sort();
}

/** How often the turn has this key, up to 7; 0 if it does not. */
export function weightIn(entries: Int32Array, key: number): number {
  // Hashes are spread evenly, so a key's size tells nearly where it stands. This touches far less memory than halving.
  const { length } = entries;
  if (length === 0) return 0;
  let index = Math.floor((key / 2 ** 32 + 0.5) * length);
  index = Math.min(Math.max(index + Math.round(((key - entries[index]!) / 2 ** 32) * length), 0), length);
  while (index > 0 && entries[index - 1]! >= key) index--;
  while (index < length && entries[index]! < key) index++;
  return index < length && (entries[index]! & ~WEIGHT_MASK) === key ? entries[index]! & WEIGHT_MASK : 0;
}

/**
 * Indexes turns until `shouldPause` says so, and returns true once all are done. A search does whatever is left,
 * so this only moves the work to a better time.
 */
export function prepareRecall(conversation: Conversation, shouldPause: () => boolean): boolean {
  const { turns } = conversation;
  let done = preparedThrough.get(conversation) ?? 0;
  while (done < turns.length) {
    entriesOf(turns[done++]!);
    if (shouldPause()) break;
  }
  preparedThrough.set(conversation, done);
  return done === turns.length;
}
