import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { WordIndex } from '../../src/compaction/recall/word-index';
import { exportMarkdown } from '../../src/host/export';
import { episodeRows, turnRow } from '../../src/host/sidebar/rows';
import { openLog } from '../../src/storage/log-file';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';
import { TranscriptBuilder } from '../support/transcript-builder';

/** What a sidebar holds after all the messages so far. */
async function mirror(h: Harness) {
  await sleep(30);
  const view = { rows: [] as unknown[], groups: [] as unknown[], episodes: [] as unknown[], state: {} };
  for (const message of h.posted) {
    if (message.type === 'reset') Object.assign(view, { rows: [], groups: [], episodes: [], state: message.state });
    if (message.type === 'state') view.state = { ...view.state, ...message.patch };
    if (message.type === 'turns') for (const row of message.rows) view.rows[row.n - 1] = row;
    if (message.type === 'phases') view.groups.splice(message.start, Infinity, ...message.groups);
    if (message.type === 'episodes') view.episodes.splice(message.start, Infinity, ...message.episodes);
  }
  return view;
}

function truth(h: Harness) {
  const open = h.host.current;
  return {
    rows: h.conversation.turns.map((turn) => turnRow(turn, open.cache)),
    groups: open.advisor.groups,
    episodes: episodeRows(h.conversation),
    state: h.state,
  };
}

test("patches add up to the host's own state", async () => {
  const h = await Harness.start({ files: largeFiles(5) });
  const edit = call('edit', { path: 'src/part1.ts', old_string: 'compute(1, 7)', new_string: 'fixed()' });
  await h.say('Fix.', ...readParts(1, 2, 3), edit, call('bash', { command: 'npm test' }), answer());
  await h.squash({ from: 3, to: 4 });
  await h.say('More.', ...readParts(4, 5), answer());
  expect(await mirror(h)).toEqual(truth(h));
});

test('a followed transcript is patched too, across a rewind', async () => {
  const h = await Harness.start();
  const recorded = new TranscriptBuilder().user('One.').answer('First.');
  const { tip } = recorded;
  const path = recorded.user('Two.').read('a.ts').answer('Second.').write();
  await h.host.openFile(path);
  recorded.tip = tip;
  recorded.user('Two, again.').read('b.ts').read('c.ts').answer('Third.').write(path);
  await vi.waitUntil(() => h.conversation.turns.length === 9, 30_000);
  expect(h.conversation.turn(4)!.abandoned).toBe(true);
  expect(await mirror(h)).toEqual(truth(h));
});

test('a subagent opens from its call, and Back returns to the transcript', async () => {
  const h = await Harness.start();
  const recorded = new TranscriptBuilder().user('Delegate.');
  const path = recorded
    .calls([{ name: 'Agent', input: { prompt: 'Look.' }, details: { agentId: 'a1' } }])
    .answer('Done.')
    .write();
  new TranscriptBuilder(undefined, { isSidechain: true })
    .user('Look.')
    .answer('Seen.')
    .write(path.replace('.jsonl', '/subagents/agent-a1.jsonl'));
  await h.host.openFile(path);
  await h.post({ type: 'openSubagent', turn: 2, call: 0 });
  expect(h.state).toMatchObject({ header: { title: 'Look.' }, notice: { actions: [{ command: 'leaveSubagent' }] } });
  await h.host.goBack();
  expect(h.state.header!.title).toBe('Delegate.');
});

test('a streamed update is under 2 KB, and the pieces make the whole', async () => {
  const h = await Harness.start();
  const text = '長い😀"\u0001 '.repeat(3_000);
  let streamed = '';
  void h.say('Talk.', { text, fault: 'stall' });
  await vi.waitUntil(() => {
    streamed = h.posted.map((message) => (message.type === 'stream' ? message.text : '')).join('');
    return streamed.length >= text.length;
  }, 30_000);
  expect(streamed).toBe(text);
  const sizes = h.posted
    .filter(({ type }) => type === 'stream')
    .map((message) => Buffer.byteLength(JSON.stringify(message)));
  expect(Math.max(...sizes)).toBeLessThan(2_000);
});

test('the picture ends at the size of the context, and marks the squash', async () => {
  const h = await Harness.start({ files: largeFiles(3) });
  await h.say('Read.', ...readParts(1, 2, 3), answer());
  await h.squash({ from: 2, to: 5 });
  await h.say('More.');
  const points = await h.ask('picture', {});
  const sizes = points.map(({ tokens }) => Object.values(tokens).reduce((sum, each) => sum + each));
  expect(sizes.at(-1)).toBe(h.conversation.contextTokens);
  expect(points.filter(({ squash }) => squash).map(({ turn }) => turn)).toEqual([5]);
  expect(points[3]!.tokens.reads).toBeGreaterThan(5_000);
  expect(points.at(-1)!.dollars).toBeCloseTo(h.state.header!.dollars!);
});

test('a file that cannot be opened leaves the conversation on screen', async () => {
  const h = await Harness.start();
  await h.say('Hello.');
  await expect(h.host.openFile(`${h.workspace}/README.md`)).rejects.toThrow(/README\.md is not a/);
  expect(h.state.header!.title).toBe('Hello.');
});

test('when another window has written, the conversation is loaded again and the prompt is handed back', async () => {
  const h = await Harness.start();
  await h.say('Hello.');
  (await openLog(h.host.current.path)).append({ type: 'settings', at: 0, title: 'Renamed elsewhere' });
  await h.say('Not stored.');
  await vi.waitUntil(() => h.state.notice?.text.startsWith('Another window'), 30_000);
  expect(h.state.header!.title).toBe('Renamed elsewhere');
  expect(h.posted).toContainEqual({ type: 'handBack', text: 'Not stored.', images: [] });
});

test('an export holds squashed turns and their conclusion, with markup kept as text', async () => {
  const h = await Harness.start({ files: largeFiles(2) });
  await h.say('<script>Read</script>', ...readParts(1, 2), answer());
  await h.squash({ from: 2, to: 3 }, 'Nothing odd.');
  const markdown = [...exportMarkdown(h.conversation)].join('');
  expect(markdown).toMatch(/^# \\<script\\>Read[^]*compute\(2, 150\)[^]*Nothing odd\./);
});

test('the conversation on screen is indexed before anyone searches', async () => {
  const h = await Harness.start();
  await h.host.openSample();
  const { conversation } = h;
  await vi.waitFor(
    () => expect(conversation.reader(WordIndex)['preparedThrough']).toBe(conversation.turns.length),
    30_000,
  );
});

test('the pickers show what the next prompt is sent with, also where that starts a new conversation', async () => {
  const h = await Harness.start({ settings: { model: 'claude-haiku-4-5' } });
  expect(h.state.sendsWith.model).toBe('Haiku 4.5');
  await h.host.openSample();
  expect(h.state.sendsWith.model).toBe('Haiku 4.5');
  await h.say('Hello.', answer());
  h.settings.model = 'claude-opus-5-6';
  expect(h.state.sendsWith.model).toBe('Haiku 4.5');
});
