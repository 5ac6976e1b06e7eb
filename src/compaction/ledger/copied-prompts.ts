// The user's words in a conclusion: whole where the limits allow, else an excerpt that names its turn.

import { PLAN_PROMPT } from '../../activity/claude-code/phrases';
import type { Estimator } from '../../models/estimate';
import { textBlock, type TextBlock } from '../../conversation/blocks';
import type { Squash } from '../../conversation/cuts';
import { plural } from '../../conversation/format';
import { formatRange } from '../../conversation/range';
import type { Turn } from '../../conversation/turn';
import { wordsOf } from '../text/passages';
import { bothEnds, opening } from '../text/quoting';
import { repliesIn } from './replies';

export const WHOLE_PROMPT_LENGTH = 8_000;
export const EXCERPT_LENGTH = 2_000;
export const WHOLE_PLAN_LENGTH = 24_000;
const OLD_EXCERPT_LENGTH = 120;
/** Excerpts of the oldest prompts may take this share of the room. */
const OLD_EXCERPT_SHARE = 0.2;
/** A kept prompt keeps its notes and images too, so they must be small. */
const KEPT_NOTE_TOKENS = 500;
const KEPT_PROMPT_TOKENS = 8_000;
/** No prompt of this few tokens passes the length limit, so its body need not be read. */
const SURELY_SHORT_TOKENS = 1_000;
const LABEL = /(^|\n)\[(?:earlier )?(turns? \d[^\]\n]*\])$/;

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
  isPinned: boolean;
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

/** `pinned` holds the words of the prompts that stay whole. With `hasFirst`, the first prompt is among these turns. */
export function copyPrompts(
  turns: readonly Turn[],
  options: {
    pinned: readonly string[];
    hasFirst: boolean;
    orphans: readonly Squash[];
    room: number;
    estimator: Estimator;
  },
): CopiedPrompts {
  const { pinned, hasFirst, orphans, room, estimator } = options;
  const plan = turns.findLast((turn) => turn.kind === 'prompt' && PLAN_PROMPT.test(turn.event.title));
  const copies = turns.flatMap((turn) => {
    const copyOf = (words: string, text: string, isWhole = true): Copy => {
      return { turn, words, text, isWhole, isPinned: pinned.includes(words), tokens: estimator.text(text) };
    };
    if (turn.kind === 'reply')
      return repliesIn(turn).flatMap(({ words, label }) =>
        words ? copyOf(words, `${words}\n[turn ${turn.n}, ${label}]`) : [],
      );
    // In a transcript that we wrote, one turn holds all the copies of a conclusion, each already cut and labelled.
    const earlier = orphans.find(({ to }) => to === turn.n + 1)?.body.prompts;
    if (earlier?.length)
      return earlier.map(({ text }) => copyOf(text.replace(LABEL, ''), text.replace(LABEL, '$1[earlier $2')));
    const words = wordsOf(turn);
    if (!words.trim()) return [];
    const isWhole = words.length <= (turn === plan ? WHOLE_PLAN_LENGTH : WHOLE_PROMPT_LENGTH) || pinned.includes(words);
    return copyOf(
      words,
      isWhole ? `${words}\n[turn ${turn.n}]` : excerpt(turn, words, bothEnds(words, EXCERPT_LENGTH)),
      isWhole,
    );
  });
  let total = copies.reduce((sum, { tokens }) => sum + tokens, 0);
  const shorten = (copy: Copy, part: string): void => {
    const text = excerpt(copy.turn, copy.words, part);
    if (text.length >= copy.text.length) return;
    const tokens = estimator.text(text);
    total += tokens - copy.tokens;
    Object.assign(copy, { text, tokens, isWhole: false });
  };
  // Rules stand in the first prompt and in short ones, so pasted text gives way before they do.
  const movable = copies.slice(Number(hasFirst)).filter(({ isPinned }) => !isPinned);
  for (const copy of movable)
    if (total > room && copy.words.length > EXCERPT_LENGTH) shorten(copy, bothEnds(copy.words, EXCERPT_LENGTH / 4));

  let excerptTokens = 0;
  let dropped = 0;
  for (const [index, copy] of movable.entries()) {
    if (total <= room) break;
    shorten(copy, opening(copy.words, OLD_EXCERPT_LENGTH));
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
