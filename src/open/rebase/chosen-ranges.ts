// Choices as ranges of turns. Rows change as turns arrive, and ranges do not.

import { covers } from '../../conversation/history';
import type { Range } from '../../conversation/parts';
import { type Choice, type Group, PICK } from '../../rewrite/rebase/choices';
import type { Row, TitledRange } from '../../rewrite/rebase/rebase-rows';

export type ChosenRange = Pick<Group, 'from' | 'to' | 'action'>;

export function canTake(row: Row, action: Choice['action']): boolean {
  return action === 'pick' || (action === 'trim' ? row.trimmed : row.squashed) !== undefined;
}

/** Lays the ranges over `choices`. A range that no longer fits the rows changes nothing. */
export function withRanges(rows: readonly Row[], choices: readonly Choice[], ranges: readonly ChosenRange[]): Choice[] {
  const result = rows.map((_, index) => choices[index] ?? PICK);
  for (const { action, ...range } of ranges) {
    const [first, last] = rowsIn(rows, range);
    if (first < 0 || rows[first]!.from !== range.from || (first === last && rows[first]!.already === action)) continue;
    const endsEarly = range.to < rows[last]!.cut!.to;
    if (endsEarly && action === 'squash') continue;
    for (let index = first; index <= last; index++)
      result[index] = action === 'squash' && index > first ? { action, joins: true } : { action };
    if (endsEarly) result[last] = { action, through: range.to };
    if (result[last + 1]?.joins) result[last + 1] = { action: 'squash' };
  }
  return result;
}

/** The first and the last row whose cut starts in the range, or -1. */
export function rowsIn(rows: readonly Row[], { from, to }: Range): [first: number, last: number] {
  const startsInside = ({ cut }: Row): boolean => cut !== undefined && from <= cut.from && cut.from <= to;
  return [rows.findIndex(startsInside), rows.findLastIndex(startsInside)];
}

/** Divides episodes at the ends of the ranges, so that a summary still fits its turns when their episode has grown. */
export function dividedAt(episodes: readonly TitledRange[], ranges: readonly Range[]): TitledRange[] {
  const edges = [...new Set(ranges.flatMap(({ from, to }) => [from, to + 1]))].toSorted((a, b) => a - b);
  return episodes.flatMap((episode) => {
    const starts = [episode.from, ...edges.filter((n) => covers(episode, { from: n - 1, to: n }))];
    return starts.map((from, index) => ({ ...episode, from, to: (starts[index + 1] ?? episode.to + 1) - 1 }));
  });
}
