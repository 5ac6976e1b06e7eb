import { describe, expect, it } from 'vitest';
import { CacheModel } from '../../src/cache/cache-model';
import { Catalog } from '../../src/models/catalog';
import { coldSendDollars, forecastRewrite, forecastSquash } from '../../src/cache/forecast';
import { summarizerDollars } from '../../src/rewrite/summary-cost';
import { Builder } from '../support/builder';
import { eventOf } from '../support/rewrites';
import { errorOf, trials } from './trials';
import { Wire } from './wire';

const CONCLUSION = { tokens: 5_000, keepsPrompt: true };

/** Turns 1–11 hold 200K, and turns 12–22 another 100K. All of it has been sent. */
function explored(options?: ConstructorParameters<typeof Wire>[0]) {
  const wire = new Wire(options).work(10, 20_000).work(10, 10_000);
  wire.step();
  return wire;
}

describe.each(['expire', 'stayWarm'] as const)('under the renewal %s', (renewal) => {
  it('is within 2% of the bill over 1,000 squashes, undos and pauses', () => {
    const results = trials(renewal, 1_000, 1);
    expect(results.filter((result) => errorOf(result) > 0.02)).toEqual([]);
    for (const kind of ['squash', 'undo', 'restore', 'pause']) {
      const reads = results.filter((result) => result.kind === kind).map(({ billed }) => billed.cacheRead);
      expect(reads.filter((tokens) => tokens > 5_000).length).toBeGreaterThan(5);
      expect(reads).toContain(0);
    }
    const warmed = results.flatMap((result) => result.warmed);
    expect(warmed.length).toBeGreaterThan(20);
    expect(warmed.filter(({ usage }) => usage.cacheWrite5m + usage.cacheWrite1h + usage.input > 0)).toEqual([]);
  });

  it('reads the 200K of old turns after 100K of exploration is squashed', () => {
    const wire = explored({ renewal });
    const squash = wire.squash({ from: 12, to: 23 });
    const billed = wire.step();
    expect(billed.cacheRead).toBeGreaterThan(203_000);
    expect(billed).toMatchObject({ cacheWrite: squash.tokens, input: 0 });
  });

  it('writes the cache once after a head squash, and reads it from then on', () => {
    const wire = explored({ renewal });
    wire.squash({ from: 1, to: 11 });
    let last = wire.prompt().step([1_000]);
    expect(last.cacheWrite).toBeGreaterThan(100_000);
    for (let n = 0; n < 3; n++) {
      const billed = wire.step([1_000]);
      expect(billed.cacheRead).toBe(last.cacheRead + last.cacheWrite);
      expect(billed.cacheWrite).toBeLessThan(1_200);
      last = billed;
    }
  });
});

