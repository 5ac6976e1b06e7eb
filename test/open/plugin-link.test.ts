// The editor's side against a scripted plugin, for what the real one does only when something is wrong.

import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { totalsOf } from '../../src/conversation/context';
import type { Squash } from '../../src/conversation/cuts';
import { squashesOf } from '../../src/conversation/history';
import { inOneGo } from '../../src/conversation/long-work';
import { pinNote, pinTurn, undoOrRedo } from '../../src/open/changes';
import { ledgerRow } from '../../src/plugin/client-compaction';
import { type Heartbeat, type PluginAnswer, pluginFiles, PluginRequest } from '../../src/plugin-protocol';
import { prepare, unlessRefused } from '../../src/rewrite/prepare';
import { replacePrivately } from '../../src/storage/disk';
import { Harness, largeFiles } from '../support/harness';
import { builtText, conclusionLines, HookBuilder } from '../transcripts/hook-builder';
import { isWindows } from '../support/platform';

const RANGE = { from: 2, to: 4 };
const soon = <Value>(value: () => Value) => vi.waitUntil(value, { timeout: 30_000, interval: 10 });
const writeJson = (path: string, value: object) => replacePrivately(path, [Buffer.from(JSON.stringify(value))]);

async function running(change: Partial<Heartbeat> = {}, thinking?: string) {
  const harness = await Harness.start();
  const recorded = new HookBuilder();
  recorded.now = harness.clock.now() - 60_000;
  recorded.user('Explain the parts.');
  for (const [path, text] of Object.entries(largeFiles(6))) recorded.read(path, text, { thinking });
  const path = recorded.answer('They compute values.').write();
  const files = pluginFiles(path);
  const beat = (fields: Partial<Heartbeat> = {}) =>
    writeJson(files.heartbeat, {
      protocol: 1,
      pluginVersion: '0.1.0',
      clientVersion: '2.1.358',
      instance: 'one',
      // Ahead of the clock, so that it lasts for the whole test.
      at: Date.now() + 600_000,
      isRunning: false,
      advisorMode: 'suggest',
      window: 200_000,
      ...fields,
    });
  beat(change);
  await harness.host.openFile(path);
  const inbox = () => (existsSync(files.inbox) ? readdirSync(files.inbox) : []);
  const take = async () => {
    const file = join(files.inbox, await soon(() => inbox()[0]));
    const request = PluginRequest.parse(JSON.parse(readFileSync(file, 'utf8')));
    const modes = [files.inbox, file].map((each) => statSync(each).mode & 0o777);
    rmSync(file);
    const answer = (answered: PluginAnswer) => writeJson(join(files.answers, `${request.id}.json`), answered);
    return { request, modes, answer };
  };
  const rested = () => soon(() => !harness.host.current.isBusy);
  return { harness, recorded, path, files, beat, inbox, take, rested };
}

test('a refusal is told with its reason, keeps the summary, and offers the copy', async () => {
  const { harness, take, rested, files } = await running();
  await harness.squash(RANGE, 'Typed.');
  const { modes, answer } = await take();
  if (!isWindows) expect(modes).toEqual([0o700, 0o600]);
  answer({ state: 'refused', problem: 'Not today.' });
  await rested();
  expect(harness.state.notice).toMatchObject({
    text: expect.stringContaining('Not today.'),
    actions: [{ command: 'applyToCopy' }],
  });
  expect(harness.state.preview).toMatchObject({ summary: 'Typed.', waiting: false });
  expect([harness.conversation.conclusions, readdirSync(files.answers)]).toEqual([[], []]);

  await harness.post({ type: 'editSummary', summary: 'Typed again.' });
  harness.host.current.plugin!.applyToCopy();
  expect(harness.conversation.conclusions[0]!.squash.body.summary).toBe('Typed again.');
  expect([harness.state.preview, harness.state.header?.client?.isBehind]).toEqual([null, true]);
});

test('a refused rebase keeps its choices, and goes to the copy as it was', async () => {
  const { harness, take, rested } = await running();
  const { rebaser, plugin } = harness.host.current;
  rebaser.signals.on('changed', () => {});
  rebaser.setTarget(30_000);
  await rebaser.settled();
  const { key } = rebaser;
  await rebaser.apply('now', key!);
  (await take()).answer({ state: 'refused', problem: 'Not today.' });
  await rested();
  rebaser.begin();
  expect([rebaser.waiting, rebaser.key]).toEqual([undefined, key]);
  plugin!.applyToCopy();
  await soon(() => rebaser.appliedTo);
});

