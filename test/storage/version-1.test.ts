// Every release must open this fixture and send the same bytes. Never regenerate it: add a fixture for a new version.

import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { totalsOf } from '../../src/conversation/context';
import { messagesOf } from '../../src/conversation/messages';
import { readLog } from '../../src/storage/log-file';
import { VERSION_1 } from './support';

const text = (text: string) => ({ type: 'text', text });
const thinking = (thinking: string, turn: number) => ({ type: 'thinking', thinking, signature: `signature-${turn}` });
const use = (id: string, name: string, input: object) => ({ type: 'tool_use', id, name, input });
const result = (id: string, ...texts: string[]) => ({ type: 'tool_result', tool_use_id: id, content: texts.map(text) });
const user = (...content: object[]) => ({ role: 'user', content });
const assistant = (...content: object[]) => ({ role: 'assistant', content });

it('yields the same messages, byte for byte', async () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
  const expected = [
    user(text('Why is the total wrong? Ünïcode 😀'), image, text('[turn 3]')),
    assistant(use('call_4_0', 'read', { path: 'sum.ts' })),
    user(result('call_4_0', 'a - b', '[turn 4]')),
    assistant(thinking('Run the tests.', 6), text('Checking.'), use('call_6_0', 'bash', { command: 'npm test' })),
    user({ ...result('call_6_0', '1 failed', '[turn 6]', '<note>The mode changed.</note>'), is_error: true }),
    assistant(use('call_8_0', 'compact_scope', { summary: 'sum.ts subtracts.', discard_from: 7, discard_to: 7 })),
    user(result('call_8_0', 'Read: sum.ts')),
    assistant(use('call_8_1', 'edit', { path: 'sum.ts', old_string: '-', new_string: '+' })),
    user(result('call_8_1', 'Edited.', '[turn 8]')),
    assistant(thinking('Bound to the conclusion.', 9), text('Fixed.')),
  ];
  const { context } = await readLog(VERSION_1);
  expect(JSON.stringify(messagesOf(context), null, 1)).toBe(JSON.stringify(expected, null, 1));
});

it('yields the same state, and the key that its last request stored', async () => {
  const conversation = await readLog(VERSION_1);
  expect(conversation).toMatchObject({ title: 'The wrong total', effort: 'high', clearedThrough: 2, nextId: 6 });
  expect([...conversation.pins.keys()]).toEqual([3]);
  expect(conversation.proposals.size).toBe(0);
  expect(conversation.dismissed).toMatchObject([{ from: 4, to: 6 }]);
  expect(conversation.events.at(-1)).toMatchObject({ type: 'request', key: totalsOf(conversation.context).key });
});

it('holds every type of event of format 1', async () => {
  const events = readFileSync(VERSION_1, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([...new Set(events.map(({ type }) => String(type)))].sort().join(' ')).toBe(
    'clear dismiss dropThinking note pin prompt proposal redo reply request restore rewind settings squash start ' +
      'toolResult toolStarted undo unpin withdraw',
  );
});
