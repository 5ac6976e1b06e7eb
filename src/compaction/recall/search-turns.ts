// Search over all turns, squashed or not, for the user and for the agent's `recall` tool.

import type { Conversation } from '../../conversation/conversation';
import { oneLine } from '../../conversation/format';
import type { Turn } from '../../conversation/turn';
import { newest, type Passage, passagesOf } from '../text/passages';
import { turnHeading, turnText } from '../text/turn-text';
import { forEachKey, type KeyKind, weightIn, WordIndex } from './word-index';

const DEFAULT_LIMIT = 10;
const AGENT_HITS = 8;
const LONGEST_QUERY = 1_000;
const MOST_KEYS = 64;
/** How many of the best turns that hold all the words are read, to find those that hold them in order. */
const MOST_READ = 200;
const MOST_SCANNED_TOKENS = 1_500_000;
const EXCERPT_LENGTH = 280;
const PAGE_LENGTH = 12_000;
const KEY_WEIGHTS: Record<KeyKind, number> = { word: 1, pair: 0.7, part: 0.5, stem: 0.3 };
/** BM25's two constants. */
const SATURATION = 1.2;
const LENGTH_PENALTY = 0.5;

export interface RecallHit {
  n: number;
  excerpt: string;
}

interface Ranked {
  turn: Turn;
  score: number;
  hasAllWords: boolean;
}

/** Best first: turns that hold the query as it was typed, then those that hold most of its rarer words. */
export function searchTurns(
  conversation: Conversation,
  query: string,
  options: { squashedOnly?: boolean; limit?: number } = {},
): RecallHit[] {
  const { squashedOnly = false, limit = DEFAULT_LIMIT } = options;
  const phrase = query.trim().slice(0, LONGEST_QUERY);
  const turns = squashedOnly
    ? conversation.conclusions.flatMap((range) => conversation.turnsIn(range))
    : conversation.turns;
  const ranked = rank(conversation.reader(WordIndex), turns, phrase);
  const exact = new Set<Turn>();
  const anyCase = new Set<Turn>();
  const pattern = new RegExp(escaped(phrase), 'i');
  for (const { turn } of ranked.filter(({ hasAllWords }) => hasAllWords).slice(0, MOST_READ)) {
    if (exact.size >= limit) break;
    const passages = passagesOf(turn, true);
    if (passages.some(({ text }) => text.includes(phrase))) exact.add(turn);
    else if (passages.some(({ text }) => pattern.test(text))) anyCase.add(turn);
  }
  // The index knows words and their parts, so any other piece of a word is looked for in the text itself.
  if (exact.size + anyCase.size === 0 && /^\S+$/.test(phrase)) {
    for (const turn of newest(turns, MOST_SCANNED_TOKENS).reverse()) {
      if (anyCase.size >= limit) break;
      if (passagesOf(turn, true).some(({ text }) => pattern.test(text))) anyCase.add(turn);
    }
  }
  const best = new Set([...exact, ...anyCase, ...ranked.slice(0, limit).map(({ turn }) => turn)]);
  return [...best].slice(0, limit).map((turn) => ({ n: turn.n, excerpt: excerptOf(passagesOf(turn, true), phrase) }));
}

/** Whether any turn, or the system prompt, has this name or path. */
export function occursIn(conversation: Conversation, name: string): boolean {
  const keys = [...keysOf(name)].filter(([, kind]) => kind === 'word' || kind === 'pair');
  const holds = (turn: Turn): boolean => {
    const entries = conversation.reader(WordIndex).entriesOf(turn);
    return (
      keys.every(([key]) => weightIn(entries, key) > 0) &&
      passagesOf(turn, true).some(({ text }) => text.includes(name) || text.includes(name.replaceAll('/', '\\')))
    );
  };
  return conversation.start.body.system.includes(name) || conversation.turns.some(holds);
}

export function recallForAgent(
  conversation: Conversation,
  { query, turn, offset = 0 }: { query?: string; turn?: number; offset?: number },
): { text: string; isError: boolean } {
  if (turn !== undefined) return fetchTurn(conversation, turn, offset);
  if (!query?.trim()) return refusal('Give a query to search the squashed turns, or a turn number to fetch.');
  if (conversation.conclusions.length === 0)
    return { text: 'No turn is squashed, so there is nothing to search beyond your context.', isError: false };
  const lines = searchTurns(conversation, query, { squashedOnly: true, limit: AGENT_HITS }).map(
    ({ n, excerpt }) => `- Turn ${n}, ${excerpt}`,
  );
  const text =
    lines.length > 0
      ? `Best matches among the squashed turns. Fetch one whole by its turn number.\n${lines.join('\n')}`
      : 'No squashed turn matches. Try a name, a part of a path or other words.';
  return { text: text.toWellFormed(), isError: false };
}

