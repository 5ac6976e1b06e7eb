// A followed transcript is read again when a reply that is on screen gains a line. The user must not notice.

import { statSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { TabPage } from '../../src/host/rebase-tab/tab-page';
import type { TabState } from '../../src/rebase-protocol';
import { Harness, largeFiles } from '../support/harness';
import { callsInContext, TranscriptBuilder } from '../support/transcript-builder';

vi.mock('node:fs/promises', { spy: true });

const PATIENCE = { timeout: 15_000, interval: 5 };
const RANGE = { from: 2, to: 4 };

async function following(options: Parameters<typeof Harness.start>[0] = {}) {
  const harness = await Harness.start(options);
  const recorded = new TranscriptBuilder().user('Explain the parts.');
  for (const [name, text] of Object.entries(largeFiles(4))) recorded.read(name, text);
  const path = recorded.answer('They compute values.').user('Go on.').write();
  await harness.host.openFile(path);
  let calls = 0;
  /** Each line of the one reply says that the reply ends there. */
  const addCall = () => {
    const call = { type: 'tool_use', id: `toolu_${++calls}`, name: 'Read', input: { file_path: `/project/${calls}` } };
    recorded.reply([call], { id: 'msg_long', stop_reason: 'tool_use' }).write(path);
  };
  const caughtUp = () => vi.waitUntil(() => callsInContext(harness.conversation).includes(`toolu_${calls}`), PATIENCE);
  addCall();
  await caughtUp();
  return { harness, recorded, path, addCall, caughtUp };
}

test('the sidebar gets the changed row and no reset, and keeps every letter that is typed meanwhile', async () => {
  const { harness, addCall, caughtUp } = await following();
  await harness.post({ type: 'preview', range: RANGE });
  await harness.post({ type: 'selected', range: RANGE });
  harness.host.tell('A notice.');
  const [before, { summaryVersion }] = [harness.conversation, harness.state.preview!];
  await harness.ask('turn', { n: 1 });
  harness.posted.length = 0;
  addCall();
  let summary = '';
  await vi.waitUntil(
    async () => {
      const isReplaced = harness.conversation !== before;
      if (!isReplaced) await harness.post({ type: 'editSummary', summary: (summary += 'a') });
      return isReplaced;
    },
    { ...PATIENCE, interval: 1 },
  );
  await caughtUp();
  expect(harness.state.preview).toMatchObject({ summary, summaryVersion });
  expect(harness.state.notice?.text).toBe('A notice.');
  expect(harness.host.current.selection).toEqual(RANGE);
  await harness.ask('search', { query: 'parts' });
  expect(harness.posted.map(({ type }) => type)).not.toContain('reset');
  const rows = harness.posted.flatMap((each) => (each.type === 'turns' ? each.rows : []));
  // The later line's usage also sizes the two turns before it.
  expect(rows).toMatchObject([{ n: 6 }, { n: 7 }, { n: 8, calls: [{}, {}] }]);
  await harness.post({ type: 'apply', when: 'now' });
  expect(harness.conversation.conclusions[0]!.squash.body.summary).toBe(summary);
});

test('a summary that is paid for while the file is read again is kept', async () => {
  const { harness, addCall, caughtUp } = await following();
  await harness.post({ type: 'preview', range: RANGE });
  harness.api.script({ text: 'Paid for.' });
  addCall();
  await harness.post({ type: 'writeSummary', steer: '' });
  await caughtUp();
  expect(harness.state.preview).toMatchObject({ summary: 'Paid for.', author: 'summarizer' });
  expect(harness.state.notice?.text).toContain('The request for a summary cost');
});

test('the rebase tab keeps its rows throughout, and its choices even while it is hidden', async () => {
  const { harness, addCall, caughtUp } = await following();
  const patches: Partial<TabState>[] = [];
  const frame = { send: (patch: object) => void patches.push(patch), close() {}, runCommand: async () => undefined };
  const page = new TabPage(harness.host, frame, 'rebase');
  onTestFinished(() => page.dispose());
  await page.receive({ type: 'ready' });
  await harness.host.current.rebaser.settled();
  await page.receive({ type: 'choose', turn: 1, choice: { action: 'trim' } });
  await page.receive({ type: 'peek', turn: 2 });
  await harness.host.current.rebaser.settled();
  await vi.waitUntil(() => patches.some(({ peek }) => peek), PATIENCE);
  const { intent } = harness.host.current.rebaser;
  patches.length = 0;
  addCall();
  await caughtUp();
  await harness.host.current.rebaser.settled();
  expect(patches.flatMap(({ rows, detail, peek }) => [rows, detail, peek])).not.toContain(null);

  page.dispose();
  addCall();
  await caughtUp();
  expect(harness.host.current.rebaser.intent).toEqual(intent);
});

test('the way back from a subagent stays when the subagent is read again', async () => {
  const harness = await Harness.start();
  const parent = new TranscriptBuilder().user('Delegate.');
  const path = parent.calls([{ name: 'Agent', input: { prompt: 'Look.' }, details: { agentId: 'a1' } }]).write();
  const agent = new TranscriptBuilder('agent', { isSidechain: true, agentId: 'a1' }).user('Look.');
  const say = (text: string) =>
    agent.reply([{ type: 'text', text }], { id: 'msg_long' }).write(join(path, '../agent-a1.jsonl'));
  say('One.');
  await harness.host.openFile(path);
  await harness.post({ type: 'openSubagent', turn: 2, call: 0 });
  say('Two.');
  await vi.waitUntil(() => harness.conversation.turn(2)!.event.title.includes('Two.'), PATIENCE);
  expect(harness.state.notice?.actions).toMatchObject([{ command: 'leaveSubagent' }]);
  await harness.host.goBack();
  expect(harness.host.current.path).toBe(path);
});

test.each([
  ['A rewind', true],
  ['A rewind', false],
  ['A compaction', true],
])('%s that ends a squash says so, and the summary comes back in a preview (followed: %s)', async (cause, isShown) => {
  const { harness, recorded, path } = await following();
  await harness.squash({ from: 2, to: 6 }, 'My own words.');
  if (!isShown) await harness.host.showNone();
  if (cause === 'A compaction') recorded.compact('Theirs.');
  else recorded.tip = recorded.entries[6]!.uuid as string;
  recorded.user('Another way.').write(path);
  if (!isShown) await harness.host.openFile(path);
  await vi.waitUntil(() => harness.state.notice?.text.startsWith(`${cause} in Claude Code ended`), PATIENCE);
  await harness.post({ type: 'preview', range: cause === 'A rewind' ? RANGE : { from: 1, to: 8 } });
  const { summary, replacedAuthor } = harness.state.preview!;
  if (cause === 'A rewind') expect(summary).toBe('My own words.');
  else expect(replacedAuthor).toBe('user');
});

test('a conclusion goes stale although the client and the editor spell the drive differently', async () => {
  const harness = await Harness.start();
  const recorded = new TranscriptBuilder(undefined, { cwd: 'C:\\work' }).user('Explain.');
  recorded.calls([{ name: 'Read', input: { file_path: 'C:\\work\\a.ts' }, output: 'text '.repeat(2_000) }]);
  await harness.host.openFile(recorded.answer('Done.').write());
  harness.workspace = 'c:\\work';
  await harness.restart();
  vi.mocked(stat).mockImplementation(async (path) =>
    String(path).endsWith('a.ts') ? ({ isFile: () => true, mtimeMs: Infinity } as never) : statSync(path),
  );
  onTestFinished(() => void vi.mocked(stat).mockReset());
  await harness.squash({ from: 1, to: 3 });
  await vi.waitFor(() => expect(harness.state.conclusions[0]!.stale).toEqual(['a.ts']), PATIENCE);
});
