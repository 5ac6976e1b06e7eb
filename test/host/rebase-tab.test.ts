import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { type TabKind, TabPage } from '../../src/host/rebase-tab/tab-page';
import { undoOrRedo } from '../../src/open/changes';
import type { FromTab, TabState } from '../../src/rebase-protocol';
import { waitingEpisodes } from '../../src/strategy/waiting-episodes';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';
import { TranscriptBuilder } from '../support/transcript-builder';

const TOPICS = ['parser', 'router', 'billing', 'search'];

function addTask(recorded: TranscriptBuilder, topic: string) {
  recorded.now += 7_200_000;
  recorded.user(`New task: explain how the ${topic} module is put together.`);
  for (const [path, text] of Object.entries(largeFiles(6))) recorded.read(`${topic}/${path}`, text);
  recorded.answer(`The ${topic} module computes its values in six parts.`);
}

async function transcript() {
  const harness = await Harness.start();
  const recorded = new TranscriptBuilder();
  for (const topic of TOPICS) addTask(recorded, topic);
  const path = recorded.write();
  await harness.host.openFile(path);
  return { harness, recorded, path };
}

async function openTab({ host }: Harness, kind: TabKind = 'rebase') {
  const state = {} as TabState;
  const close = vi.fn();
  const send = (patch: object) => void Object.assign(state, structuredClone(patch));
  const page = new TabPage(host, { send, close, runCommand: async () => undefined }, kind);
  onTestFinished(() => page.dispose());
  const post = async (message: FromTab) => {
    await page.receive(message);
    await host.current.rebaser.settled();
    await setImmediate();
  };
  await post({ type: 'ready' });
  const apply = (when: 'now' | 'cold' = 'now') => post({ type: 'apply', when, key: state.plan!.key! });
  const type = (summary: string) => post({ type: 'editSummary', range: state.detail!, summary });
  return { page, state, close, post, apply, type, actions: () => state.plan!.choices.map(({ action }) => action) };
}

test('what the tab shows is applied as one step, and an undo brings the plan back', async () => {
  const { harness } = await transcript();
  const { state, post, apply, type, actions } = await openTab(harness);
  const before = harness.conversation.contextTokens;
  await type('Six parts.');
  await post({ type: 'choose', turn: state.rows![1]!.from, choice: { action: 'trim' } });
  const [planned, { tokensAfter }] = [actions(), state.plan!];
  await apply();
  expect(harness.conversation.contextTokens).toBe(tokensAfter);
  expect(harness.conversation.conclusions[0]!.squash.body.summary).toBe('Six parts.');
  expect(harness.conversation.conclusions[1]!.squash.trim).toBe(true);
  expect(state.progress).toEqual({ state: 'applied', tokensBefore: before });

  undoOrRedo(harness.host.current, 'undo');
  await post({ type: 'ready' });
  expect([harness.conversation.conclusions, actions(), state.progress]).toEqual([[], planned, null]);
});

test('/squash takes a target, and says when it cannot be reached or read', async () => {
  const { harness } = await transcript();
  const wanted = vi.fn();
  harness.host.current.rebaser.signals.on('wanted', wanted);
  await harness.say('/squash soon');
  expect(harness.state.notice?.text).toContain('such as 80k');
  const target = Math.round(harness.conversation.contextTokens * 0.7);
  await harness.say(`/squash ${target}`);
  const { state, post } = await openTab(harness);
  expect(wanted).toHaveBeenCalledOnce();
  expect(state.plan).toMatchObject({ target });
  expect(state.plan!.tokensAfter).toBeLessThanOrEqual(target);
  await post({ type: 'target', tokens: 1_000 });
  expect(state.plan!.shortfall).toContain('cannot be reached');
});

test('a typed summary outlasts a target, a hidden tab, new turns and a reload', async () => {
  const { harness, recorded, path } = await transcript();
  const first = await openTab(harness);
  await first.type('Six parts.');
  for (const tokens of [1_000, 900_000]) {
    await first.post({ type: 'target', tokens });
    expect(first.state.detail!.summary!.text).toBe('Six parts.');
  }
  first.page.dispose();
  const second = await openTab(harness);
  addTask(recorded, 'export');
  recorded.write(path);
  await vi.waitUntil(() => second.state.rows!.at(-1)!.to === 40 && second.state.plan!.key, { timeout: 20_000 });
  expect(second.state.detail!.summary!.text).toBe('Six parts.');
  second.page.dispose();
  await harness.restart();
  expect((await openTab(harness)).state.detail!.summary!.text).toBe('Six parts.');
});

test('a summary that is empty or too long stays editable and stops Apply, as does a plan that was not seen', async () => {
  const { harness } = await transcript();
  const { state, post, apply, type } = await openTab(harness);
  await post({ type: 'apply', when: 'now', key: 'another' });
  expect(state.notice?.text).toContain('changed before it was applied');
  for (const summary of [' ', 'many words '.repeat(30_000)]) {
    await type(summary);
    await apply();
    expect(state.detail!.summary!.text).toBe(summary);
    expect(state.offer.problem).toMatch(/is empty|shorten the summary/);
  }
  expect(harness.conversation.conclusions).toEqual([]);
});

