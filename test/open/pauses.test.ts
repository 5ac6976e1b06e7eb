import { expect, test } from 'vitest';
import { undoOrRedo } from '../../src/open/changes';
import type { Settings } from '../../src/open/services';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';

const MINUTE = 60_000;

async function paused(settings: Partial<Settings>) {
  const h = await Harness.start({ files: largeFiles(12, 500), settings });
  await h.say('Explain the parts.', ...readParts(1, 2, 3, 4, 5, 6, 7, 8), answer('They compute values.'));
  return h;
}

/** The first question is concluded by the answer to the second, so it is squashed at the next chance. */
async function movedOn(settings: Partial<Settings>) {
  const h = await paused(settings);
  await h.say('New topic: what does the last part export?', answer('Constants.'));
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
  expect(h.host.current.cache.missAt(h.conversation.turns.length)?.cause).toBe('expiry');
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
  await (state === 'cleared' ? h.say('/clear') : state === 'closed' ? h.host.showNone() : h.host.openSample());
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
  const h = await movedOn({ keepWarm: true, advisorMode: 'automatic' });
  h.api.respond(() => ({ text: 'The parts compute values.' }));
  await h.wait(120 * MINUTE);
  expect(h.state.conclusions).toMatchObject([{ author: 'summarizer' }]);
  expect(h.requests.at(-1)!.usage!.cache_read_input_tokens).toBeGreaterThan(30_000);
});

const summaries = (h: Harness) =>
  h.conversation.events.filter((event) => event.type === 'request' && event.purpose === 'summary');

async function queue(h: Harness, range: { from: number; to: number }) {
  await h.post({ type: 'preview', range });
  await h.post({ type: 'editSummary', summary: 'Mine.' });
  await h.post({ type: 'apply', when: 'cold' });
}

test('without consent, automatic mode spends nothing in a pause', async () => {
  const h = await paused({ keepWarm: false, advisorMode: 'automatic' });
  const sent = h.api.requests.length;
  await h.wait(120 * MINUTE);
  expect(h.api.requests).toHaveLength(sent);
});

test('queued squashes land as one step, which one undo takes back', async () => {
  const h = await paused({});
  await queue(h, { from: 2, to: 3 });
  await queue(h, { from: 5, to: 7 });
  await h.wait(6 * MINUTE);
  expect(h.state.header!.undo!.label).toBe('squash of turns 2–3 and 5–7');
  undoOrRedo(h.host.current, 'undo');
  expect(h.state.conclusions).toEqual([]);
});

test("automatic mode pays for no summary of queued turns, and the user's own lands", async () => {
  const h = await movedOn({ advisorMode: 'automatic' });
  await queue(h, { from: 1, to: 9 });
  await h.say('Thanks.');
  await h.wait(6 * MINUTE);
  expect(summaries(h)).toEqual([]);
  expect(h.state).toMatchObject({ conclusions: [{ from: 1, to: 9, author: 'user' }], proposals: [] });
});

test.each([
  { from: 2, to: 9 },
  { from: 2, to: 3 },
  { from: 8, to: 9 },
])('with consent, a queued squash of %j lands when it says, and nothing is paid meanwhile', async (range) => {
  const h = await paused({ keepWarm: true });
  await queue(h, range);
  const wait = h.state.proposals[0]!.freeAt! - h.clock.now();
  if (range.to === 9) expect(h.state.proposals[0]!.freeAt).toBe(h.state.header!.cache.expiresAt);
  await h.wait(wait - 1_000);
  expect(h.state.conclusions).toEqual([]);
  await h.wait(2_000);
  expect([h.state.conclusions.length, warmings(h)]).toEqual([1, []]);
});

test('an overloaded summarizer is tried again', async () => {
  const h = await movedOn({ advisorMode: 'automatic' });
  await h.say('Thanks.', { fault: 'overloaded' }, { text: 'The parts compute values.' }, answer());
  expect(h.state).toMatchObject({ conclusions: [{ author: 'summarizer' }], notice: null });
});

test('when the summarizer stays overloaded, the digest is used and the user is told', async () => {
  const h = await movedOn({ advisorMode: 'automatic' });
  await h.say('Thanks.', ...Array.from({ length: 8 }, () => ({ fault: 'overloaded' }) as const), answer());
  expect(h.state.conclusions).toMatchObject([{ author: 'digest' }]);
  expect(h.state.notice!.text).toMatch(/squashed with the digest\. The API is overloaded\./);
});

test('a conversation that is closed takes no more events', async () => {
  const h = await Harness.start();
  await h.say('Hello.');
  const open = h.host.current;
  await h.host.showNone();
  expect(() => open.append({ type: 'settings', at: 0, title: 'Late' })).toThrow(/is closed/);
});

test('a queued summary outlives a wider squash that is undone', async () => {
  const h = await paused({});
  await queue(h, { from: 2, to: 3 });
  await h.squash({ from: 1, to: 9 });
  undoOrRedo(h.host.current, 'undo');
  await h.post({ type: 'preview', range: { from: 2, to: 3 } });
  expect(h.state.preview!.summary).toBe('Mine.');
});

test('what the user queues while an automatic summary is being written wins', async () => {
  const h = await movedOn({ keepWarm: true, advisorMode: 'automatic' });
  h.api.script(async () => (await queue(h, { from: 1, to: 9 }), { text: 'Theirs.' }));
  await h.wait(120 * MINUTE);
  await expect.poll(() => h.wait(MINUTE).then(() => h.state.conclusions)).toMatchObject([{ author: 'user' }]);
});

test('nothing is spent on a conversation that has finished off screen', async () => {
  const h = await paused({ keepWarm: true });
  await h.say('More.', async () => (await h.host.showNone(), answer()));
  await h.wait(120 * MINUTE);
  expect(warmings(h)).toEqual([]);
  await h.post({ type: 'closeOffScreen', path: h.state.offScreen[0]!.path });
  expect(h.host.all).toEqual([]);
});
