// The user's words in a conclusion: whole where the limits allow, else an excerpt that names its turn.

import type { Estimator } from '../../models/estimate';
import { textBlock, type TextBlock } from '../../conversation/blocks';
import type { Squash } from '../../conversation/cuts';
import { plural } from '../../conversation/format';
import { formatRange } from '../../conversation/range';
import type { Turn } from '../../conversation/turn';
import { wordsOf } from '../text/passages';
import { opening } from '../text/quoting';

export const WHOLE_PROMPT_LENGTH = 8_000;
export const EXCERPT_LENGTH = 2_000;
const OLD_EXCERPT_LENGTH = 120;
/** Excerpts of the oldest prompts may take this share of the room. */
const OLD_EXCERPT_SHARE = 0.2;
/** A kept prompt keeps its notes and images too, so they must be small. */
const KEPT_NOTE_TOKENS = 500;
const KEPT_PROMPT_TOKENS = 8_000;
/** No prompt of this few tokens passes the length limit, so its body need not be read. */
const SURELY_SHORT_TOKENS = 1_000;

export interface CopiedPrompts {
  blocks: TextBlock[];
  /** The prompts that are not there whole. */
  cut: Turn[];
}

interface Copy {
  turn: Turn;
  words: string;
  text: string;
  isWhole: boolean;
  tokens: number;
}

/** Whether a range that starts at this turn leaves it in the context byte for byte. */
export function keepsPrompt(first: Turn | undefined): boolean {
  if (first?.kind !== 'prompt' || first.abandoned) return false;
  const { tokens } = first.event;
  if (tokens > KEPT_PROMPT_TOKENS || first.notes.reduce((sum, note) => sum + note.tokens, 0) > KEPT_NOTE_TOKENS)
    return false;
  return tokens <= SURELY_SHORT_TOKENS || wordsOf(first).length <= WHOLE_PROMPT_LENGTH;
}

export function copyPrompts(
  prompts: readonly Turn[],
  options: { whole: ReadonlySet<number>; orphans: readonly Squash[]; room: number; estimator: Estimator },
): CopiedPrompts {
  const { whole, orphans, room, estimator } = options;
  const copies = prompts.flatMap((turn) => {
    const copyOf = (words: string, text: string, isWhole: boolean): Copy => {
      return { turn, words, text, isWhole, tokens: estimator.text(text) };
    };
    // In a transcript that we wrote, one turn holds all the copies of a conclusion, each already cut and labelled.
    const earlier = orphans.find(({ to }) => to === turn.n + 1)?.body.prompts;
    if (earlier?.length) return earlier.map(({ text }) => copyOf(text, text, true));
    const words = wordsOf(turn);
    if (!words.trim()) return [];
    const isWhole = words.length <= WHOLE_PROMPT_LENGTH || whole.has(turn.n);
    return copyOf(words, isWhole ? `${words}\n[turn ${turn.n}]` : excerpt(turn, words, bothEnds(words)), isWhole);
  });
  let total = copies.reduce((sum, { tokens }) => sum + tokens, 0);
  const movable = copies.filter(({ turn }) => !whole.has(turn.n));

  let excerptTokens = 0;
  let dropped = 0;
  for (const [index, copy] of movable.entries()) {
    if (total <= room) break;
    const text = excerpt(copy.turn, copy.words, opening(copy.words, OLD_EXCERPT_LENGTH));
    if (text.length < copy.text.length) {
      const tokens = estimator.text(text);
      total += tokens - copy.tokens;
      Object.assign(copy, { text, tokens, isWhole: false });
    }
    excerptTokens += copy.tokens;
    // Thousands of excerpts would fill the window by themselves, so the very oldest leave only their turn numbers.
    while (excerptTokens > room * OLD_EXCERPT_SHARE && total > room && dropped < index) {
      const oldest = movable[dropped++]!;
      excerptTokens -= oldest.tokens;
      total -= oldest.tokens;
      Object.assign(oldest, { text: '', isWhole: false });
    }
  }
  if (dropped > 0) {
    const turns = formatRange({ from: movable[0]!.turn.n, to: movable[dropped - 1]!.turn.n });
    movable[0]!.text = `[turns ${turns}: ${plural(dropped, 'prompt')} left out; recall has the text]`;
  }
  return {
    blocks: copies.filter(({ text }) => text).map(({ text }) => textBlock(text)),
    cut: [...new Set(copies.filter(({ isWhole }) => !isWhole).map(({ turn }) => turn))],
  };
}

function excerpt(turn: Turn, words: string, part: string): string {
  return `${part}\n[turn ${turn.n}: an excerpt of ${plural(words.length, 'character')}; recall the turn for all of it]`;
}

/** A long prompt is mostly pasted text, with the request before or after it. */
function bothEnds(words: string): string {
  const end = words.slice(-EXCERPT_LENGTH / 4);
  return `${opening(words, (EXCERPT_LENGTH * 3) / 4)}\n[…]\n${end.replace(/^\S{0,80}\s/, '')}`;
}
