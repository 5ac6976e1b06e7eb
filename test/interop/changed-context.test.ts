// What the real client sends after we or another plugin have changed its context.

import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { writeSquashed } from '../../src/transcripts/copy/writer';
import { resumePlace } from '../../src/transcripts/finding/resume-place';
import { Transcript } from '../../src/transcripts/transcript';
import { callsInContext, scratchFolder, squash, TranscriptBuilder } from '../support/transcript-builder';
import { ClaudeCode, installClaudeCode, type WireRequest } from './claude-code';

beforeAll(installClaudeCode);

async function start() {
  const client = await ClaudeCode.start();
  onTestFinished(() => client.stop());
  return client;
}

const callsIn = ({ messages }: WireRequest) =>
  messages.flatMap(({ content }) => (typeof content === 'string' ? [] : content.filter(({ name }) => name === 'Read')));

test('a copy whose original grew after the squash resumes at its true size, and the client does not compact it', async () => {
  const client = await start();
  Object.assign(client.variables, { DISABLE_AUTO_COMPACT: undefined, CLAUDE_CODE_AUTO_COMPACT_WINDOW: '200000' });
  const builder = new TranscriptBuilder(randomUUID(), { cwd: client.project }).user('Read it all.');
  builder.model = 'claude-opus-5-6';
  for (let n = 0; builder.promptTokens < 180_000; n++) builder.read(`${n}.ts`, `const value${n} = 1;\n`.repeat(700));
  const transcript = await Transcript.open(builder.answer('Read.').write());
  squash(transcript, { from: 2, to: 26 });
  transcript.append({ type: 'pin', at: 0, id: 9, turn: 1, text: 'Never touch the schema.' });
  const size = transcript.conversation.contextTokens;
  builder.user('One more.').read('last.ts', 'Short.', { thinking: 'Hm.' }).answer('Done.').write(transcript.path);

  // The original lies outside the client's folder, as a file that the user browsed to does.
  const place = await resumePlace(
    { path: transcript.path, cwd: client.project },
    join(client.home, '.claude'),
    undefined,
  );
  const { path, sessionId } = await writeSquashed(transcript, undefined, place.folder);
  const copy = (await Transcript.open(path)).conversation;
  expect(size).toBeLessThan(100_000);
  expect(copy.contextTokens / size).toBeCloseTo(1, 1);
  const resume = (id: string) => client.run('--resume', id, '--model', builder.model, '-p', 'Next.');
  const requests = await resume(sessionId);
  expect(requests).toHaveLength(1);
  expect(callsIn(requests[0]!).map(({ id }) => id)).toEqual(callsInContext(copy));
  expect(JSON.stringify(requests[0]!.messages).split('Never touch the schema.')).toHaveLength(2);

  // At its recorded size, the same client does compact the original.
  builder.write(client.transcriptPath(builder.sessionId));
  expect((await resume(builder.sessionId)).length).toBeGreaterThan(1);
});

test("another plugin's pruning is counted as the client sends it", async () => {
  const client = await start();
  const plugin = scratchFolder();
  const files = {
    '.claude-plugin/plugin.json': '{"name":"pruner","version":"1.0.0"}',
    'hooks/hooks.json': '{"modules":["./prune.js"]}',
    'hooks/prune.js': `export function register(on) {
      const isOld = ({ tool_use_id }) => /[13]$/.test(tool_use_id);
      on('session.compact', ($, e) => ({ messages: e.messages.filter((row) => ![...row.toolUses, ...(row.toolResults ?? [])].some(isOld)) }));
    }`,
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(plugin, name, '..'), { recursive: true });
    writeFileSync(join(plugin, name), text);
  }
  for (const n of [1, 2, 3, 4]) {
    const file_path = join(client.project, `${n}.txt`);
    writeFileSync(file_path, `File ${n}.`);
    client.script.push([
      { type: 'text', text: `Now ${n}.` },
      { type: 'tool_use', id: `toolu_${n}`, name: 'Read', input: { file_path } },
    ]);
  }
  const id = randomUUID();
  await client.run('--session-id', id, '-p', 'Read them.');
  expect(await client.run('--resume', id, '--plugin-dir', plugin, '-p', '/compact')).toEqual([]);
  const [request] = await client.run('--resume', id, '-p', 'Next.');

  const transcript = await Transcript.open(client.transcriptPath(id));
  const { conversation } = transcript;
  expect(callsIn(request!).map((call) => call.id)).toEqual(['toolu_2', 'toolu_4']);
  expect(callsInContext(conversation)).toEqual(['toolu_2', 'toolu_4']);
  expect(conversation.conclusions.map((each) => each.squash.body.summary)).toEqual(['Now 1.', 'Now 3.']);
  expect(conversation.turns.filter(({ kind }) => kind === 'reply')).toHaveLength(6);
  const [fromCopy] = await client.run('--resume', (await writeSquashed(transcript)).sessionId, '-p', 'Again.');
  expect(callsIn(fromCopy!)).toEqual(callsIn(request!));
});