test('Claude writes the summaries that were not typed, and Stop keeps those that are done', async () => {
  const { harness } = await transcript();
  const { state, post, apply, type } = await openTab(harness);
  await type('Mine.');
  expect(state.offer.unwritten).toEqual({ count: 2, dollars: expect.any(Number) });
  const { rebaser } = harness.host.current;
  const stopAfterOne = () => rebaser.summaries.writing?.done === 1 && rebaser.summaries.stopWriting();
  rebaser.signals.on('changed', stopAfterOne);
  harness.api.script(answer('Second.'), answer('Third.'));
  await post({ type: 'write' });
  expect(state.offer.unwritten?.count).toBe(1);
  rebaser.signals.off('changed', stopAfterOne);
  await post({ type: 'write' });
  await apply();
  expect(harness.conversation.conclusions.map(({ squash }) => squash.body.summary)).toEqual([
    'Mine.',
    'Second.',
    'Third.',
  ]);
  expect(harness.api.rejected).toEqual([]);
});

test('a queued rebase lands as one step, with its trims', async () => {
  const { harness } = await transcript();
  const { state, post, apply } = await openTab(harness);
  await post({ type: 'choose', turn: 1, choice: { action: 'trim' } });
  const { tokensAfter } = state.plan!;
  await apply('cold');
  expect(state.progress?.state).toBe('queued');
  await harness.wait(365 * 86_400_000);
  expect(harness.conversation.history.undo!.cause.cuts).toMatchObject([{ trim: true }, { from: 9 }, { from: 17 }]);
  expect(harness.conversation.contextTokens).toBe(tokensAfter);
});

test('the preview of one range is edited and applied in the tab, which then closes', async () => {
  const { harness } = await transcript();
  await harness.post({ type: 'preview', range: { from: 2, to: 6 } });
  const { apply, type, close } = await openTab(harness, 'range');
  await type('Five reads.');
  expect(harness.state.preview?.summary).toBe('Five reads.');
  await apply();
  expect(harness.conversation.conclusions).toMatchObject([{ from: 2, to: 6 }]);
  expect(close).toHaveBeenCalled();
});

test('several concluded episodes are offered as a rebase, until it is applied', async () => {
  const { harness } = await transcript();
  expect(harness.state.advice).toMatchObject({ episodes: { count: 3 } });
  await (await openTab(harness)).apply();
  expect(harness.state.advice?.episodes).toBeUndefined();
});

const YEAR = 365 * 86_400_000;
const landed = ({ conversation }: Harness) =>
  conversation.conclusions.map(({ from, squash }) => `${squash.trim ? 'trim' : 'squash'} ${from}`);

test('a rebase that was queued and then cancelled can be applied', async () => {
  const { harness } = await transcript();
  const { state, post, apply } = await openTab(harness);
  await apply('cold');
  await post({ type: 'cancelWaiting' });
  await apply();
  expect([state.notice, landed(harness)]).toEqual([null, ['squash 1', 'squash 9', 'squash 17']]);
});

test.each(['now', 'cold'] as const)('a rebase applied %s takes the place of the one that was queued', async (when) => {
  const { harness } = await transcript();
  const { state, post, apply } = await openTab(harness);
  await apply('cold');
  await post({ type: 'choose', turn: 1, choice: { action: 'pick' } });
  expect(state.progress).toBeNull();
  await apply(when);
  await harness.wait(YEAR);
  expect(landed(harness)).toEqual(['squash 9', 'squash 17']);
});

test('the tab calls a rebase queued only while it shows what will land, also after a reload', async () => {
  const { harness } = await transcript();
  const first = await openTab(harness);
  await first.post({ type: 'choose', turn: 9, choice: { action: 'trim' } });
  await first.apply('cold');
  first.page.dispose();
  await harness.restart();
  harness.host.current.rebaser.begin();
  const { state, type, actions } = await openTab(harness);
  expect([actions().slice(0, 3), state.progress?.state]).toEqual([['squash', 'trim', 'squash'], 'queued']);
  await type('Typed later.');
  expect(state.progress).toBeNull();
});

test('the summary of joined rows is the one applied, when a target joins them again after a reload', async () => {
  const { harness } = await transcript();
  const first = await openTab(harness);
  await first.post({ type: 'target', tokens: 1_000 });
  expect(first.state.plan!.choices[1]!.joins).toBe(true);
  await first.type('Three modules.');
  first.page.dispose();
  await harness.restart();
  const { state, post, apply } = await openTab(harness);
  await post({ type: 'target', tokens: 1_000 });
  expect(state.detail!.summary!.text).toBe('Three modules.');
  await apply();
  expect(harness.conversation.conclusions[0]!.squash.body.summary).toBe('Three modules.');
});

