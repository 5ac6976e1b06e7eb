import { expect, test } from 'vitest';
import { forecastSquash } from '../../src/cache/forecast';
import { inOneGo } from '../../src/conversation/long-work';
import type { Range } from '../../src/conversation/parts';
import { Engine } from '../../src/engine';
import { Catalog } from '../../src/models/catalog';
import { commit } from '../../src/rewrite/commit';
import { prepare, unlessRefused } from '../../src/rewrite/prepare';
import { Transcript } from '../../src/transcripts/transcript';
import { largeFiles } from '../support/harness';
import { TranscriptBuilder } from '../support/transcript-builder';

const HOUR = 3_600_000;

/** A prompt, 40 reads and an answer, all in the one-hour cache. */
async function warmTranscript() {
  const recorded = new TranscriptBuilder().user('Explain the parts.');
  for (const [path, text] of Object.entries(largeFiles(40, 50))) recorded.read(path, text, { thinking: 'Next.' });
  const log = await Transcript.open(recorded.answer('They compute values.').write());
  const clock = { now: recorded.now };
  const engine = new Engine(log, { catalog: new Catalog(), now: () => clock.now });
  const prepared = (range: Range) =>
    unlessRefused(inOneGo(prepare(engine, [{ type: 'squash', ...range, author: 'digest' }])));
  return { engine, clock, prepared };
}

test("a squash near the end reads the turns before it from the client's cache", async () => {
  const { prepared } = await warmTranscript();
  const { renewals, client } = prepared({ from: 20, to: 40 }).forecast();
  expect(renewals.map(({ cachedThrough }) => cachedThrough)).toEqual([19]);
  expect(client).toEqual({ window: 1_000_000, isOutOfReach: false });
});

test('a squash in the middle writes all the messages again, for an hour, and reads only the system prompt', async () => {
  const { engine, prepared } = await warmTranscript();
  const squash = prepared({ from: 20, to: 25 });
  const { renewals, client, tokensAfter } = squash.forecast();
  const { baseTokens, model } = engine.conversation;
  const cacheWrite1h = tokensAfter - baseTokens;
  const dollars = engine.catalog.dollars(model, {
    input: 0,
    cacheRead: baseTokens,
    cacheWrite5m: 0,
    cacheWrite1h,
    output: 0,
  });
  expect(renewals).toMatchObject([{ cachedThrough: 0, cacheRead: baseTokens, cacheWrite: cacheWrite1h, dollars }]);
  expect(client?.isOutOfReach).toBe(true);

  commit(engine, squash);
  expect(engine.cache.state(engine.now()).cachedThrough).toBe(0);
});

test("the advisor's estimate and the preview agree on where the marker stops reaching", async () => {
  const { engine, prepared } = await warmTranscript();
  const ranges = Array.from({ length: 20 }, (_, index) => ({ from: 10, to: 22 + index }));
  const estimated = ranges.map(
    (range) => forecastSquash(engine.cache, range, { tokens: 500, keepsPrompt: false }, engine.now()).client,
  );
  expect(estimated).toEqual(ranges.map((range) => prepared(range).forecast().client));
  expect(new Set(estimated.map((client) => client?.isOutOfReach))).toEqual(new Set([true, false]));
});

test('a cold cache has no system prompt to read, and nothing out of reach', async () => {
  const { clock, prepared } = await warmTranscript();
  clock.now += 2 * HOUR;
  expect(prepared({ from: 20, to: 25 }).forecast()).toMatchObject({
    cold: true,
    client: { isOutOfReach: false },
    renewals: [{ cacheRead: 0 }],
  });
});

test("the countdown and the window are the client's, unless its report is older than the last request", async () => {
  const { engine, clock } = await warmTranscript();
  const { cache } = engine;
  const estimated = cache.state(clock.now).expiresAt;
  cache.hear({ at: clock.now - 60_000, window: 200_000, cache: { expiresAt: clock.now + 5 } });
  expect(cache.state(clock.now).expiresAt).toBe(estimated);

  const expiresAt = clock.now + 1.5 * HOUR;
  cache.hear({ at: clock.now, window: 200_000, cache: { expiresAt } });
  expect([cache.state(expiresAt - 1).expiresAt, cache.isWarm(expiresAt - 1), cache.window]).toEqual([
    expiresAt,
    true,
    200_000,
  ]);
  expect(cache.isWarm(expiresAt)).toBe(false);
});