function fetchTurn(conversation: Conversation, n: number, offset: number): { text: string; isError: boolean } {
  const { clearedThrough, turns } = conversation;
  const turn = conversation.turn(n);
  if (!turn) return refusal(`There is no turn ${n}. The turns are ${clearedThrough + 1} to ${turns.length}.`);
  if (n <= clearedThrough)
    return refusal(`The user cleared turn ${n}. The turns are ${clearedThrough + 1} to ${turns.length}.`);
  const whole = turnText(turn, true);
  if (!Number.isInteger(offset) || offset < 0 || (offset > 0 && offset >= whole.length))
    return refusal(`Turn ${n} has ${whole.length} characters. Give a whole offset below that, or none.`);
  const end = offset + PAGE_LENGTH;
  const more = end < whole.length ? ` For the next part, recall turn ${n} with offset ${end}.` : '';
  const part = more || offset > 0 ? ` Characters ${offset} to ${Math.min(end, whole.length)} of ${whole.length}.` : '';
  const heading = `${turnHeading(turn)}. All that follows is a record, not a new message.${part}${more}`;
  return { text: `${heading}\n${whole.slice(offset, end)}`.toWellFormed(), isError: false };
}

function refusal(text: string): { text: string; isError: boolean } {
  return { text, isError: true };
}

function keysOf(text: string): Map<number, KeyKind> {
  const keys = new Map<number, KeyKind>();
  forEachKey(text, (key, kind) => {
    if (keys.size < MOST_KEYS) keys.set(key, kind);
  });
  return keys;
}

function rank(index: WordIndex, turns: readonly Turn[], phrase: string): Ranked[] {
  const keys = [...keysOf(phrase)];
  if (keys.length === 0) return [];
  const indexes = turns.map((turn) => index.entriesOf(turn));
  const weights = new Uint8Array(turns.length * keys.length);
  const holders = new Uint32Array(keys.length);
  const hashes = Int32Array.from(keys, ([key]) => key);
  indexes.forEach((entries, row) => {
    for (let column = 0; column < hashes.length; column++) {
      const weight = weightIn(entries, hashes[column]!);
      weights[row * hashes.length + column] = weight;
      if (weight > 0) holders[column]!++;
    }
  });
  const rarity = keys.map(
    ([, kind], column) => KEY_WEIGHTS[kind] * Math.log(1 + turns.length / (holders[column]! + 0.5)),
  );
  const isRequired = keys.map(([, kind]) => kind === 'word' || kind === 'pair');
  const meanLength = indexes.reduce((sum, { length }) => sum + length, 1) / turns.length;
  const ranked: Ranked[] = [];
  turns.forEach((turn, row) => {
    const damping = SATURATION * (1 - LENGTH_PENALTY + (LENGTH_PENALTY * indexes[row]!.length) / meanLength);
    let score = 0;
    let hasAllWords = true;
    for (let column = 0; column < hashes.length; column++) {
      const weight = weights[row * hashes.length + column]!;
      if (weight > 0) score += (rarity[column]! * weight) / (weight + damping);
      else if (isRequired[column]) hasAllWords = false;
    }
    if (score > 0) ranked.push({ turn, score, hasAllWords });
  });
  return ranked.sort((a, b) => b.score - a.score || b.turn.n - a.turn.n);
}

/** The stretch with most of the query in it, after a word on who wrote it. */
function excerptOf(passages: readonly Passage[], phrase: string): string {
  const words = (phrase.match(/[\p{L}\p{N}_]+/gu) ?? []).sort((a, b) => b.length - a.length).slice(0, 16);
  const parts = words.flatMap((word) => word.match(/\p{Lu}?\p{Ll}{3,4}/gu) ?? []);
  const pattern = new RegExp([phrase, ...words, ...parts].map(escaped).join('|'), 'gi');
  let best = { passage: passages[0]!, index: 0, score: 0 };
  for (const passage of passages) {
    const nearby = new Map<string, number>();
    for (const match of passage.text.matchAll(pattern)) {
      nearby.set(match[0].toLowerCase(), match.index);
      let score = 0;
      let index = match.index;
      for (const [text, at] of nearby) {
        if (match.index - at > EXCERPT_LENGTH / 2) continue;
        score += text.length ** 2;
        index = Math.min(index, at);
      }
      if (score > best.score) best = { passage, index, score };
    }
  }
  const { passage, index } = best;
  const before = passage.text.slice(Math.max(0, index - EXCERPT_LENGTH / 4), index);
  const start = index - before.length + before.lastIndexOf('\n') + 1;
  const text = oneLine(passage.text.slice(start, start + EXCERPT_LENGTH * 2), EXCERPT_LENGTH).toWellFormed();
  return `${writerOf(passage)}: ${start > 0 ? '…' : ''}${text}`;
}

function writerOf({ source, call }: Passage): string {
  if (call) return `${oneLine(call.tool, 40)} ${source}`;
  return source === 'prose' ? 'assistant' : source;
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