test('a summary that is typed in the sidebar meanwhile is the one applied', async () => {
  const { harness } = await transcript();
  const { state, post, apply } = await openTab(harness);
  await harness.post({ type: 'preview', range: { from: 1, to: 8 } });
  harness.host.current.previewer.change({ type: 'editSummary', summary: 'From the sidebar.' });
  await post({ type: 'ready' });
  expect(state.detail!.summary!.text).toBe('From the sidebar.');
  await apply();
  expect(harness.conversation.conclusions[0]!.squash.body.summary).toBe('From the sidebar.');
});

test('a queued cut that shrinks only beside its neighbours lands with them', async () => {
  const harness = await Harness.start();
  const recorded = new TranscriptBuilder();
  const todos = Array.from({ length: 25 }, (_, n) => ({
    status: 'pending',
    content: `Check case ${n} of the importer. `.repeat(5),
  }));
  recorded.user('List what is left to do in the importer.');
  recorded.calls([{ name: 'TodoWrite', input: { todos }, output: 'Noted.' }]);
  recorded.answer('Many cases.');
  for (const topic of TOPICS) addTask(recorded, topic);
  await harness.host.openFile(recorded.write());
  harness.host.current.append({ type: 'episode', at: 0, turn: 4, starts: true });
  const { state, post, apply } = await openTab(harness);
  await post({ type: 'choose', turn: 1, choice: { action: 'squash' } });
  const { tokensAfter, choices } = state.plan!;
  expect(choices[0]!.action).toBe('squash');
  await apply('cold');
  await harness.wait(YEAR);
  expect([harness.conversation.proposals.size, harness.conversation.contextTokens]).toEqual([0, tokensAfter]);
});

test('a rebase applied while the agent runs, and a second over it, give requests that the API takes', async () => {
  const harness = await Harness.start({ files: largeFiles(6) });
  for (const [index, topic] of TOPICS.slice(0, 3).entries()) {
    await harness.say(
      `Explain the ${topic}.`,
      ...readParts(2 * index + 1, 2 * index + 2),
      answer(`The ${topic} is sound.`),
    );
    harness.host.current.append({ type: 'episode', at: 0, turn: 4 * index + 1, starts: true });
  }
  harness.decide = undefined;
  const running = harness.say('Run it.', call('bash', { command: 'touch hi' }), answer());
  const question = await harness.question();
  const { state, post, apply } = await openTab(harness);
  await post({ type: 'choose', turn: 1, choice: { action: 'trim' } });
  await apply();
  expect([state.progress, landed(harness)]).toEqual([{ state: 'waiting' }, []]);
  question.answer({ allow: false });
  await running;
  expect(landed(harness)).toEqual(['trim 1', 'squash 5']);
  await harness.say('Go on.', answer());
  harness.host.current.append({ type: 'episode', at: 0, turn: 13, starts: true });
  await post({ type: 'target', tokens: 1_000 });
  await apply();
  await harness.say('And on.', answer());
  expect(harness.conversation.conclusions).toMatchObject([{ from: 1, to: 12 }]);
  expect(harness.lastSent).toContain('Explain the router.');
  expect(harness.api.rejected).toEqual([]);
});

test('a queued trim that is opened for review starts from the digest', async () => {
  const { harness } = await transcript();
  const { post, apply } = await openTab(harness);
  await post({ type: 'choose', turn: 1, choice: { action: 'trim' } });
  await apply('cold');
  await harness.post({ type: 'reviewProposal', id: harness.state.proposals[0]!.id });
  expect(harness.state.preview?.summary).toContain('The parser module');
});

test('a rebase whose last trim ends inside its row leaves no error, and no advice to squash it all', async () => {
  const harness = await Harness.start();
  await harness.host.openSample();
  const { state, post, apply } = await openTab(harness);
  await post({ type: 'target', tokens: 40_000 });
  expect(state.plan!.choices.some(({ through }) => through)).toBe(true);
  await apply();
  expect(state.progress).toMatchObject({ state: 'applied' });
  expect(JSON.stringify(state)).not.toContain('squashed already');
  const { conclusions } = harness.conversation;
  expect(harness.state.advice?.suggestion?.from ?? Infinity).toBeGreaterThan(conclusions.at(-1)!.to);
});

test('episodes that were brought back count in the size that a rebase is offered for', async () => {
  const { harness, recorded, path } = await transcript();
  await (await openTab(harness)).apply();
  undoOrRedo(harness.host.current, 'undo');
  expect(waitingEpisodes(harness.conversation, { from: 1, to: 999 })).toBeUndefined();
  for (const topic of ['mailer', 'storage']) addTask(recorded, topic);
  recorded.write(path);
  await harness.host.current.log.readMore();
  expect(waitingEpisodes(harness.conversation, { from: 1, to: 999 })).toMatchObject({ count: 5 });
});
