// How people pause, and what that makes a warm cache worth. bench/cache.ts sets these figures beside recorded pauses.

import type { Context } from '../conversation/context';
import type { Lifetime } from '../conversation/parts';
import type { CacheModel } from './cache-model';
import type { Prices } from '../models/catalog';
import { LIFETIMES } from './entries';

/** The share of requests that are followed by more than five minutes of silence. */
const PAUSE_CHANCE = 0.05;
/** Of the pauses that last this long, half last four times as long. */
const TAIL_EXPONENT = 0.5;
/** A one-hour entry protects the pauses after this many requests, before a later one takes over. */
const HOUR_HORIZON = 3;

/** The chance that a squash starts at the likeliest cut, and at any other prompt. */
export const CUT_CHANCES = { likeliest: 0.7, prompt: 0.2 };

/** Dollars. The cut is only a guess, and a large premium on it would be a surprise on the bill. */
const MOST_STAKED_ON_A_CUT = 0.25;

/** A request is sent this long before an entry dies, to allow for a slow timer or network. */
export const LEAD_TIME = 30_000;
/** However good the odds, nothing is spent on a user who has been away for longer. */
const LONGEST_UPKEEP = LIFETIMES['1h'];

/** The chance that the next request is more than this many milliseconds away. */
export function chanceOfSilence(duration: number): number {
  return Math.min(1, PAUSE_CHANCE * (LIFETIMES['5m'] / duration) ** TAIL_EXPONENT);
}

/** The chance that someone who has been away for `away` returns within `within` more. */
function chanceOfReturn(away: number, within: number): number {
  return 1 - chanceOfSilence(away + within) / chanceOfSilence(away);
}

/** Whether reading `size` tokens now costs less than the risk of writing `exposed` of them again. */
export function isWorthWarming(
  prices: Prices,
  size: number,
  exposed: number,
  away: number,
  lifetime: Lifetime,
): boolean {
  const saved = exposed * (prices.cacheWrite5m - prices.cacheRead);
  return (
    away <= LONGEST_UPKEEP && size * prices.cacheRead < saved * chanceOfReturn(away, LIFETIMES[lifetime] - LEAD_TIME)
  );
}

/** What the next hour's silence is expected to cost a five-minute entry: requests that keep it warm, or the re-write. */
function costOfSilence(prices: Prices, size: number, exposed: number): number {
  const step = LIFETIMES['5m'] - LEAD_TIME;
  let away = step;
  let warming = 0;
  for (; isWorthWarming(prices, size, exposed, away, '5m'); away += step) {
    warming += chanceOfSilence(away) * size * prices.cacheRead;
  }
  const lateReturn = Math.max(0, chanceOfSilence(away) - chanceOfSilence(LIFETIMES['1h']));
  return warming + lateReturn * exposed * (prices.cacheWrite5m - prices.cacheRead);
}

/** An entry that a request is about to write. */
export interface NewEntry {
  tokens: number;
  /** How many of them are not read from the cache. */
  written: number;
  /** It ends the request, so a pause would put it at risk. */
  isEnd: boolean;
  /** The chance that a squash keeps the context up to here and no further. */
  cutChance: number;
  /** Where it stands. */
  context: Context;
  through?: number;
}

/**
 * The hour's premium is paid on the written tokens alone, and the entry then holds the whole prefix.
 * So it pays best on a small step of a large context.
 */
export function cheaperLifetime(cache: CacheModel, now: number, entry: NewEntry): Lifetime {
  const { tokens, context, through } = entry;
  const { hour, renewals } = cache.evidence;
  const prices = cache.catalog.prices(cache.conversation.model, tokens);
  if (!prices || hour === 'failed') return '5m';
  const lasting = cache.longest(now, { context, through, lifetime: '1h' });
  const exposed = tokens - (lasting?.tokens ?? 0);
  const inPauses = entry.isEnd ? HOUR_HORIZON * costOfSilence(prices, tokens, exposed) : 0;
  // Unless old entries stay warm, a five-minute one is dead by the time that a squash wants it.
  const atCut = renewals.includes('expire') ? entry.cutChance * exposed * (prices.cacheWrite5m - prices.cacheRead) : 0;
  const premium = entry.written * (prices.cacheWrite1h - prices.cacheWrite5m);
  return premium < inPauses + Math.min(atCut, MOST_STAKED_ON_A_CUT * 1e6) ? '1h' : '5m';
}
