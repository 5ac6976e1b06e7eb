import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { editPrompt } from '../../src/host/send';
import { openLog } from '../../src/storage/log-file';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';
import { isRunning } from '../support/processes';
import { isWindows } from '../support/platform';

const SERVER = 'echo $$ > pid; echo listening; while [ ! -e go ]; do sleep 0.05; done; echo served; sleep 600';
const start = (command = SERVER) => call('bash', { command, background: true });
const listening = call('job', { id: 1, until: 'never', wait_seconds: 0 });
const pidOf = (h: Harness) =>
  vi.waitUntil(() => readFileSync(join(h.workspace, 'pid'), { encoding: 'utf8', flag: 'a+' }).trim(), 20_000);
/** On Windows, `$$` is a number of Git's bash, which the system does not know. */
const testWithPid = test.skipIf(isWindows);
const count = (text: string, part: string) => text.split(part).length - 1;

testWithPid('a job outlasts its call, gives each line once, and is stopped by the agent', async () => {
  const h = await Harness.start();
  const asked: unknown[] = [];
  h.decide = (approval) => (asked.push(approval), { allow: true });
  await h.say('Serve.', start(), answer());
  const pid = await pidOf(h);
  expect(asked).toMatchObject([{ tool: 'bash', background: true }]);
  expect([isRunning(pid), h.state.jobs]).toEqual([true, [{ id: 1, command: SERVER }]]);

  await h.say(
    'Query.',
    call('bash', { command: 'touch go' }),
    call('job', { id: 1, until: 'served' }),
    listening,
    answer(),
  );
  expect([count(h.lastSent, 'listening\\n'), count(h.lastSent, 'served\\n')]).toEqual([1, 1]);
  expect(h.lastSent).toContain('(no new output)\\nJob 1 is running.');
  expect(await h.ask('jobOutput', { id: 1 })).toBe('listening\nserved\n');

  await h.say('Enough.', call('job', { id: 1, stop: true }), answer());
  expect([isRunning(pid), h.state.jobs, count(h.lastSent, 'Job 1 is over: Stopped by the agent.')]).toEqual([
    false,
    [],
    1,
  ]);
  expect(asked).toHaveLength(2);
});

test('a job that ends is waited for, and one that fails says how', async () => {
  const h = await Harness.start();
  await h.say('Build.', start('sleep 1; echo broken; exit 3'), call('job', { id: 1, wait_seconds: 60 }), answer());
  expect(h.lastSent).toContain('broken\\nJob 1 is over: Exit code 3.');
});

testWithPid("the user's Stop is told once, also when the prompt that carried it is taken back", async () => {
  const h = await Harness.start();
  await h.say('Serve.', start(), answer());
  const pid = await pidOf(h);
  await h.post({ type: 'stopJob', id: 1 });
  expect(isRunning(pid)).toBe(false);
  await h.say('Typo.', { fault: 'badRequest' });
  editPrompt(h.host);
  await h.say('Next.', answer());
  await h.say('And on.', answer());
  expect(count(h.lastSent, 'Job 1 is over: Stopped by the user.')).toBe(1);
});

testWithPid('stopping the agent ends its wait and not the job', async () => {
  const h = await Harness.start();
  await h.say('Serve.', start(), answer());
  const waiting = h.say('Wait.', call('job', { id: 1, wait_seconds: 600 }));
  await vi.waitUntil(() => h.conversation.events.at(-1)!.type === 'toolStarted', 20_000);
  await h.host.stop();
  await waiting;
  expect(isRunning(await pidOf(h))).toBe(true);
});

testWithPid('a job ends with the window, the agent is told, and its number is not used again', async () => {
  const h = await Harness.start();
  await h.say('Serve.', start(), answer());
  const pid = await pidOf(h);
  await h.restart();
  expect([isRunning(pid), h.state.jobs]).toEqual([false, []]);
  await h.say('Again.', listening, start('sleep 600'), call('job', { id: 9 }), answer());
  for (const told of [
    '<note>\\nJob 1 is over: It ended with its window',
    'Its output is gone',
    'There is no job 9. Running: 2.',
  ])
    expect(h.lastSent).toContain(told);
});

testWithPid('a job goes on while another conversation is on screen', async () => {
  const h = await Harness.start();
  await h.say('Serve.', start(), answer());
  const { path } = h.host.current;
  await h.host.showNone();
  expect([isRunning(await pidOf(h)), h.state.offScreen[0]?.state]).toEqual([true, 'serving']);
  await h.host.openFile(path);
  expect(h.state.jobs).toHaveLength(1);
});

