// The user's words in a conclusion: whole where the limits allow, else an excerpt that names its turn.

import { PLAN_PROMPT } from '../../activity/claude-code/phrases';
import type { Estimator } from '../../models/estimate';
import { textBlock, type TextBlock } from '../../conversation/blocks';
import type { Squash } from '../../conversation/cuts';
import { plural, turnLabel } from '../../conversation/format';
import type { Range } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import type { Turn } from '../../conversation/turn';
import { wordsOf } from '../text/passages';
import { bothEnds, opening } from '../text/quoting';
import type { OldPrompts } from '../thinning/old-prompts';
import { repliesIn } from './replies';

export const WHOLE_PROMPT_LENGTH = 8_000;
export const EXCERPT_LENGTH = 2_000;
export const WHOLE_PLAN_LENGTH = 24_000;
/** After this many more turns, a plan in an old conclusion is taken to be carried out, and keeps only its opening. */
export const PLAN_TURNS = 500;
const OLD_EXCERPT_LENGTH = 120;
/** Excerpts of the oldest prompts may take this share of the room. */
const OLD_EXCERPT_SHARE = 0.2;
/** A kept prompt keeps its notes and images too, so they must be small. */
const KEPT_NOTE_TOKENS = 500;
const KEPT_PROMPT_TOKENS = 8_000;
/** No prompt of this few tokens passes the length limit, so its body need not be read. */
const SURELY_SHORT_TOKENS = 1_000;
const LABEL = /(^|\n)\[(end of )?(?:earlier )?(turns? \d[^\]\n]*\])$/;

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
    /** The range's last turn. */
    to: number;
    pinned: readonly string[];
    hasFirst: boolean;
    orphans: readonly Squash[];
    /** The prompts inside these ranges are thinned out. */
    old: readonly Range[];
    thinner: OldPrompts;
    room: number;
    estimator: Estimator;
  },
): CopiedPrompts {
  const { to, pinned, hasFirst, orphans, old, thinner, room, estimator } = options;
  const plan = turns.findLast((turn) => turn.kind === 'prompt' && PLAN_PROMPT.test(turn.event.title));
  const planInForce = plan && to - plan.n <= PLAN_TURNS ? plan : undefined;
  const copies: Copy[] = [];
  for (const turn of turns)
    for (const { words, label } of sayingsIn(turn, orphans, thinner)) {
      const isPinned = pinned.includes(words);
      const limit = turn === plan ? WHOLE_PLAN_LENGTH : WHOLE_PROMPT_LENGTH;
      const isWhole = isPinned || label !== undefined || words.length <= limit;
      copies.push({ turn, words, text: words + (label ?? `\n${turnLabel(turn.n)}`), isWhole, isPinned, tokens: 0 });
    }
  const unpinned = copies.slice(Number(hasFirst)).filter(({ isPinned }) => !isPinned);
  const aged = unpinned.filter(
    ({ turn }) => turn !== planInForce && old.some((each) => each.from <= turn.n && turn.n <= each.to),
  );
  const parts = new Map(thinner.thin(aged.map(({ words }) => words)).map((part, index) => [aged[index]!, part ?? '']));
  for (const copy of copies) {
    const part = parts.get(copy) ?? (copy.isWhole ? copy.words : bothEnds(copy.words, EXCERPT_LENGTH));
    if (part !== copy.words) {
      copy.text = part && excerpt(copy.turn, copy.words, part);
      copy.isWhole = false;
    }
    if (part) copy.tokens = estimator.text(copy.text);
  }
  let total = copies.reduce((sum, { tokens }) => sum + tokens, 0);
  const shorten = (copy: Copy, part: string): void => {
    const text = excerpt(copy.turn, copy.words, part);
    if (text.length >= copy.text.length) return;
    const tokens = estimator.text(text);
    total += tokens - copy.tokens;
    Object.assign(copy, { text, tokens, isWhole: false });
  };
  // Rules stand in the first prompt and in short ones, so pasted text gives way before they do.
  const movable = unpinned.filter(({ text }) => text);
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
  const gone = unpinned.filter(({ text }) => !text);
  if (gone.length > 0) {
    const turns = formatRange({ from: gone[0]!.turn.n, to: gone.at(-1)!.turn.n });
    gone[0]!.text = `[turns ${turns}: ${plural(gone.length, 'prompt')} left out; recall has the text]`;
  }
  return {
    blocks: copies.filter(({ text }) => text).map(({ text }) => textBlock(text)),
    cut: [...new Set(copies.filter(({ isWhole }) => !isWhole).map(({ turn }) => turn))],
  };
}

/** The user's words in a turn. Those with a label are never cut for their length. */
function sayingsIn(turn: Turn, orphans: readonly Squash[], thinner: OldPrompts): { words: string; label?: string }[] {
  if (turn.kind === 'reply')
    return repliesIn(turn).flatMap(({ words, label }) =>
      words ? { words, label: `\n${turnLabel(turn.n, `, ${label}`)}` } : [],
    );
  // In a transcript that we wrote, one turn holds all the copies of a conclusion, each already cut and labelled.
  const earlier = orphans.find(({ to }) => to === turn.n + 1)?.body.prompts;
  if (earlier?.length)
    return earlier.map((block) => {
      const words = withoutLabel(block);
      return { words, label: block.text.slice(words.length).replace(LABEL, '$1[$2earlier $3') };
    });
  const words = thinner.wordsOf(turn);
  return words.trim() ? [{ words }] : [];
}

function excerpt(turn: Turn, words: string, part: string): string {
  const remark = `: an excerpt of ${plural(words.length, 'character')}; recall the turn for all of it`;
  return `${part}\n${turnLabel(turn.n, remark)}`;
}

/** The words of a copied prompt. */
export function withoutLabel({ text }: TextBlock): string {
  return text.replace(LABEL, '');
}
