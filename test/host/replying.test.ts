import { expect, test } from 'vitest';
import { answer, call, Harness } from '../support/harness';

async function waitingFor(reply: ReturnType<typeof call>, options?: Parameters<typeof Harness.start>[0]) {
  const h = await Harness.start(options);
  h.decide = undefined;
  const done = h.say('Build.', reply, answer());
  await h.question();
  return { h, done };
}

test('a message is the reply to a question that waits', async () => {
  const { h, done } = await waitingFor(call('ask', { questions: [{ question: 'Which store?' }] }));
  await Promise.all([h.say('SQLite, please.'), done]);
  expect(h.lastSent).toMatch(/replied with a message.*SQLite, please\./);
  expect(h.api.rejected).toEqual([]);
});

test('a message approves no plan', async () => {
  const { h, done } = await waitingFor(call('plan', { plan: '# Tabs' }), { settings: { approvalMode: 'plan' } });
  await Promise.all([h.say('Use spaces.'), done]);
  expect(h.lastSent).toMatch(/The plan is not approved.*Use spaces\./);
  expect(h.state.approvalMode).toBe('plan');
});

test('a message leaves the approval of a call waiting', async () => {
  const { h } = await waitingFor(call('bash', { command: 'touch a' }));
  await h.say('Then test it.');
  expect(h.state).toMatchObject({ activity: { state: 'asking' }, queued: ['Then test it.'] });
});
