// Which turns hold which words. A turn is one sorted array of hashes, so no text is kept and none is read to rank it.

import type { Conversation } from '../../conversation/conversation';
import type { Turn } from '../../conversation/turn';
import { passagesOf } from '../text/passages';

/** An entry is a key with a weight in these low bits. */
const WEIGHT_MASK = 7;
/** What the user and the agent said counts as this many sightings in output. */
const SPOKEN_WEIGHT = 3;
/** A part is also filed under its first letters, so that `expires` finds `expiry`. */
const STEM_LENGTH = 5;
const SEED = 0x811c9dc5 | 0;

const enum Shape {
  Gap,
  Lower,
  Upper,
  Underscore,
  /** In scripts written without spaces, each character is a word. */
  Ideograph,
}

function shapeOf(character: string): Shape {
  if (character === '_') return Shape.Underscore;
  if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(character)) return Shape.Ideograph;
  if (!/[\p{L}\p{N}\p{M}]/u.test(character)) return Shape.Gap;
  return character.toLowerCase() === character ? Shape.Lower : Shape.Upper;
}

/** Most text is ASCII, which is looked up. */
const ASCII_SHAPES = Uint8Array.from({ length: 128 }, (_, code) => shapeOf(String.fromCharCode(code)));

function shapeAt(text: string, index: number): Shape {
  if (index >= text.length) return Shape.Gap;
  const code = text.charCodeAt(index);
  return code < 128 ? ASCII_SHAPES[code]! : shapeOf(text[index]!);
}

function lowerCaseAt(text: string, index: number, shape: Shape): number {
  const code = text.charCodeAt(index);
  if (shape !== Shape.Upper) return code;
  return code < 128 ? code + 32 : text[index]!.toLowerCase().charCodeAt(0);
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
      const code = lowerCaseAt(text, index++, shape);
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

export class WordIndex {
  private readonly turns: IndexedTurn[] = [];
  private preparedThrough = 0;
  /** An open-addressed table that is used again for every turn. */
  private table = new Int32Array(1 << 12);

  constructor(private readonly conversation: Conversation) {}

  entriesOf(turn: Turn): Int32Array {
    const parts = turn.notes.length + (turn.kind === 'reply' ? turn.results.length : 0);
    if (this.turns[turn.n]?.parts !== parts) this.turns[turn.n] = { parts, entries: this.index(turn) };
    return this.turns[turn.n]!.entries;
  }

  /** True once every turn is indexed. A search does whatever is left, so this only moves the work to a better time. */
  catchUp(shouldPause: () => boolean): boolean {
    const { turns } = this.conversation;
    while (this.preparedThrough < turns.length) {
      this.entriesOf(turns[this.preparedThrough++]!);
      if (shouldPause()) break;
    }
    return this.preparedThrough === turns.length;
  }

  private index(turn: Turn): Int32Array {
    const passages = passagesOf(turn, true);
    // No character gives more than three keys, so the table never fills.
    const size = 2 ** Math.ceil(Math.log2(passages.reduce((sum, { text }) => sum + text.length * 3, 16)));
    const slots = size <= this.table.length ? this.table : new Int32Array(size);
    if (size <= 1 << 20) this.table = slots;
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
