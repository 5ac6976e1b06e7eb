// Whether to keep the cache warm through a pause. It decides from the past alone.

import type { CacheModel } from '../cache/cache-model';
import { holdsMostOf } from '../cache/entries';
import { placeMarkers } from '../cache/markers';
import { isWorthWarming, LEAD_TIME } from '../cache/pause-odds';
import type { Context } from '../conversation/context';
import type { Marker } from '../conversation/parts';

const MOST_DOLLARS_A_PAUSE = 1;
/** With less time left, a request might arrive after the entry's death and pay to write it again. */
const LAST_MOMENT = 10_000;

export type UpkeepStep =
  | { action: 'warm'; at: number; context: Context; markers: Marker[] }
  /** `at` is the last moment at which the cache is still warm. */
  | { action: 'letDie'; at: number };

/** The next step in a pause, or undefined when the cache is cold. Ask again when its time comes: timers can be late. */
export function planUpkeep(cache: CacheModel, now: number, likelyCut?: number): UpkeepStep | undefined {
  const { conversation, catalog } = cache;
  const { pause } = cache.evidence;
  let entry = cache.mainEntry(now + LAST_MOMENT);
  while (entry && entry.index >= 0 && cache.expiryOf(entry) > now + LAST_MOMENT) {
    const { tokens, lifetime, index } = entry;
    const expiry = cache.expiryOf(entry);
    const at = Math.max(now, expiry - LEAD_TIME);
    const survivor = cache.longest(expiry + LEAD_TIME);
    const exposed = tokens - (survivor?.tokens ?? 0);
    // Without a price the limit could not be kept.
    const prices = catalog.prices(conversation.model, tokens);
    const isAffordable = prices && pause && pause.dollars + (tokens * prices.cacheRead) / 1e6 <= MOST_DOLLARS_A_PAUSE;
    if (isAffordable && isWorthWarming(prices, tokens, exposed, at - pause.since, lifetime)) {
      const context = conversation.context.slice(0, index + 1);
      const markers = placeMarkers(cache, at, { purpose: 'keepWarm', context, likelyCut, upkeep: true });
      return { action: 'warm', at, context, markers };
    }
    if (!holdsMostOf(survivor, entry)) return { action: 'letDie', at };
    entry = survivor;
  }
  return undefined;
}
