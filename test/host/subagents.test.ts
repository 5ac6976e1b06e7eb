import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { diskFiles } from '../../src/agent/tools/files/text-files';
import { planRevert } from '../../src/agent/tools/revert/revert';
import { textOf } from '../../src/conversation/blocks';
import type { ReplyTurn } from '../../src/conversation/turn';
import { fork } from '../../src/host/actions';
import type { Reply } from '../support/api/stand-in';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';

const REPORT = 'The limit is quotaCeiling, in src/part2.ts:7.';
const task = (description: string, prompt = `Do this: ${description}.`) => ({
  name: 'subagent',
  input: { description, prompt },
});
const delegate = (prompt?: string): Reply => ({ thinking: 'Hand it on.', calls: [task('Find the limit', prompt)] });
const resultsOf = (h: Harness, n = 2) =>
  (h.conversation.turn(n) as ReplyTurn).results.map((each) => ({ ...each, text: textOf(each.body.content) }));
const openSubagent = (h: Harness) => h.post({ type: 'openSubagent', turn: 2, call: 0 });

/** Leaves a subagent waiting for the approval of a command. */
async function asking(h: Harness, command = 'touch made.txt') {
  h.decide = undefined;
  const done = h.say('Look into it.', delegate(), call('bash', { command }, { text: 'Halfway there.' }));
  return { done, question: await h.question() };
}

/** Two subagents side by side, each of which takes `step` and then answers. */
function sideBySide(h: Harness, step: (name: string) => Reply) {
  h.api.respond(({ body }) => {
    const name = /Do this: (\w+)/.exec(JSON.stringify(body.messages[0]))?.[1];
    return name && body.messages.length === 1 ? step(name) : answer(`Report of ${name}.`);
  });
  return h.say('Look into both.', { calls: [task('left'), task('right')] });
}

test('only the report enters the parent, which pays for all, and recall has it after a squash', async () => {
  const h = await Harness.start({ files: largeFiles(3) });
  await h.say('Look into it.', delegate(), ...readParts(1, 2), answer(REPORT), ...readParts(3), answer());
  expect(resultsOf(h)).toMatchObject([{ outcome: 'ok', text: REPORT, detail: '4 turns' }]);
  expect(h.lastSent).not.toContain('compute(1, 150)');
  expect(JSON.stringify(h.requests[1]!.body.messages)).not.toContain('Look into it.');
  expect(h.requests[4]!.usage!.cache_read_input_tokens).toBeGreaterThan(0);
  expect(h.conversation.turns.map(({ n }) => h.host.current.cache.missAt(n)).filter(Boolean)).toEqual([]);

  const own = h.conversation.events.flatMap((event) =>
    event.type === 'request' && event.purpose === 'agent' ? h.catalog.dollars(event.model, event.usage)! : [],
  );
  const total = h.state.header!.dollars!;
  await openSubagent(h);
  expect(total).toBeCloseTo(own.reduce((a, b) => a + b) + h.state.header!.dollars!, 9);
  await h.host.goBack();

  await h.squash({ from: 2, to: 3 }, 'Looked.');
  await h.say('Where was it?', call('recall', { query: 'quotaCeiling' }), answer());
  expect(resultsOf(h, 6)[0]!.text).toContain(REPORT);
  expect(h.api.rejected).toEqual([]);
});

test('it cannot edit, nest, ask or leave a job running, and its task attaches nothing', async () => {
  const h = await Harness.start({ files: largeFiles(1), settings: { approvalMode: 'acceptEdits' } });
  const calls = [
    { name: 'write', input: { path: 'made.txt', content: 'x' } },
    task('Deeper'),
    { name: 'ask', input: { questions: [{ question: 'Which?' }] } },
    { name: 'bash', input: { command: 'touch made.txt', background: true } },
  ];
  await h.say('Look into it.', delegate('See @src/part1.ts'), { calls }, answer(REPORT), answer());
  const { tools, messages } = h.requests[1]!.body;
  expect(JSON.stringify(tools)).not.toMatch(/"name":"(edit|write|subagent|ask|plan|todo|job)"|background/);
  expect(JSON.stringify(messages)).not.toContain('compute(');
  expect(existsSync(join(h.workspace, 'made.txt'))).toBe(false);
  await openSubagent(h);
  expect(resultsOf(h).map(({ outcome }) => outcome)).toEqual(['failed', 'failed', 'failed', 'failed']);
});

test('its approval names it, and what its command changed is in the ledger and named by a revert', async () => {
  const h = await Harness.start({ files: largeFiles(1) });
  const { done, question } = await asking(h);
  expect(h.state.activity).toMatchObject({ approval: { subagent: 'Find the limit', subject: 'touch made.txt' } });
  h.api.script(answer(REPORT), ...readParts(1), answer());
  question.answer({ allow: true });
  await done;
  expect(resultsOf(h)[0]!.text).toContain('[Its commands changed: made.txt]');
  await h.squash({ from: 2, to: 3 });
  expect(h.conversation.conclusions[0]!.squash.body.ledger).toContain('made.txt');
  expect((await planRevert(h.conversation, 1, diskFiles)).unrestorable).toEqual([
    { path: 'made.txt', reason: 'A command changed it in turn 2.' },
  ]);
});

