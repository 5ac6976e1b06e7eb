// Bills requests by the API's caching rules. It shares no state with the cache model, whose beliefs may be wrong.

import { LIFETIMES } from '../cache/entries';
import type { Renewal } from '../cache/cache-figures';
import { type Context, indexFrom, ORIGIN, type Totals } from '../conversation/context';
import type { Lifetime, Marker, Usage } from '../conversation/parts';
import { SYSTEM_TOKENS } from './script';

const LOOKBACK_POSITIONS = 20;

export class SimulatedCache {
  private readonly entries = new Map<number, { index: number; lifetime: Lifetime; usedAt: number }>();

  constructor(private readonly renewal: Renewal) {}

  send(context: Context, markers: readonly Marker[], at: number): Usage {
    const totalsAt = (index: number): Totals => context[index] ?? ORIGIN;
    const sizeAt = (index: number | undefined): number =>
      index === undefined ? 0 : SYSTEM_TOKENS + totalsAt(index).end;
    const marks = markers.map((marker) => ({ ...marker, index: indexOf(marker, context) }));

    let hit: number | undefined;
    const live = [];
    for (const [key, entry] of this.entries) {
      if (at >= entry.usedAt + LIFETIMES[entry.lifetime]) this.entries.delete(key);
      else if (totalsAt(entry.index).key === key) live.push(entry);
    }
    for (const { index } of live) {
      const reaches = (mark: { index: number }): boolean =>
        mark.index >= index && totalsAt(mark.index).positions - totalsAt(index).positions < LOOKBACK_POSITIONS;
      if (index > (hit ?? -2) && marks.some(reaches)) hit = index;
    }
    for (const entry of live) {
      if (entry.index === hit || (this.renewal === 'stayWarm' && entry.index < (hit ?? -2))) entry.usedAt = at;
    }

    const written = marks.filter(({ index }) => index > (hit ?? -2));
    for (const { key, index, lifetime } of written) this.entries.set(key, { index, lifetime, usedAt: at });
    const hourEnd = sizeAt(written.findLast(({ lifetime }) => lifetime === '1h')?.index ?? hit);
    const cachedEnd = sizeAt(written.at(-1)?.index ?? hit);
    return {
      input: sizeAt(context.length - 1) - cachedEnd,
      cacheRead: sizeAt(hit),
      cacheWrite1h: hourEnd - sizeAt(hit),
      cacheWrite5m: cachedEnd - hourEnd,
      output: 0,
    };
  }
}

/** A kept prompt and its conclusion start at the same turn. */
function indexOf({ key, turn }: Marker, context: Context): number {
  if (key === ORIGIN.key) return -1;
  const index = indexFrom(context, turn);
  return context[index]?.key === key ? index : index + 1;
}
