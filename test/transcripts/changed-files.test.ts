import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { ReplyTurn } from '../../src/conversation/turn';
import { Transcript } from '../../src/transcripts/transcript';
import { TranscriptBuilder } from '../support/transcript-builder';

const start = () => new TranscriptBuilder().user('Go');
const bash = (command: string) => ({ name: 'Bash', input: { command } });
const task = (more = {}) => ({ name: 'Agent', input: { prompt: 'Fix it' }, ...more });
const edit = (name: string, more = {}) => ({
  name: 'Edit',
  input: { file_path: `/project/${name}` },
  details: { structuredPatch: [{ lines: ['-a', '+b', '+c'] }] },
  ...more,
});
const agent = (agentId: string) => new TranscriptBuilder(agentId, { isSidechain: true, agentId }).user('Fix it');
const fileOf = (path: string, agentId: string) => join(path.replace('.jsonl', ''), `subagents/agent-${agentId}.jsonl`);
const changes = ({ conversation }: Transcript, n = 2) => (conversation.turn(n) as ReplyTurn).results[0]!.changes;
const A = { path: 'a.ts', added: 2, removed: 1 };

describe("a subagent's edits are on the result of its call", () => {
  it('from an inline chain, summed by file, without those that failed', async () => {
    const builder = start()
      .calls([task({ isError: true })])
      .calls([task()]);
    const chain = new TranscriptBuilder('c', { isSidechain: true })
      .user('Fix it')
      .calls([edit('a.ts'), edit('a.ts'), edit('b.ts', { isError: true }), bash('sed -i s/a/b/ c.ts')]);
    builder.entries.splice(-1, 0, ...chain.entries);
    const transcript = await Transcript.open(builder.write());
    expect(changes(transcript)).toBeUndefined();
    expect(changes(transcript, 3)).toEqual([{ path: 'a.ts', added: 4, removed: 2 }, { path: 'c.ts' }]);
  });

  it('from its file and those of its own subagents, as they grow in the background', async () => {
    const path = start()
      .calls([task({ output: 'Async agent launched successfully.', details: { agentId: 'a1' } })])
      .write();
    const transcript = await Transcript.open(path);
    const first = agent('a1').calls([edit('a.ts')]);
    first.write(fileOf(path, 'a1'));
    expect(await transcript.readMore()).toBe('replaced');
    expect(changes(transcript)).toEqual([A]);
    expect(await transcript.readMore()).toBe('same');

    first.calls([task({ details: { agentId: 'a2' } })]).write(fileOf(path, 'a1'));
    agent('a2')
      .calls([edit('b.ts'), task({ details: { agentId: 'a1' } })])
      .write(fileOf(path, 'a2'));
    await transcript.readMore();
    expect(changes(transcript)).toEqual([A, { ...A, path: 'b.ts' }]);
    expect(changes(await Transcript.open(path))).toEqual(changes(transcript));
  });

  it('from progress lines when its file is gone', async () => {
    const builder = start().calls([task()]);
    for (const message of agent('a1').calls([edit('a.ts')]).entries)
      builder.line({ type: 'progress', parentToolUseID: 'toolu_1_0', data: { type: 'agent_progress', message } });
    expect(changes(await Transcript.open(builder.write()))).toEqual([A]);
  });
});

describe("a command's relative path", () => {
  it('starts from the folder on its line', async () => {
    const builder = start().calls([bash('sed -i s/a/b/ a.ts')]);
    builder.entries[1]!.cwd = '/project/web';
    expect(changes(await Transcript.open(builder.write()))).toEqual([{ path: 'web/a.ts' }]);
  });

  it('starts from an earlier cd only where that leads to a known file', async () => {
    const builder = start().calls([bash('cd web && cat a.ts')]);
    builder.calls([bash('sed -i s/a/b/ a.ts')]).calls([bash('sed -i s/a/b/ b.ts')]);
    const transcript = await Transcript.open(builder.write());
    expect([changes(transcript, 3), changes(transcript, 4)]).toEqual([[{ path: 'web/a.ts' }], [{ path: 'b.ts' }]]);
  });
});
