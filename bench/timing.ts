// Judges the timing of cuts by labels that were made with hindsight. Nothing here asks the advisor.

import { includesCheck } from '../src/activity/check-scope';
import type { Conversation } from '../src/conversation/conversation';
import type { Range } from '../src/conversation/parts';
import { effectsOf } from '../src/strategy/work/effects';

interface Piece extends Range {
  kind: 'change' | 'bug' | 'review' | 'discussion' | 'exploration' | 'other';
  /** It never ended. */
  unfinished?: boolean;
}

export interface Labels {
  turns: number;
  pieces: Piece[];
}

/** Made when the conversation had `at` turns. */
export interface Cut extends Range {
  at: number;
}

const EARLY_TURNS = 3;

/** It takes three turns or more of a change, bug hunt, review or discussion that has not ended. */
export function isEarly({ from, to, at }: Cut, pieces: readonly Piece[]): boolean {
  return pieces.some((piece) => {
    const isOpen = (piece.to > at || piece.unfinished) && piece.kind !== 'exploration' && piece.kind !== 'other';
    return isOpen && Math.min(to, piece.to) - Math.max(from, piece.from) + 1 >= EARLY_TURNS;
  });
}

/** In the piece under way, a test or build has failed since the first edit, and neither it nor a wider one has passed since. */
export function isOverBrokenCheck({ at }: Cut, pieces: readonly Piece[], conversation: Conversation): boolean {
  const { from = at } = pieces.find(({ to }) => to >= at) ?? {};
  const effects = conversation
    .turnsIn({ from, to: at })
    .flatMap((turn) => (turn.kind === 'reply' ? effectsOf(turn) : []));
  const firstEdit = effects.findIndex(({ edits }) => edits);
  const checks = firstEdit < 0 ? [] : effects.slice(firstEdit).flatMap((each) => each.checks);
  const passesAfter = (index: number, key: string): boolean =>
    checks.slice(index).some((later) => later.passed && includesCheck(later.key, key));
  return checks.some(({ key, kind }, index) => kind !== 'lint' && !passesAfter(index, key));
}

/** The tokens of all parts but the last, and how many of them a cut has taken by the end of the part after theirs. */
export function coverage(
  parts: readonly Range[],
  cuts: readonly Cut[],
  conversation: Conversation,
): { part: number; whole: number } {
  const tokens = { part: 0, whole: 0 };
  for (const [index, next] of parts.slice(1).entries()) {
    for (const turn of conversation.turnsIn(parts[index]!)) {
      tokens.whole += turn.tokens;
      if (cuts.some(({ from, to, at }) => at <= next.to && from <= turn.n && turn.n <= to)) tokens.part += turn.tokens;
    }
  }
  return tokens;
}