test.each([
  ['ends', ({ files }: Awaited<ReturnType<typeof running>>) => rmSync(files.heartbeat)],
  ['is killed', ({ beat }: Awaited<ReturnType<typeof running>>) => beat({ at: Date.now() - 60_000 })],
  ['starts again', ({ beat }: Awaited<ReturnType<typeof running>>) => beat({ instance: 'two' })],
])('when the client %s, the request is taken back and nothing is lost', async (_, end) => {
  const scene = await running();
  const { harness, inbox, rested } = scene;
  await harness.squash(RANGE, 'Typed.');
  await soon(() => inbox().length === 1);
  end(scene);
  await rested();
  expect(harness.state.notice?.text).toContain('before it answered');
  expect([inbox(), harness.state.preview?.summary, harness.conversation.conclusions]).toEqual([[], 'Typed.', []]);
});

test.each([
  [{ refusal: 'Your organisation forbids it.' }, 'Your organisation forbids it.'],
  [{ protocol: 2 }, 'another version'],
])('with the heartbeat %j, the reason is shown and Apply goes to the copy', async (heartbeat, reason) => {
  const { harness, inbox } = await running(heartbeat);
  expect(harness.state.header?.client?.refusal).toContain(reason);
  await harness.squash(RANGE);
  expect([harness.conversation.conclusions.length, inbox()]).toEqual([1, []]);
});

test('a change that the transcript shows counts as made, though its answer never comes', async () => {
  const { harness, recorded, path, files, take, rested } = await running();
  await harness.squash(RANGE, 'Typed.');
  const { request } = await take();
  const [cut] = request.type === 'rewrite' ? request.cuts.filter((each) => each.type === 'squash') : [];
  const { context } = recorded;
  recorded.announce({ type: 'rewrite', at: recorded.now, cuts: [cut] });
  recorded
    .hook([context[0]!, ...conclusionLines(cut!), ...context.slice(7)])
    .user('Go on.')
    .write(path);
  rmSync(files.heartbeat);
  await rested();
  await soon(() => harness.conversation.conclusions.length === 1);
  expect([harness.state.notice?.level === 'error', harness.state.preview]).toEqual([false, null]);
});

test('a queued squash goes to the client when the cache is cold, and to review if that refuses', async () => {
  const { harness, take } = await running();
  await harness.post({ type: 'preview', range: RANGE });
  await harness.post({ type: 'editSummary', summary: 'Queued.' });
  await harness.post({ type: 'apply', when: 'cold' });
  const waited = harness.wait(2 * 3_600_000);
  const { request, answer } = await take();
  expect(request).toMatchObject({ cuts: [{ ...RANGE, body: { summary: 'Queued.' } }] });
  answer({ state: 'refused', problem: 'Not today.' });
  await waited;
  expect(harness.state.proposals).toMatchObject([{ ...RANGE, until: 'review' }]);
  expect(harness.state.notice?.text).toContain('Not today.');
});

test('a summary that the client refuses leaves the text, and spends nothing on the API key', async () => {
  const { harness, take } = await running();
  await harness.post({ type: 'preview', range: RANGE });
  await harness.post({ type: 'editSummary', summary: 'Typed.' });
  const written = harness.post({ type: 'writeSummary', steer: '' });
  (await take()).answer({ state: 'refused', problem: 'Send a prompt first.' });
  await written;
  expect(harness.state.preview).toMatchObject({
    summary: 'Typed.',
    warning: expect.stringContaining('Send a prompt first.'),
  });
  expect(harness.requests).toEqual([]);
});