testWithPid('a job goes on when another window writes to its conversation and takes it to be over', async () => {
  const h = await Harness.start();
  await h.say('Serve.', start(), answer());
  const { path, conversation } = h.host.current;
  const told = { ...h.host.current.note('Job 1 is over.'), job: { id: 1, ending: 'Gone' } };
  (await openLog(path)).append(told);
  await vi.waitUntil(() => h.conversation !== conversation, 30_000);
  expect([isRunning(await pidOf(h)), h.state.jobs.length]).toEqual([true, 1]);
  await h.say('Go on.', answer());
  await h.say('And on.', answer());
  expect(count(h.lastSent, '<note>\\nJob 1 is running.')).toBe(1);
});

test('the user is told of a job that ends by itself while the agent rests, and not of one that is stopped', async () => {
  const h = await Harness.start();
  await h.say('Serve.', start('until [ -e go ]; do sleep 0.05; done; echo No port.; exit 3'), start(), answer());
  await h.post({ type: 'stopJob', id: 2 });
  expect(h.state.notice).toBeNull();
  writeFileSync(join(h.workspace, 'go'), '');
  await vi.waitUntil(() => h.state.notice, 20_000);
  expect(h.state.notice!.text).toMatch(/^Job 1 is over: Exit code 3\.\nIt ran: until .*\nIt last printed: No port\.$/);
});

testWithPid('a handoff takes the running jobs along', async () => {
  const h = await Harness.start({ files: largeFiles(1) });
  await h.say('Serve.', start(), start('sleep 600'), ...readParts(1), answer());
  await h.say('/handoff');
  await h.post({ type: 'apply', when: 'now' });
  expect([h.conversation.title, h.state.jobs.length, h.state.offScreen]).toEqual(['Handoff: Serve.', 2, []]);
  await h.post({ type: 'stopJob', id: 2 });
  await h.say('Go on.', call('bash', { command: 'touch go' }), call('job', { id: 1, until: 'served' }), answer());
  expect(h.lastSent).toMatch(/Job 2 is over: Stopped by the user.*served\\nJob 1 is running/);
  expect(h.conversation.turn(4)!.event).toMatchObject({ calls: [{ target: 'Output of job 1' }] });
  const pid = await pidOf(h);
  await h.host.close();
  expect([isRunning(pid), h.api.rejected]).toEqual([false, []]);
});

test('a ledger lists a running job, and the end of one that an earlier ledger lists', async () => {
  const h = await Harness.start({ files: largeFiles(3) });
  await h.say('Serve.', start('sleep 600'), ...readParts(1), answer());
  await h.squash({ from: 1, to: 4 });
  await h.post({ type: 'stopJob', id: 1 });
  await h.say('Next.', ...readParts(2), answer());
  await h.squash({ from: 5, to: 7 });
  const ledgers = () => h.conversation.conclusions.map(({ squash }) => squash.body.ledger);
  expect(ledgers()[0]).toContain('no end seen:\n- `sleep 600`, job 1');
  expect(ledgers()[1]).toContain('Job 1: Stopped by the user');
  await h.say('More.', ...readParts(3), answer());
  await h.squash({ from: 1, to: 10 });
  expect(ledgers()[0]).toContain('`sleep 600`, job 1: Stopped by the user');
  expect(ledgers()[0]).not.toContain('no end seen');
});

test('a test run in the background is no passed check, and plan mode starts no job', async () => {
  const h = await Harness.start();
  await h.say('Test.', start('sleep 600; npm test'), answer());
  expect(h.conversation.turn(2)!.event).toMatchObject({ calls: [{ kind: 'run' }] });
  h.settings.approvalMode = 'plan';
  await h.say('Plan.', start('npm run dev'), answer());
  expect([h.state.jobs.length, h.lastSent.includes('Plan mode is read-only')]).toEqual([1, true]);
});

test('the ninth job is refused, and the key never shows', async () => {
  const h = await Harness.start({ files: { 'a.txt': '' } });
  const calls = Array.from({ length: 9 }, () => start('tail -f a.txt').calls![0]!);
  await h.say('Many.', { calls }, answer());
  expect([h.state.jobs.length, h.lastSent.includes('which is the limit')]).toEqual([8, true]);
  const halves = `printf %s ${h.api.key.slice(0, 9)} >> a.txt; echo ${h.api.key.slice(9)} end >> a.txt`;
  await h.say('Print.', call('bash', { command: halves }), call('job', { id: 1, until: 'end' }), answer());
  expect(h.lastSent).toContain('[redacted API key] end');
  expect(await h.ask('jobOutput', { id: 1 })).not.toContain(h.api.key);
});
