import type { Store } from '../state/store';

/** `out` is a turn that is not sent: squashed, cleared or abandoned. */
export type RailState = 'cached' | 'unwritten' | 'expired' | 'out';

export const RAIL_LABELS: Record<RailState, string> = {
  cached: 'cached',
  unwritten: 'to be written to the cache',
  expired: 'cache expired',
  out: 'not in the context',
};

/** The cache state of the context up to this turn, as it would be after the selected or previewed squash. */
export function railState({ state, timeline, cacheIsWarm }: Store, turn: number): RailState {
  if (turn > (state.header.value?.cache.cachedThrough ?? -1)) return 'unwritten';
  if (!cacheIsWarm.value) return 'expired';
  return turn > (timeline.forecast.value?.renewals[0]?.cachedThrough ?? turn) ? 'unwritten' : 'cached';
}

/** The slot under which a line "after this turn" is drawn. A fold that the line would cut lies below it. */
export function slotAbove({ timeline: { outline } }: Store, turn: number): number {
  if (turn <= 0) return 0;
  const cover = outline.coverAt(turn);
  const owner = outline.ownerOf(cover && turn < cover.to ? cover.from : turn);
  const isCut = turn < (cover?.to ?? 0) || turn < outline.drawnThrough(owner);
  return isCut ? outline.ownerOf(owner - 1) : owner;
}
