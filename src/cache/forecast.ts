// What a rewrite of the context will cost and save, before it is made.

import { type Context, indexFrom, ORIGIN, totalsOf } from '../conversation/context';
import type { ExpectedBill, Range, Rewrite, SquashEvent } from '../conversation/events';
import { rangeTokens } from '../conversation/range';
import { usageOf } from './bills';
import { type CacheModel, lastTurnOf } from './cache-model';
import { lastKept } from './markers';
import { cheaperLifetime } from './pauses';
import type { Forecast, Reading, ReadingForecast } from './types';

/** The instruction that follows the context in a request for a summary. */
const INSTRUCTION_TOKENS = 400;
/** A summary is taken to be this share of its range, within these bounds. */
const SUMMARY = { share: 0.04, least: 1_000, most: 8_000 };

/** A request of `tokens` that sends `context` unchanged up to the segment `through`. */
interface Next {
  tokens: number;
  context: Context;
  through?: number;
}

/** From running totals alone, so that it can follow a selection as it is dragged. */
export function forecastSquash(
  cache: CacheModel,
  range: Range,
  conclusion: { tokens: number; keepsPrompt: boolean },
  now: number,
  summaryDollars?: number,
): Forecast {
  const { context, contextTokens } = cache.conversation;
  const through = lastKept(context, range.from, conclusion.keepsPrompt);
  const rangeEnd = context[indexFrom(context, range.to + 1) - 1] ?? ORIGIN;
  const thinkingDropped = totalsOf(context).thinkingEnd - rangeEnd.thinkingEnd;
  const tokens =
    contextTokens - (rangeEnd.end - (context[through] ?? ORIGIN).end) - thinkingDropped + conclusion.tokens;
  return forecast(cache, { tokens, context, through }, thinkingDropped, now, summaryDollars);
}

/** For an undo, a redo, a restore, a clear, or several squashes at once. */
export function forecastRewrite(cache: CacheModel, events: Rewrite[], now: number): Forecast {
  const next = nextAfter(cache, events);
  return forecast(cache, next, thinkingLost(cache.conversation.context, next.context), now);
}

/** Stored with a squash, for its receipt. */
export function expectedBill(cache: CacheModel, squash: SquashEvent, now: number): ExpectedBill {
  const next = nextAfter(cache, [squash]);
  const under = (reading: Reading): ExpectedBill[Reading] => {
    const { cacheRead, cacheWrite } = request(cache, next, reading, now);
    return { cacheRead, cacheWrite };
  };
  return { expire: under('expire'), stayWarm: under('stayWarm') };
}

/** The whole context, from the cache as far as that is sure to be alive, then the instruction and the summary. */
export function summarizerDollars(cache: CacheModel, range: Range, now: number): number | undefined {
  const { conversation } = cache;
  const bill = request(cache, unchanged(cache), cache.habits.readings[0]!, now);
  const input = INSTRUCTION_TOKENS + conversation.contextTokens - bill.cacheRead - bill.cacheWrite;
  const output = Math.min(Math.max(rangeTokens(conversation, range) * SUMMARY.share, SUMMARY.least), SUMMARY.most);
  return cache.catalog.dollars(conversation.model, usageOf(bill, '5m', input, output));
}

/** The input of a request that finds nothing in the cache. */
export function coldSendDollars(cache: CacheModel, model = cache.conversation.model): number | undefined {
  return cache.catalog.dollars(model, usageOf({ cacheRead: 0, cacheWrite: cache.conversation.contextTokens }, '5m'));
}

function forecast(
  cache: CacheModel,
  next: Next,
  thinkingDropped: number,
  now: number,
  summaryDollars?: number,
): Forecast {
  const { model, contextTokens } = cache.conversation;
  const readDollars = (cacheRead: number): number | undefined =>
    cache.catalog.dollars(model, usageOf({ cacheRead, cacheWrite: 0 }, '5m'));
  const before = request(cache, unchanged(cache), cache.habits.readings[0]!, now);
  const savingDollars = difference(readDollars(contextTokens), readDollars(next.tokens));
  const readings = cache.habits.readings
    .toReversed()
    .map((reading) => {
      const after = request(cache, next, reading, now);
      const extra = difference(after.dollars, before.dollars);
      const paybackRequests =
        extra === undefined ? undefined : payback(extra + (summaryDollars ?? 0), savingDollars ?? 0);
      return { ...after, paybackRequests, reading };
    })
    .filter((each, index, all) => each.cacheRead !== all[index + 1]?.cacheRead);
  return {
    tokensBefore: contextTokens,
    tokensAfter: next.tokens,
    thinkingDropped,
    unchangedDollars: before.dollars,
    summaryDollars,
    savingDollars,
    cold: before.cachedThrough <= 0,
    readings,
  };
}

/** The markers always bring the longest live entry within reach, and the last one ends the request. */
function request(
  cache: CacheModel,
  { tokens, context, through }: Next,
  reading: Reading,
  now: number,
): ReadingForecast {
  const { model } = cache.conversation;
  const hit = cache.longest(now, { context, through, reading });
  const cacheRead = Math.min(hit?.tokens ?? 0, tokens);
  const cacheWrite = hit || tokens >= cache.catalog.info(model).minCached ? tokens - cacheRead : 0;
  const lifetime =
    cache.habits.hour === 'used' ? cheaperLifetime(cache, now, tokens, cacheWrite, { context, through }) : '5m';
  const usage = usageOf({ cacheRead, cacheWrite }, lifetime, tokens - cacheRead - cacheWrite);
  return {
    cacheRead,
    cacheWrite,
    cachedThrough: lastTurnOf(hit, context),
    dollars: cache.catalog.dollars(model, usage),
  };
}

function payback(extra: number, saving: number): number | undefined {
  if (saving <= 0) return undefined;
  return 1 + Math.ceil(Math.max(extra, 0) / saving);
}

function unchanged({ conversation }: CacheModel): Next {
  return { tokens: conversation.contextTokens, context: conversation.context };
}

function nextAfter({ conversation }: CacheModel, events: Rewrite[]): Next {
  const context = conversation.contextAfter(...events);
  return { tokens: conversation.baseTokens + totalsOf(context).end, context };
}

/** Thinking that is sent now, of turns that stay in the context without it. */
function thinkingLost(before: Context, after: Context): number {
  let lost = 0;
  for (let index = after.length - 1; index >= 0 && after[index] !== before[index]; index--) {
    const segment = after[index]!;
    if (segment.kind !== 'turn' || segment.thinking || segment.turn.kind !== 'reply') continue;
    const earlier = before[indexFrom(before, segment.first)];
    if (earlier?.kind === 'turn' && earlier.turn === segment.turn && earlier.thinking)
      lost += segment.turn.event.thinkingTokens;
  }
  return lost;
}

function difference(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? undefined : a - b;
}
