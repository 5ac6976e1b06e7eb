// What a rewrite of the context will cost and save, before it is made.

import { type Context, indexFrom, ORIGIN, type Totals, totalsOf, totalsThrough } from '../conversation/context';
import type { Conversation } from '../conversation/conversation';
import type { ExpectedBill, Range, Rewrite, SquashEvent } from '../conversation/events';
import { firstDifference, rewrite } from '../conversation/history';
import { rangeTokens } from '../conversation/range';
import { usageOf } from './bills';
import { type CacheModel, lastTurnOf } from './cache-model';
import { lastKept } from './markers';
import { cheaperLifetime, CUT_CHANCES } from './pauses';
import type { Forecast, Reading, ReadingForecast } from './types';

/** The instruction that follows the context in a request for a summary. */
const INSTRUCTION_TOKENS = 400;
const SUMMARY = { share: 0.04, least: 1_000, most: 8_000 };

/** A request of `tokens` that sends `context` unchanged up to the segment `through`. */
interface Next {
  tokens: number;
  /** How many of them lie up to the end of its last conclusion, where the next squash is likeliest to start. */
  concluded: number;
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
  const { context, baseTokens, conclusions } = cache.conversation;
  const through = lastKept(context, range.from, conclusion.keepsPrompt);
  const rangeEnd = totalsThrough(context, range.to);
  const conclusionEnd = baseTokens + (context[through] ?? ORIGIN).end + conclusion.tokens;
  const sizeAt = ({ end, thinkingEnd }: Totals): number =>
    conclusionEnd + end - rangeEnd.end - (thinkingEnd - rangeEnd.thinkingEnd);
  const concluded = sizeAt(totalsThrough(context, Math.max(range.to, conclusions.at(-1)?.to ?? 0)));
  const next = { tokens: sizeAt(totalsOf(context)), concluded, context, through };
  return forecast(cache, next, totalsOf(context).thinkingEnd - rangeEnd.thinkingEnd, now, summaryDollars);
}

/** For an undo, a redo, a restore, a clear, or several squashes at once. */
export function forecastRewrite(cache: CacheModel, events: Rewrite[], now: number): Forecast {
  const next = nextAfter(cache, events);
  return forecast(cache, next, thinkingLost(cache.conversation, events), now);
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

/** The last segment that the summarizer is sent: the range's end, or further where that is cached anyway. */
export function summarizerEnd(cache: CacheModel, range: Range, now: number): number {
  return Math.max(indexFrom(cache.conversation.context, range.to + 1) - 1, cache.longest(now)?.index ?? -1);
}

/** What is sure to be alive is read from the cache. The rest is about to be squashed, so it is not written to it. */
export function summarizerDollars(cache: CacheModel, range: Range, now: number): number | undefined {
  const { conversation } = cache;
  const tokens = conversation.baseTokens + (conversation.context[summarizerEnd(cache, range, now)] ?? ORIGIN).end;
  const cacheRead = Math.min(cache.longest(now)?.tokens ?? 0, tokens);
  const output = summaryTokens(rangeTokens(conversation, range));
  return cache.catalog.dollars(
    conversation.model,
    usageOf({ cacheRead, cacheWrite: 0 }, '5m', INSTRUCTION_TOKENS + tokens - cacheRead, output),
  );
}

/** The size assumed for a model-written summary. */
export function summaryTokens(range: number): number {
  return Math.round(Math.min(Math.max(range * SUMMARY.share, SUMMARY.least), SUMMARY.most));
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
  const { cachedThrough, expiresAt = now } = cache.state(now);
  return {
    tokensBefore: contextTokens,
    tokensAfter: next.tokens,
    thinkingDropped,
    unchangedDollars: before.dollars,
    summaryDollars,
    savingDollars,
    cold: (cachedThrough <= 0 || expiresAt <= now) && readings.every(({ cacheRead }) => cacheRead >= before.cacheRead),
    readings,
  };
}

/** The markers always bring the longest live entry within reach, and the last one ends the request. */
function request(cache: CacheModel, next: Next, reading: Reading, now: number): ReadingForecast {
  const { model } = cache.conversation;
  const { tokens, context, through } = next;
  const hit = cache.longest(now, { context, through, reading });
  const cacheRead = Math.min(hit?.tokens ?? 0, tokens);
  const cacheWrite = hit || tokens >= cache.catalog.info(model).minCached ? tokens - cacheRead : 0;
  const cacheWrite1h = Math.min(writtenForAnHour(cache, next, cacheRead, now), cacheWrite);
  const input = tokens - cacheRead - cacheWrite;
  const usage = { input, cacheRead, cacheWrite5m: cacheWrite - cacheWrite1h, cacheWrite1h, output: 0 };
  return {
    cacheRead,
    cacheWrite,
    cachedThrough: lastTurnOf(hit, context),
    dollars: cache.catalog.dollars(model, usage),
  };
}

/** As `placeMarkers` will choose, if it has been allowed the hour so far. */
function writtenForAnHour(cache: CacheModel, next: Next, cacheRead: number, now: number): number {
  if (cache.habits.hour !== 'used') return 0;
  // A transcript's markers are its client's, which gives them all one lifetime.
  if (cache.conversation.start.source === 'transcript') return next.tokens - cacheRead;
  const { context, through, concluded } = next;
  const lasting = [next.tokens, concluded].find((tokens) => {
    const cutChance = tokens === concluded ? CUT_CHANCES.likeliest : 0;
    const entry = { tokens, written: tokens - cacheRead, isEnd: tokens === next.tokens, cutChance, context, through };
    return entry.written > 0 && cheaperLifetime(cache, now, entry) === '1h';
  });
  return (lasting ?? cacheRead) - cacheRead;
}

function payback(extra: number, saving: number): number | undefined {
  if (saving <= 0) return undefined;
  return 1 + Math.ceil(Math.max(extra, 0) / saving);
}

function unchanged({ conversation }: CacheModel): Next {
  const { context, contextTokens, baseTokens, conclusions } = conversation;
  return {
    tokens: contextTokens,
    concluded: baseTokens + totalsThrough(context, conclusions.at(-1)?.to ?? 0).end,
    context,
  };
}

function nextAfter({ conversation }: CacheModel, events: Rewrite[]): Next {
  const context = conversation.contextAfter(...events);
  const concluded = conversation.baseTokens + (context.findLast(({ kind }) => kind === 'conclusion')?.end ?? 0);
  return { tokens: conversation.baseTokens + totalsOf(context).end, concluded, context };
}

/** All thinking after the first change is lost, but that of turns which leave the context is not counted. */
function thinkingLost({ context, turns, history }: Conversation, events: Rewrite[]): number {
  const { layout } = events.reduce((state, event) => rewrite(state, event, turns.length), history);
  const before = (turn: number): number => totalsThrough(context, turn - 1).thinkingEnd;
  const from = Math.max(firstDifference(history.layout, layout), layout.clearedThrough + 1);
  const squashed = layout.conclusions.filter((each) => each.from >= from);
  return (
    totalsOf(context).thinkingEnd -
    before(from) -
    squashed.reduce((sum, each) => sum + before(each.to + 1) - before(each.from), 0)
  );
}

function difference(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? undefined : a - b;
}
