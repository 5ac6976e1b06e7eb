import { expect, test, vi } from 'vitest';
import { Attention } from '../../src/host/attention';
import { call, Harness } from '../support/harness';

async function start() {
  const h = await Harness.start();
  h.decide = undefined;
  const attention = new Attention(h.host);
  const review = (isVisible = true) =>
    attention
      .review(isVisible)
      .map(({ open, need, isNews }) => `${open.conversation.title} ${need}${isNews ? '!' : ''}`);
  return { h, review };
}

test.each([
  [call('bash', { command: 'touch a' }), 'needs approval'],
  [call('ask', { questions: [{ question: 'Which?' }] }), 'has a question'],
  [call('plan', { plan: '# Plan' }), 'has a plan for you'],
])('behind a hidden sidebar, a question is news once: %#', async (reply, need) => {
  const { h, review } = await start();
  void h.say('First', reply);
  await h.question();
  expect([review(false), review(false), review()]).toEqual([[`First ${need}!`], [`First ${need}`], []]);
});

test('a question that the user has left counts, but is no news, and can be stopped from afar', async () => {
  const { h, review } = await start();
  void h.say('First', call('bash', { command: 'touch a' }));
  await h.question();
  expect(review()).toEqual([]);
  await h.host.showNone();
  expect(review()).toEqual(['First needs approval']);
  await h.post({ type: 'stopOffScreen', path: h.state.offScreen[0]!.path });
  expect(review()).toEqual([]);
  expect(h.state.offScreen).toMatchObject([{ state: 'stopped' }]);
});

test('a subagent off screen asks in the name of its parent, and not at all while its timeline is shown', async () => {
  const { h, review } = await start();
  const leave = async () => (await h.host.showNone(), call('bash', { command: 'touch a' }));
  void h.say('First', call('subagent', { description: 'Look', prompt: 'Look.' }), leave);
  await vi.waitUntil(() => h.state.offScreen[0]?.state === 'asking', 30_000);
  expect(review()).toEqual(['First needs approval!']);
  await h.host.openFile(h.state.offScreen[0]!.path);
  await h.host.openFile(h.state.offScreen[0]!.path);
  expect(h.state.header!.isSubagent).toBe(true);
  expect([review(), review(false)]).toEqual([[], ['First needs approval']]);
});
