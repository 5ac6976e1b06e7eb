// Which conclusions a merge thins out. They are taken as they read, and their turns are not read again.

import type { Conversation } from '../../conversation/conversation';
import type { Squash } from '../../conversation/cuts';
import { type Conclusion, covers, squashesOf } from '../../conversation/history';
import type { Range } from '../../conversation/parts';

/** Nothing is thinned until the conclusions stand for this many tokens of turns, or take this many themselves. */
const THINNED_ABOVE = { turnTokens: 250_000, ownTokens: 20_000 };
/** A conclusion within this many tokens of the range's end is made again from its turns. */
const RECENT_TOKENS = 80_000;

/** In turn order. `tokensOf` gives the size of a range's original turns. */
export function oldConclusions(conversation: Conversation, range: Range, tokensOf: (range: Range) => number): Squash[] {
  // A client's compaction has no ledger to take over, and a trim is no summary.
  const covered = coveredBy(conversation, range)
    .map(({ squash }) => squash)
    .filter(({ author, trim }) => author !== 'client' && !trim);
  const sum = (size: (squash: Squash) => number): number => covered.reduce((total, each) => total + size(each), 0);
  const ownTokens = sum(({ tokens, carried = [] }) => carried.reduce((rest, file) => rest - file.tokens, tokens));
  const isHeavy = ownTokens > THINNED_ABOVE.ownTokens;
  if (!isHeavy && !covered.some(({ thinned }) => thinned) && sum(tokensOf) <= THINNED_ABOVE.turnTokens) return [];
  const old = covered.filter(({ from, thinned }) => thinned || tokensOf({ from, to: range.to }) > RECENT_TOKENS);
  // Heavy conclusions of few turns come from a copy that lacks their turns, or are mostly prompts.
  return (old.length === 0 && isHeavy ? covered : old).filter(({ body }) => body.entries);
}

/** The first of the range's recent turns. */
export function recentStart(conversation: Conversation, { from, to }: Range): number {
  let first = to;
  let tokens = conversation.turn(first)!.tokens;
  while (first > from && tokens < RECENT_TOKENS) tokens += conversation.turn(--first)!.tokens;
  return first;
}

/** The parts of the range around these conclusions: one before each, and one at the end. Some are empty. */
export function stretchesAround(range: Range, old: readonly Range[]): Range[] {
  return [...old.map(({ from }) => from - 1), range.to].map((to, index) => ({
    from: index === 0 ? range.from : old[index - 1]!.to + 1,
    to,
  }));
}

/** A conclusion that is being edited is made again from those that it merged, so that only its summary changes. */
function coveredBy({ conclusions, history }: Conversation, range: Range): Conclusion[] {
  let covered = conclusions.filter((each) => covers(range, each));
  const isOwn = (): boolean => covered.length === 1 && covers(covered[0]!, range);
  for (let step = history.undo; step && isOwn() && covered[0]!.squash.thinned; step = step.next)
    if (squashesOf(step.cause).includes(covered[0]!.squash))
      covered = step.layout.conclusions.filter((each) => covers(range, each));
  return isOwn() ? [] : covered;
}
