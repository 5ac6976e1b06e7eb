// From what the user has asked for to a plan: estimated at once, or exact in steps.

import { formatTokens } from '../../conversation/format';
import type { Steps } from '../../conversation/long-work';
import type { Choice } from '../../rewrite/rebase/choices';
import type { EditOf, Plan, Preview, Rebase } from '../../rewrite/rebase/rebase';
import { type ChosenRange, rowsIn, withRanges } from './chosen-ranges';
import type { RebaseSummaries } from './rebase-summaries';

/** How often a target is aimed lower, to make room for summaries that stand apart. */
const MOST_AIMS = 3;

export interface Intent {
  /** With none, what is concluded is squashed. */
  target?: number;
  /** `target` chooses around the ranges that have a written summary. `user` means these ranges and no others. */
  by: 'target' | 'user';
  ranges: readonly ChosenRange[];
}

export function estimated(rebase: Rebase, intent: Intent, summaries: RebaseSummaries): Plan {
  if (intent.by === 'user') return rebase.estimate(withRanges(rebase.rows, [], intent.ranges));
  const { choices, shortfall } = rebase.plan(intent.target);
  return { ...rebase.estimate(aroundWritten(rebase, choices, intent, summaries)), shortfall };
}

export function* exact(rebase: Rebase, intent: Intent, summaries: RebaseSummaries): Steps<Preview> {
  const { rows } = rebase;
  const editOf: EditOf = (range) => summaries.editOf(range);
  if (intent.by === 'user') return yield* rebase.preview(withRanges(rows, [], intent.ranges), editOf);

  const { target } = intent;
  for (let aim = target, round = 1; ; round++) {
    const free = yield* rebase.previewTarget(aim, editOf);
    const choices = aroundWritten(rebase, free.choices, intent, summaries);
    const isSame = JSON.stringify(choices) === JSON.stringify(free.choices);
    if (round === 1 && isSame) return free;
    const preview = yield* rebase.preview(choices, editOf);
    const excess = preview.tokensAfter - (target ?? Infinity);
    if (excess <= 0) return preview;
    if (round === 1 && free.shortfall) return { ...preview, shortfall: free.shortfall };
    if (round === MOST_AIMS)
      return { ...preview, shortfall: `${formatTokens(target!)} cannot be reached with the summaries as written.` };
    aim = free.tokensAfter - excess;
  }
}

/** A typed summary keeps its rows squashed. One by Claude only keeps them from being joined to others. */
function aroundWritten({ rows }: Rebase, choices: Choice[], { ranges }: Intent, summaries: RebaseSummaries): Choice[] {
  const held = ranges.filter((range) => {
    const [first, last] = rowsIn(rows, range);
    const isSquashed = choices.slice(first, last + 1).every(({ action }) => action === 'squash');
    return isSquashed || summaries.of(range)?.author === 'user';
  });
  return withRanges(rows, choices, held);
}
