import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { continueHere } from '../../src/host/actions';
import { type Resumable, resume } from '../../src/host/resume';
import { Harness, largeFiles } from '../support/harness';
import { TranscriptBuilder } from '../support/transcript-builder';

/** A file from outside the client's own folder. Turns 2–7 read, 8 answers, 9 asks again and 10 answers. */
async function browsed(fields: (harness: Harness) => object = ({ workspace }) => ({ cwd: workspace })) {
  const harness = await Harness.start();
  const recorded = new TranscriptBuilder(undefined, { ...fields(harness) }).user('Explain the parts.');
  for (const [name, text] of Object.entries(largeFiles(6))) recorded.read(name, text, { thinking: 'Hm.' });
  await harness.host.openFile(recorded.answer('They compute values.').user('Sure?').answer('Yes.').write());
  const config = join(harness.root, 'claude');
  const started: Resumable[] = [];
  const run = () => resume(harness.host, config, async (copy) => void started.push(copy));
  return {
    harness,
    started,
    run,
    config,
    folder: join(config, 'projects', harness.workspace.replace(/[^a-z\d]/gi, '-')),
  };
}

test("a browsed file's copy goes where the client looks for it", async () => {
  const { harness, started, run, folder } = await browsed();
  await harness.squash({ from: 2, to: 4 });
  await run();
  expect(started).toMatchObject([{ cwd: harness.workspace, isFromEditor: false }]);
  expect(harness.host.current.path).toBe(join(folder, `${started[0]!.sessionId}.jsonl`));
  expect(harness.state.notice?.text).toMatch(/^Following the squashed copy.*this one\.$/);
});

test('a conversation whose folder is gone is resumed in the workspace, and that is said', async () => {
  const { harness, started, run, folder } = await browsed(() => ({ cwd: '/gone/away', entrypoint: 'claude-vscode' }));
  await run();
  expect(started).toMatchObject([{ cwd: harness.workspace, isFromEditor: true }]);
  expect(dirname(harness.host.current.path)).toBe(folder);
  expect(harness.state.notice?.text).toContain('since /gone/away is not here');
});

test.each([{ isSidechain: true, agentId: 'a1' }, { isSidechain: true }])(
  'a subagent is refused: %j',
  async (fields) => {
    const { started, run, config } = await browsed(() => fields);
    await expect(run()).rejects.toThrow("cannot resume a subagent's conversation");
    expect([started, existsSync(config)]).toEqual([[], false]);
  },
);

test('pins and a queued squash go with the copy, on its own turn numbers', async () => {
  const { harness, run } = await browsed();
  await harness.post({ type: 'send', text: '/pin Never touch the schema.', images: [] });
  await harness.squash({ from: 2, to: 4 });
  await harness.post({ type: 'pin', turn: 8 });
  const body = { summary: 'Two more parts.' };
  harness.host.current.append({
    type: 'proposal',
    at: 0,
    id: 50,
    from: 6,
    to: 7,
    author: 'user',
    until: 'review',
    body,
  });
  await run();
  expect(harness.state.pins).toMatchObject([{ text: 'Never touch the schema.' }, { turn: 6 }]);
  expect([...harness.conversation.proposals.values()]).toMatchObject([{ from: 4, to: 5, body }]);
  expect(readFileSync(harness.host.current.path, 'utf8')).toContain('Never touch the schema.');
  expect(harness.state.notice?.text).toMatch(/1 pinned note.*still waits here/);
});

test("the copy's conclusion offers nothing that it cannot do, also after Continue Here", async () => {
  const { harness, run } = await browsed();
  await harness.squash({ from: 2, to: 4 });
  await run();
  for (const next of [() => continueHere(harness.host), () => undefined]) {
    const { id } = harness.conversation.conclusions[0]!;
    expect(harness.conversation.history.undo).toBeUndefined();
    expect(harness.state.conclusions.map(({ replacedTokens }) => replacedTokens)).toEqual([undefined]);
    expect((await harness.ask('conclusion', { id })).original).toBeUndefined();
    await harness.post({ type: 'restore', id });
    expect(harness.state.notice?.text).toContain('are in the conversation that this one was copied from');
    expect(harness.conversation.conclusions).toHaveLength(1);
    await next();
  }
});
