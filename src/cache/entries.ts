// The prompt cache's entries for one model, under both renewals.

import { type Context, ORIGIN } from '../conversation/context';
import type { Effort, Lifetime } from '../conversation/parts';
import type { Renewal } from './cache-figures';

export const MINUTE = 60_000;
export const LIFETIMES: Record<Lifetime, number> = { '5m': 5 * MINUTE, '1h': 60 * MINUTE };
/** The one that promises less comes first. */
export const RENEWALS: readonly Renewal[] = ['expire', 'stayWarm'];

/** A prefix of a context, by its last segment. Index -1 is the system prompt alone. */
export interface Prefix {
  readonly key: number;
  readonly index: number;
}

/** Entries that were last read together share one clock, so that a read renews thousands of them at once. */
interface Clock {
  at: number;
}

export interface Entry extends Prefix {
  readonly lifetime: Lifetime;
  /** Of the request that wrote it. */
  readonly effort: Effort | undefined;
  tokens: number;
  /** When it was last written or hit, and when a prefix that holds it was last read. */
  readonly clocks: Record<Renewal, Clock>;
}

/** What a request sends, and when. */
export interface Sending {
  context: Context;
  effort: Effort | undefined;
  at: number;
}

/** What to look for: a live entry that the request could read, and that ends at `through` or before. */
export interface Search extends Sending {
  renewal: Renewal;
  through?: number;
  lifetime?: Lifetime;
}

export function prefixAt(context: Context, index: number): Prefix {
  return { key: (context[index] ?? ORIGIN).key, index };
}

/** Equal keys mean equal segments all the way, so one comparison tells. */
export function isInside({ key, index }: Prefix, context: Context): boolean {
  return index < 0 || context[index]?.key === key;
}

/**
 * A change of effort costs the cached messages, and leaves the system prompt.
 * The documentation says the same of adding a first image, but recorded bills show the cache being read after one.
 */
function isPartOf(entry: Entry, { context, effort }: Sending): boolean {
  return isInside(entry, context) && (entry.index < 0 || entry.effort === effort);
}

function canRead(entry: Entry, sending: Sending, renewal: Renewal): boolean {
  return sending.at < expiryOf(entry, renewal) && isPartOf(entry, sending);
}

export function expiryOf(entry: Entry, renewal: Renewal): number {
  return entry.clocks[renewal].at + LIFETIMES[entry.lifetime];
}

/** When an entry dies, the cache counts as cold unless one that outlives it holds most of the same messages. */
export function holdsMostOf(survivor: Entry | undefined, entry: Entry): survivor is Entry {
  return survivor !== undefined && survivor.index >= 0 && survivor.tokens >= entry.tokens / 2;
}

export class Entries {
  /** In order of index. Dead entries linger until a list has doubled. */
  private readonly lists: Record<Renewal, Entry[]> = { expire: [], stayWarm: [] };
  private readonly sweepAt: Record<Renewal, number> = { expire: 0, stayWarm: 0 };
  private readonly shared: Record<Lifetime, Clock> = { '5m': { at: -Infinity }, '1h': { at: -Infinity } };
  private lastRead: Entry | undefined;
  private lastExpiry = -Infinity;

  longest(search: Search): Entry | undefined {
    const { context, at, renewal, through = context.length - 1, lifetime } = search;
    if (at >= this.lastExpiry) return undefined;
    const list = this.lists[renewal];
    for (let place = placeAfter(list, through) - 1; place >= 0; place--) {
      const entry = list[place]!;
      const fits = !lifetime || entry.lifetime === lifetime;
      if (fits && canRead(entry, search, renewal)) return entry;
    }
    return undefined;
  }

  /** The size of the largest live entry, in any context. */
  largest(at: number): number {
    return this.lists.expire.reduce(
      (most, entry) => (at < expiryOf(entry, 'expire') ? Math.max(most, entry.tokens) : most),
      0,
    );
  }

  nextExpiry(at: number): number | undefined {
    let next = Infinity;
    for (const renewal of RENEWALS) {
      for (const entry of this.lists[renewal])
        if (at < expiryOf(entry, renewal)) next = Math.min(next, expiryOf(entry, renewal));
    }
    return next === Infinity ? undefined : next;
  }

  write(prefix: Prefix, tokens: number, lifetime: Lifetime, { at, effort }: Sending): Entry {
    const entry = {
      key: prefix.key,
      index: prefix.index,
      tokens,
      lifetime,
      effort,
      clocks: { expire: { at }, stayWarm: { at } },
    };
    for (const renewal of RENEWALS) this.insert(entry, renewal, at);
    if (this.lastRead && entry.index <= this.lastRead.index) this.lastRead = undefined;
    return entry;
  }

  /** Under `stayWarm`, a read renews every live entry inside it. While the context only grows, few are new to it. */
  read(hit: Entry, sending: Sending): void {
    const { at } = sending;
    const { lastRead, shared } = this;
    const grows = lastRead !== undefined && lastRead.index <= hit.index && isPartOf(lastRead, sending);
    for (const lifetime of ['5m', '1h'] as const) {
      if (grows && at < shared[lifetime].at + LIFETIMES[lifetime])
        shared[lifetime].at = Math.max(shared[lifetime].at, at);
      else shared[lifetime] = { at };
    }
    const list = this.lists.stayWarm;
    for (
      let place = grows ? placeAfter(list, lastRead.index) : 0, end = placeAfter(list, hit.index);
      place < end;
      place++
    ) {
      const entry = list[place]!;
      if (canRead(entry, sending, 'stayWarm')) entry.clocks.stayWarm = shared[entry.lifetime];
    }
    this.lastRead = hit;
    hit.clocks.expire.at = Math.max(hit.clocks.expire.at, at);
    this.insert(hit, 'expire', at);
  }

  /** For an entry whose end is known from elsewhere. Those inside it keep their own clocks. */
  setExpiry(entry: Entry, expiresAt: number): void {
    for (const renewal of RENEWALS) entry.clocks[renewal] = { at: expiresAt - LIFETIMES[entry.lifetime] };
    this.lastExpiry = Math.max(this.lastExpiry, expiresAt);
  }

  /** For when a bill shows that entries which should have been alive were not. */
  forgetAbove(tokens: number): void {
    for (const renewal of RENEWALS) this.lists[renewal] = this.lists[renewal].filter((entry) => entry.tokens <= tokens);
    this.lastRead = undefined;
  }

  private insert(entry: Entry, renewal: Renewal, at: number): void {
    const list = this.lists[renewal];
    const end = placeAfter(list, entry.index);
    const start = placeAfter(list, entry.index - 1);
    const others = list
      .slice(start, end)
      .filter(({ key, effort }) => key !== entry.key || (entry.index >= 0 && effort !== entry.effort));
    list.splice(start, end - start, ...others, entry);
    // A read of this entry may renew one with the longer lifetime inside it.
    this.lastExpiry = Math.max(this.lastExpiry, at + LIFETIMES['1h']);
    if (list.length < this.sweepAt[renewal]) return;
    this.lists[renewal] = list.filter((each) => at < expiryOf(each, renewal));
    this.sweepAt[renewal] = 2 * this.lists[renewal].length + 16;
  }
}

/** The place of the first entry that ends after this index. */
function placeAfter(list: readonly Entry[], index: number): number {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle]!.index <= index) low = middle + 1;
    else high = middle;
  }
  return low;
}
