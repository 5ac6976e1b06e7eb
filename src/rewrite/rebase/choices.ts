// What is chosen for each row of a rebase, and the cuts that this comes to.

import type { Range } from '../../conversation/parts';
import type { Row } from './rebase-rows';

export interface Choice {
  action: 'pick' | 'trim' | 'squash';
  /** A squash that shares one conclusion with the row before. It counts only while that row is squashed too. */
  joins?: boolean;
  /** A trim that ends at this turn, because the target has room for the rest of the row as it is. */
  through?: number;
}

/** The rows from `first` to `last` that become one conclusion, and the turns that it replaces. */
export interface Group extends Range {
  action: 'trim' | 'squash';
  first: number;
  last: number;
}

export const PICK: Choice = { action: 'pick' };

export function groupsOf(rows: readonly Row[], choices: readonly Choice[]): Group[] {
  const groups: Group[] = [];
  for (const [index, { cut }] of rows.entries()) {
    const { action, joins, through } = choices[index] ?? PICK;
    if (action === 'pick' || !cut) continue;
    const before = groups.at(-1);
    if (joins && action === 'squash' && before?.action === 'squash' && before.last === index - 1)
      Object.assign(before, { to: cut.to, last: index });
    else
      groups.push({ from: cut.from, to: (action === 'trim' && through) || cut.to, action, first: index, last: index });
  }
  return groups;
}