test("the header has the client's countdown and window, and the plugin gets the user's mode, pins and dismissals", async () => {
  const { harness, files, beat } = await running();
  const wishes = () => JSON.parse(readFileSync(files.wishes, 'utf8'));
  expect(wishes()).toEqual({ pins: [], dismissed: [] });
  harness.host.services.chosenAdvisorMode = () => 'manual';
  await harness.post({ type: 'pin', turn: 3 });
  await harness.post({ type: 'dismissSuggestion', range: RANGE });
  expect(wishes()).toEqual({ advisorMode: 'manual', pins: [{ turn: 3 }], dismissed: [RANGE] });

  const expiresAt = harness.clock.now() + 123_000;
  beat({ at: Math.max(Date.now(), harness.clock.now()), cache: { expiresAt, lifetime: '1h' } });
  await soon(() => harness.state.header?.cache.expiresAt === expiresAt);
  expect(harness.state.header?.window).toBe(200_000);
});

async function squashedInClient() {
  const scene = await running({}, '');
  const { harness, recorded, path, take, rested } = scene;
  const tokensBefore = harness.conversation.contextTokens;
  const thinking = totalsOf(harness.conversation.context).thinkingEnd;
  await harness.squash(RANGE, 'Typed.');
  const { request, answer } = await take();
  const cut = (request.type === 'rewrite' && request.cuts[0]) as Squash;
  const { context } = recorded.announce({ type: 'rewrite', at: recorded.now, cuts: [{ ...cut, id: 1 }] });
  recorded.hook([context[0]!, ...conclusionLines(cut), ...context.slice(10)]).write(path);
  answer({ state: 'applied' });
  await rested();
  return { ...scene, tokensBefore, thinking };
}

test("an undo's forecast leaves out the thinking that the client cannot bring back", async () => {
  const { harness, tokensBefore, thinking } = await squashedInClient();
  expect(thinking).toBeGreaterThan(0);
  expect(harness.state.header?.undo?.forecast.tokensAfter).toBe(tokensBefore - thinking);
});

test('the timeline follows the client to its next conversation, and can go back', async () => {
  const { harness, path, files } = await running();
  const transcript = new HookBuilder().user('Something else.').write();
  writeJson(files.forwarding, { instance: 'one', transcript });
  rmSync(files.heartbeat);
  await soon(() => harness.state.notice?.actions[0]?.command === 'goBack');
  expect(harness.host.current.path).toBe(transcript);
  await harness.host.goBack();
  expect(harness.host.current.path).toBe(path);
});

test('an undo that the client refuses is never told as made', async () => {
  const { harness, take } = await squashedInClient();
  const ended = vi.fn<(isApplied: boolean) => void>();
  undoOrRedo(harness.host.current, 'undo', undefined, ended);
  const undo = await take();
  expect([undo.request.type, ended.mock.calls]).toEqual(['undo', []]);
  undo.answer({ state: 'refused', problem: 'Not today.' });
  await soon(() => ended.mock.calls.length);
  expect(ended.mock.calls).toEqual([[false]]);
});

test.each([true, false])(
  "after the client's compaction, pins are sent if it has our ledger (%s)",
  async (hasLedger) => {
    const { harness, recorded, path } = await running();
    const open = harness.host.current;
    await pinTurn(open, 3);
    await pinNote(open, 'Never touch legacy/');
    const added = hasLedger ? [builtText('user', ledgerRow(open)!.text)] : [];
    recorded.hook(added, 'All of it.').user('Go on.').answer('Done.').write(path);
    await soon(() => harness.conversation.conclusions.length > 0 && harness.state.conclusions.length > 0);
    expect(harness.state.pins.map(({ unsent }) => !unsent)).toEqual([hasLedger, hasLedger]);
  },
);

test.each([
  ['Typed.', null],
  ['Written elsewhere.', expect.objectContaining({ summary: 'Typed.' })],
])('an open preview ends when the client makes its very squash, and no other (%s)', async (summary, preview) => {
  const { harness, recorded, path } = await running();
  await harness.post({ type: 'preview', range: RANGE });
  await harness.post({ type: 'editSummary', summary: 'Typed.' });
  const wish = { type: 'squash', ...RANGE, author: 'user', summary } as const;
  const { event } = unlessRefused(inOneGo(prepare(harness.host.current, [wish])));
  const { context } = recorded.announce(event);
  recorded
    .hook([context[0]!, ...conclusionLines(squashesOf(event)[0]!), ...context.slice(7)])
    .user('Go on.')
    .write(path);
  await soon(() => harness.state.conclusions.length === 1);
  expect(harness.state.preview).toEqual(preview);
});
