// What a rewrite of the context will cost and save, before it is made.

import { type Context, ORIGIN, type Totals, totalsOf, totalsThrough } from '../conversation/context';
import type { Conversation } from '../conversation/conversation';
import type { HistoryEvent, RewriteEvent, StartEvent } from '../conversation/events';
import { firstDifference, historyAfter } from '../conversation/history';
import type { ExpectedBill, Range } from '../conversation/parts';
import { usageOf } from './bills';
import { type CacheModel, lastTurnOf } from './cache-model';
import type { PlannedCut } from './client-marker';
import { lastKept } from './markers';
import { cheaperLifetime, CUT_CHANCES } from './pause-odds';
import type { Forecast, Renewal, RequestForecast } from './cache-figures';

/** A request of `tokens` that sends `context` unchanged up to the segment `through`. */
interface Next {
  tokens: number;
  /** How many of them lie up to the end of its last conclusion, where the next squash is likeliest to start. */
  concluded: number;
  context: Context;
  through?: number;
  cut?: PlannedCut;
  /** Set for a request that shares nothing with this conversation's cache. */
  model?: string;
}

/** From running totals alone, for a squash whose conclusion has not been made. */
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
  const next = { tokens: sizeAt(totalsOf(context)), concluded, context, through, cut: { through, to: range.to } };
  return forecast(cache, next, totalsOf(context).thinkingEnd - rangeEnd.thinkingEnd, now, summaryDollars);
}

export function forecastRewrite(cache: CacheModel, event: HistoryEvent, now: number): Forecast {
  return forecast(cache, nextAfter(cache, event), thinkingLost(cache.conversation, event), now);
}

export function forecastUnchanged(cache: CacheModel, now: number): Forecast {
  return forecast(cache, unchanged(cache), 0, now);
}

/** For a new conversation of `tokens` in place of this one. It can read the system prompt, if that is the same. */
export function forecastFresh(cache: CacheModel, start: StartEvent, tokens: number, now: number): Forecast {
  const { conversation } = cache;
  const isSame =
    start.model === conversation.model && JSON.stringify(start.body) === JSON.stringify(conversation.start.body);
  const base = isSame ? cache.longest(now, { through: -1 })?.tokens : undefined;
  const total = (base ?? start.tokens) + tokens;
  return forecast(cache, { tokens: total, concluded: 0, context: [], ...(!isSame && { model: start.model }) }, 0, now);
}

/** Stored with a rewrite, for its receipt. */
export function expectedBill(cache: CacheModel, event: RewriteEvent, now: number): ExpectedBill {
  const next = nextAfter(cache, event);
  const under = (renewal: Renewal): ExpectedBill[Renewal] => {
    const { cacheRead, cacheWrite } = request(cache, next, renewal, now);
    return { cacheRead, cacheWrite };
  };
  return { expire: under('expire'), stayWarm: under('stayWarm') };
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
  const readDollars = (cacheRead: number, of = model): number | undefined =>
    cache.catalog.dollars(of, usageOf({ cacheRead, cacheWrite: 0 }, '5m'));
  const before = request(cache, unchanged(cache), cache.evidence.renewals[0]!, now);
  const savingDollars = difference(readDollars(contextTokens), readDollars(next.tokens, next.model));
  const renewals = cache.evidence.renewals
    .toReversed()
    .map((renewal) => {
      const after = request(cache, next, renewal, now);
      const extra = difference(after.dollars, before.dollars);
      const paybackRequests =
        extra === undefined ? undefined : payback(extra + (summaryDollars ?? 0), savingDollars ?? 0);
      return { ...after, paybackRequests, renewal };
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
    cold: (cachedThrough <= 0 || expiresAt <= now) && renewals.every(({ cacheRead }) => cacheRead >= before.cacheRead),
    ...(cache.clientLifetime && { client: { window: cache.window, isOutOfReach: isOutOfReach(cache, next, now) } }),
    renewals,
  };
}

function isOutOfReach(cache: CacheModel, { context, through, cut }: Next, now: number): boolean {
  const search = { context, through, cut, renewal: 'stayWarm' } as const;
  return cache.longest(now, search)?.index === -1 && cache.longestStored(now, search) !== undefined;
}

/** Our markers always bring the longest live entry within reach. The last marker ends the request. */
function request(cache: CacheModel, next: Next, renewal: Renewal, now: number): RequestForecast {
  const { tokens, context, through, cut, model = cache.conversation.model } = next;
  const hit = next.model ? undefined : cache.longest(now, { context, through, cut, renewal });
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
  if (next.model) return 0;
  if (cache.clientLifetime) return cache.clientLifetime === '1h' ? next.tokens - cacheRead : 0;
  if (cache.evidence.hour !== 'used') return 0;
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

function nextAfter({ conversation, rebuildsTurns }: CacheModel, event: HistoryEvent): Next {
  const context = conversation.contextAfter(event);
  const concluded = conversation.baseTokens + (context.findLast(({ kind }) => kind === 'conclusion')?.end ?? 0);
  if (rebuildsTurns) return { ...rebuiltByClient(conversation, context), concluded, context };
  return { tokens: conversation.baseTokens + totalsOf(context).end, concluded, context };
}

/** A running client keeps its own context up to the segment `through`. No thinking follows that, not even after an undo. */
export function rebuiltByClient(
  { baseTokens, sentContext }: Conversation,
  context: Context,
): { tokens: number; through: number } {
  const through = context.findLastIndex(({ key }, index) => sentContext[index]?.key === key);
  const { end, thinkingEnd } = totalsOf(context);
  return { tokens: baseTokens + end - (thinkingEnd - (context[through] ?? ORIGIN).thinkingEnd), through };
}

/** All thinking after the first change is lost, but that of turns which leave the context is not counted. */
function thinkingLost({ context, turns, history }: Conversation, event: HistoryEvent): number {
  const { layout } = historyAfter(history, event, turns.length);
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