test('a denial and its reason reach both agents', async () => {
  const h = await Harness.start();
  const { done, question } = await asking(h);
  question.answer({ allow: false, reason: 'Never touch files.' });
  await done;
  expect(JSON.stringify(h.requests[2]!.body.messages)).toContain('Never touch files.');
  expect(resultsOf(h)[0]!.text).toContain('[It was not allowed to run: bash touch made.txt]');
  expect(h.conversation.turn(3)).toMatchObject({ kind: 'prompt', event: { title: 'Never touch files.' } });
});

test('plan mode holds for it too', async () => {
  const h = await Harness.start({ settings: { approvalMode: 'plan' } });
  await h.say('Plan.', delegate(), call('bash', { command: 'touch made.txt' }), answer(REPORT), answer());
  expect(resultsOf(h)[0]).toMatchObject({ outcome: 'ok', changes: [] });
  expect(existsSync(join(h.workspace, 'made.txt'))).toBe(false);
});

test('two that ask at once are answered one after the other', async () => {
  const h = await Harness.start();
  h.decide = undefined;
  const done = sideBySide(h, (name) => call('bash', { command: `touch ${name}` }));
  const first = await h.question();
  await vi.waitUntil(() => h.requests.length === 3);
  expect(h.state.offScreen.map(({ state }) => state)).toEqual(['subagent', 'subagent']);
  first.answer({ allow: true });
  const second = await h.question();
  second.answer({ allow: false });
  await done;
  expect([first, second].map(({ approval }) => existsSync(join(h.workspace, approval.subagent!)))).toEqual([
    true,
    false,
  ]);
  expect(resultsOf(h).map(({ text }) => text.split('\n')[0])).toEqual(['Report of left.', 'Report of right.']);
});

test('their spending counts toward the limit, and one refusal pauses them all', async () => {
  const h = await Harness.start({ files: largeFiles(1, 2_000) });
  await h.say('Hello.', answer());
  h.settings.spendLimit = h.state.header!.dollars!;
  const asked: string[] = [];
  h.decide = ({ tool }) => (asked.push(tool), { allow: false });
  await sideBySide(h, () => ({ ...call('read', { path: 'src/part1.ts' }), text: 'word '.repeat(3_000) }));
  expect(asked).toEqual(['spend']);
  expect(resultsOf(h, 4).map(({ outcome }) => outcome)).toContain('failed');
  expect(h.state.notice!.text).toContain('Paused after spending');
});

test('its timeline opens while it runs, is answered there, and stays after its end and a reload', async () => {
  const h = await Harness.start();
  const { done, question } = await asking(h);
  const parent = h.host.current.path;
  expect((await h.ask('turn', { n: 2 })).calls[0]!.hasSubagent).toBe(true);
  await openSubagent(h);
  expect(h.state).toMatchObject({ header: { title: 'Find the limit', isSubagent: true }, offScreen: [] });
  h.api.script(answer(REPORT), answer());
  await h.post({ type: 'decide', id: question.approval.id, decision: { allow: true } });
  await done;
  expect(h.posted).toContainEqual({
    type: 'turns',
    rows: expect.arrayContaining([expect.objectContaining({ title: REPORT })]),
  });
  expect(h.state.offScreen).toMatchObject([{ path: parent, state: 'done' }]);

  await h.restart();
  expect(h.conversation.turns.at(-1)!.event.title).toBe(REPORT);
  await h.host.goBack();
  expect(h.host.current.path).toBe(parent);
  expect((await h.host.library.list()).map(({ path }) => path)).toEqual([parent]);
});

test('Stop stops it with its parent, and Stop Subagent lets the parent go on', async () => {
  const h = await Harness.start();
  const { done } = await asking(h);
  await h.host.stop();
  await done;
  expect(resultsOf(h)[0]!.text).toBe(
    'The subagent did not finish. Stopped by the user. Its last words:\n\nHalfway there.',
  );
  expect(h.requests).toHaveLength(2);

  const again = await asking(h);
  await h.post({ type: 'stopOffScreen', path: h.state.offScreen[0]!.path });
  await again.done;
  expect(h.conversation.turns.at(-1)!.event.title).toBe('Done.');
  expect(h.api.rejected).toEqual([]);
});

test('a reload under it is not called a stop by the user', async () => {
  const h = await Harness.start();
  const { question } = await asking(h, 'touch started; sleep 60');
  question.answer({ allow: true });
  await vi.waitUntil(() => existsSync(join(h.workspace, 'started')), 30_000);
  await h.restart();
  for (const step of [() => openSubagent(h), () => h.host.goBack()]) {
    await step();
    expect(resultsOf(h)[0]!.text).toContain('Interrupted, because the window closed or reloaded.');
    expect(h.conversation.turn(2)!.stopped).toBe('closing');
  }
});

test('a fault of its own fails the call, and the parent goes on', async () => {
  const h = await Harness.start();
  await h.say('Look into it.', delegate(), { fault: 'billing' }, answer());
  expect(resultsOf(h)).toMatchObject([{ outcome: 'failed', text: expect.stringContaining('did not finish') }]);
  expect(h.state.notice).toBeNull();
});

test('a fork keeps its log, and deleting a conversation leaves none', async () => {
  const h = await Harness.start();
  await h.say('Look into it.', delegate(), answer(REPORT), answer());
  const { path } = h.host.current;
  await fork(h.host, 3);
  const forked = h.host.current.path;
  await h.host.remove(path);
  await openSubagent(h);
  expect(h.state.header!.title).toBe('Find the limit');
  await h.host.remove(forked);
  expect(h.host.shown).toBeUndefined();
  expect(readdirSync(dirname(path)).filter((name) => name.includes('.jsonl'))).toEqual([]);
});