describe('a forecast', () => {
  it('pays back at once at the tail, and slowly at the head', () => {
    const { cache, now } = explored();
    const tail = forecastSquash(cache, { from: 12, to: 23 }, CONCLUSION, now);
    expect(tail).toMatchObject({
      cold: false,
      renewals: [{ cachedThrough: 12, cacheWrite: 5_000, paybackRequests: 2 }],
    });
    expect(tail.savingDollars).toBeCloseTo(((tail.tokensBefore - tail.tokensAfter) * 0.2) / 1e6);
    expect(tail.renewals[0]!.dollars).toBeCloseTo(0.066, 3);
    const head = forecastSquash(cache, { from: 1, to: 6 }, CONCLUSION, now);
    expect(head.renewals).toMatchObject([{ cachedThrough: 1, paybackRequests: 52 }]);
  });

  it('counts the summary in what has to be paid back', () => {
    const { cache, now } = explored();
    const dollars = summarizerDollars(cache, { from: 12, to: 23, action: 'squash' }, now)!;
    // The instruction allows 1,020 words, and thinking comes on top.
    expect(dollars).toBeCloseTo(0.305 * 0.2 + (0.00255 + 0.002) * 20, 2);
    const forecast = forecastSquash(cache, { from: 12, to: 23 }, CONCLUSION, now, dollars);
    expect(forecast).toMatchObject({ summaryDollars: dollars, renewals: [{ paybackRequests: 10 }] });
  });

  it('saves at once when the cache is cold', () => {
    const { cache, now } = explored().wait(6);
    const forecast = forecastSquash(cache, { from: 1, to: 6 }, CONCLUSION, now);
    expect(forecast).toMatchObject({ cold: true, renewals: [{ cacheRead: 0, cachedThrough: -1, paybackRequests: 1 }] });
    expect(coldSendDollars(cache)).toBe(forecast.unchangedDollars);
    expect(coldSendDollars(cache, 'claude-sonnet-5-6')).toBeCloseTo(forecast.unchangedDollars! / 2);
  });

  it.each(['transcript', 'agent'] as const)(
    'never prices a cold squash of a large %s above sending it as it is',
    (source) => {
      const chat = new Builder({ source }).prompt('Start.');
      for (let n = 0; n < 40; n++) chat.read(`${n}.ts`, 'word '.repeat(12_000));
      const { conversation } = chat;
      const { key } = conversation.context.at(-1)!;
      const tokens = conversation.contextTokens;
      const usage = { input: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: tokens, output: 1 };
      const markers = [{ key, turn: 41, tokens, lifetime: '1h' as const }];
      chat.apply({ type: 'request', at: chat.now, purpose: 'agent', model: conversation.model, key, markers, usage });
      const later = chat.now + 3 * 3_600_000;
      const forecast = forecastSquash(
        new CacheModel(conversation, new Catalog()),
        { from: 37, to: 38 },
        CONCLUSION,
        later,
      );
      expect(forecast).toMatchObject({ cold: true, renewals: [{ paybackRequests: 1 }] });
    },
  );

  it('gives both renewals, the cheaper first, until a bill settles it', () => {
    const wire = explored({ renewal: 'stayWarm' });
    const age = () => [1, 2].forEach(() => wire.wait(4).work(1, 100));
    const renewals = () => forecastSquash(wire.cache, { from: 5, to: 8 }, CONCLUSION, wire.now).renewals;
    age();
    expect(renewals()).toMatchObject([
      { renewal: 'stayWarm', cachedThrough: 4 },
      { renewal: 'expire', cachedThrough: -1 },
    ]);
    wire.squash({ from: 12, to: wire.lastTurn });
    wire.step();
    age();
    expect(renewals()).toMatchObject([{ renewal: 'stayWarm', cachedThrough: 4 }]);
  });

  it('counts the later thinking that is dropped, from totals as from the whole context', () => {
    const wire = new Wire().work(4, 3_000, 700).work(3, 3_000, 700);
    const squash = wire.draft({ from: 1, to: 5 });
    const forecast = forecastSquash(wire.cache, squash, squash, wire.now);
    expect(forecast.thinkingDropped).toBe(2_100);
    expect(forecastRewrite(wire.cache, eventOf(squash), wire.now)).toEqual(forecast);
    expect(wire.apply(squash).conversation.contextTokens).toBe(forecast.tokensAfter);
  });

  it('prices an undo, which never pays back', () => {
    const wire = explored();
    wire.squash({ from: 12, to: 23 });
    wire.step([500], 400);
    const forecast = forecastRewrite(wire.cache, { type: 'undo', at: wire.now }, wire.now);
    expect(forecast).toMatchObject({
      thinkingDropped: 400,
      renewals: [{ cachedThrough: 22, paybackRequests: undefined }],
    });
    expect(forecast.savingDollars).toBeLessThan(0);
  });

  it.each([
    [12, 23],
    [1, 6],
    [5, 14],
  ])('prices the one-hour writes that follow a squash of turns %i–%i', (from, to) => {
    const wire = explored({ upkeep: true }).prompt();
    const squash = wire.draft({ from, to });
    const { renewals } = forecastSquash(wire.cache, squash, squash, wire.now);
    expect(wire.apply(squash).step().cacheWrite1h).toBeGreaterThan(0);
    expect(renewals[0]!.dollars).toBeCloseTo(wire.cache.receiptFor(squash.id)!.billed.dollars!, 3);
  });

  it('shows an unknown price as unknown, and caches nothing below the minimum', () => {
    const { conversation, now } = new Builder({ model: 'local-model', tokens: 50 }).prompt('Hello').answer('Hi.');
    const cache = new CacheModel(conversation, new Catalog());
    const forecast = forecastSquash(cache, { from: 1, to: 2 }, { tokens: 5, keepsPrompt: true }, now);
    expect(forecast).toMatchObject({ unchangedDollars: undefined, savingDollars: undefined });
    expect(forecast.renewals).toMatchObject([{ cacheWrite: 0, dollars: undefined, paybackRequests: undefined }]);
    expect(summarizerDollars(cache, { from: 1, to: 2, action: 'squash' }, now)).toBeUndefined();
  });
});
