import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pastePrompt } from '../../src/compaction/instructions';
import { squashableRange } from '../../src/conversation/range';
import { writeSquashed } from '../../src/transcripts/copy/writer';
import { Transcript } from '../../src/transcripts/transcript';
import { largeFiles } from '../support/harness';
import { callsInContext, squash, TranscriptBuilder } from '../support/transcript-builder';

const RANGE = { from: 2, to: 5 };

async function squashed() {
  const builder = new TranscriptBuilder().user('Explain the parts.');
  for (const [name, text] of Object.entries(largeFiles(4))) builder.read(name, text);
  const transcript = await Transcript.open(builder.answer('They compute values.').write());
  const grow = async () => {
    builder.write(transcript.path);
    await transcript.readMore();
  };
  const copy = async () => Transcript.open((await writeSquashed(transcript)).path);
  squash(transcript, RANGE);
  return { builder, transcript, grow, copy };
}

test('later replies add their own size to a squashed transcript and its copy, without their thinking', async () => {
  const { builder, transcript, grow, copy } = await squashed();
  builder.user('More.').answer('Yes.');
  await grow();
  const size = transcript.conversation.contextTokens;
  expect(size).toBeLessThan(builder.promptTokens - 8_000);
  for (let n = 0; n < 5; n++) builder.read(`${n}.ts`, 'Short.', { thinking: 'Let me think about it. '.repeat(400) });
  builder.answer('Done.');
  await grow();
  expect(transcript.conversation.context.at(-1)!.thinkingEnd).toBe(0);
  expect(transcript.conversation.contextTokens - size).toBeLessThan(3_000);
  expect((await copy()).conversation.contextTokens / transcript.conversation.contextTokens).toBeCloseTo(1, 1);
});

test('the copy leaves out the request for a summary and its answer, and nothing else', async () => {
  const { builder, transcript, grow, copy } = await squashed();
  builder.user(pastePrompt(transcript.conversation, RANGE)).answer('The pasted summary.');
  builder.user('Write a summary of the README.').answer('It is short.');
  await grow();
  const { conversation, path } = await copy();
  expect(readFileSync(path, 'utf8')).not.toMatch(/The pasted summary|stand in the context/);
  expect(conversation.turnsIn({ from: 3, to: 9 }).map(({ event }) => event.title)).toEqual([
    'They compute values.',
    'Write a summary of the README.',
    'It is short.',
  ]);
});

test('a turn whose call is running cannot be squashed', async () => {
  const { builder, transcript, grow } = await squashed();
  builder.user('Test it.').calls([{ name: 'Bash', input: { command: 'npm test' }, output: null }]);
  await grow();
  expect(squashableRange(transcript.conversation)).toEqual({ from: 1, to: 6 });
});

test('a call that a squashed reply gains later stays in the context with its result', async () => {
  const { builder, transcript, grow, copy } = await squashed();
  builder.user('Test it.').reply([{ type: 'text', text: 'I will.' }], { id: 'msg_long' });
  await grow();
  squash(transcript, { from: 1, to: 8 });
  builder.reply([{ type: 'tool_use', id: 'toolu_late', name: 'Bash', input: {} }], { id: 'msg_long' });
  builder.user([{ type: 'tool_result', tool_use_id: 'toolu_late', content: '3 failed' }]);
  await grow();
  expect(callsInContext(transcript.conversation)).toEqual(['toolu_late']);
  expect(readFileSync((await copy()).path, 'utf8')).toContain('3 failed');
});

test('a pinned note that no conclusion holds is in the copy, and once in a copy of that', async () => {
  const { transcript, copy } = await squashed();
  const pin = { type: 'pin', at: 0, id: 9, turn: 1, text: 'Never touch the schema.' } as const;
  transcript.append(pin);
  const first = await copy();
  first.append(pin);
  for (const path of [first.path, (await writeSquashed(first)).path])
    expect(readFileSync(path, 'utf8').split(pin.text)).toHaveLength(2);
  expect(first.conversation.turns.filter(({ kind }) => kind === 'prompt')).toHaveLength(1);
});
