import { expect, test } from 'vitest';
import type { Settings } from '../../src/host/services';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';

const MINUTE = 60_000;

async function paused(settings: Partial<Settings>) {
  const h = await Harness.start({ files: largeFiles(12, 500), settings });
  await h.say('Explain the parts.', ...readParts(1, 2, 3, 4, 5, 6, 7, 8), answer('They compute values.'));
  return h;
}

const warmings = (h: Harness) => h.api.requests.filter(({ kind }) => kind === 'prewarm');
const written = (h: Harness) => h.requests.at(-1)!.usage!.cache_creation_input_tokens;

test('with consent, the cache outlives a pause, and that shows in the cost', async () => {
  const h = await paused({ keepWarm: true });
  await h.wait(12 * MINUTE);
  expect(h.state.header!.upkeepDollars).toBeGreaterThan(0);
  await h.say('Thanks.');
  expect(written(h)).toBeLessThan(1_000);
  expect(h.api.rejected).toEqual([]);
});

test('without consent, nothing is sent, and the miss is marked', async () => {
  const h = await paused({ keepWarm: false });
  await h.wait(12 * MINUTE);
  await h.say('Thanks.');
  expect(warmings(h)).toEqual([]);
  expect(h.host.current.open.cache.missAt(h.conversation.turns.length)?.cause).toBe('expiry');
});

test('it stops within an hour', async () => {
  const h = await paused({ keepWarm: true });
  const since = h.clock.now();
  await h.wait(300 * MINUTE);
  expect(warmings(h).at(-1)!.at - since).toBeLessThanOrEqual(60 * MINUTE);
  expect(h.state.header!.upkeepDollars).toBeLessThanOrEqual(1);
});

test('a timer that fires after the machine slept does not write a dead cache', async () => {
  const h = await paused({ keepWarm: true });
  h.api.advance(90 * MINUTE);
  await h.wait(MINUTE);
  expect(warmings(h)).toEqual([]);
});

test('a failed warming is not tried again and again', async () => {
  const h = await paused({ keepWarm: true });
  h.api.failNext('prewarm', { fault: 'overloaded' });
  await h.wait(30 * MINUTE);
  expect(warmings(h)).toHaveLength(1);
});

test.each(['cleared', 'closed', 'the sample'])('a conversation that is %s is not warmed', async (state) => {
  const h = await paused({ keepWarm: true });
  await (state === 'cleared' ? h.say('/clear') : state === 'closed' ? h.host.close() : h.host.openSample());
  await h.wait(30 * MINUTE);
  expect(warmings(h)).toEqual([]);
});

test('it is kept warm while an approval waits', async () => {
  const h = await paused({ keepWarm: true, advisorMode: 'manual' });
  h.decide = undefined;
  const running = h.say('Run it.', call('bash', { command: 'touch hi' }), answer());
  const question = await h.question();
  await h.wait(9 * MINUTE);
  question.answer({ allow: true });
  await running;
  expect(written(h)).toBeLessThan(1_000);
  expect(h.api.rejected).toEqual([]);
});

test('queued squashes wait for a cold cache, then land together', async () => {
  const h = await paused({ keepWarm: false });
  for (const range of [
    { from: 2, to: 3 },
    { from: 5, to: 7 },
  ]) {
    await h.post({ type: 'preview', range });
    await h.post({ type: 'apply', when: 'cold' });
  }
  await h.wait(2 * MINUTE);
  await h.say('Still here.');
  expect(h.state).toMatchObject({ conclusions: [], proposals: [{ until: 'cold' }, { until: 'cold' }] });
  await h.restart();
  await h.wait(6 * MINUTE);
  expect(h.state).toMatchObject({ conclusions: [{ from: 2 }, { from: 5 }], proposals: [] });
});

test('in automatic mode, concluded work is squashed while the cache is still warm', async () => {
  const h = await paused({ keepWarm: true, advisorMode: 'automatic' });
  h.api.respond(() => ({ text: 'The parts compute values.' }));
  await h.wait(120 * MINUTE);
  expect(h.state.conclusions).toMatchObject([{ author: 'summarizer' }]);
  expect(h.requests.at(-1)!.usage!.cache_read_input_tokens).toBeGreaterThan(30_000);
});
