import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CallInput } from '../../src/agent/api/call-input';
import { retry } from '../../src/host/send';
import { answer, Harness, largeFiles, readParts } from '../support/harness';

const thinking = { type: 'thinking', thinking: 'Still weighing it up.' };
const FULL = 'model_context_window_exceeded';

test.each([
  ['alone', [thinking]],
  ['after some text', [thinking, { type: 'text', text: 'First this.' }, thinking]],
])('a reply cut off in thinking, %s, is named and paid for once', async (_, content) => {
  const h = await Harness.start();
  await h.say('Hello.', { content, stop: 'max_tokens' });
  expect(h.requests).toHaveLength(1);
  expect(h.state.notice?.text).toMatch(/output limit while it was still thinking.*lower effort/);
  await retry(h.host);
  expect(h.lastSent).not.toContain('was empty');
  expect([h.state.notice, h.api.rejected]).toEqual([null, []]);
});

test.each([
  ['text', { thinking: 'Nearly there.', text: 'The parts are' }, 'The parts are'],
  ['thinking alone', { content: [thinking] }, 'compute(4, 150)'],
])('a reply of %s that fills the window makes room, and keeps the latest results', async (_, reply, kept) => {
  const h = await Harness.start({ files: largeFiles(4) });
  await h.say('Read.', ...readParts(1, 2, 3, 4), { ...reply, stop: FULL }, answer('All read.'));
  expect(h.lastSent).not.toContain('compute(1, 150)');
  expect(h.lastSent).toContain('compute(4, 150)');
  expect(h.lastSent).toContain(kept);
  expect([h.state.notice, h.api.rejected, h.api.unusedReplies]).toEqual([null, [], 0]);
});

test('a reply that fills the window is not asked for again when no room can be made', async () => {
  const h = await Harness.start();
  await h.say('Hello.', { text: 'Half of it', stop: FULL });
  expect(h.requests).toHaveLength(1);
  expect(h.state.notice?.text).toContain('filled the context window');
  expect(h.conversation.turns.at(-1)!.event.title).toBe('Half of it');
});

test.each([
  '{"path": "a.txt", "content": "whole"',
  '{"path": "a.txt", "content": "say "hi" twice"}',
  '{"path": "a.txt", "content": "a raw\nline break"}',
  '{"path": "a.txt", "content": "bad \\x escape"}',
  '{"path": "a.txt", "content": "half \\ud83d a pair"}',
  '{"path": "a.txt", "content": "whole"} and more',
  '["a.txt"]',
  'null',
])('a call with the input %j is not run, nor is its neighbour, and the log stays good', async (json) => {
  const h = await Harness.start();
  const calls = [
    { name: 'write', input: {}, json },
    { name: 'bash', input: { command: 'touch ran' } },
  ];
  await h.say('Write.', { thinking: 'About to write.', calls }, answer());
  expect(readdirSync(h.workspace)).toEqual(['README.md']);
  expect(h.lastSent).toContain('a write call in this reply was not valid JSON');
  await h.restart();
  await h.say('Go on.');
  expect([h.state.notice, h.api.rejected, h.clock.waits, h.requests.length]).toEqual([null, [], [], 3]);
});

test('input reads the same wherever its pieces are cut', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '"', '\\', '\n', '\u0001', 'u', '{', ']', ':', ',', 'é', '😀') });
  fc.assert(
    fc.property(text, text, fc.integer({ min: 1, max: 9 }), (path, content, size) => {
      const input = { path, nested: [{ hidden: content }], count: 3, content };
      const json = JSON.stringify(input).replaceAll('😀', String.raw`\ud83d\ude00`);
      const call = new CallInput();
      const shown = json.match(new RegExp(`.{1,${size}}`, 'g'))!.map((piece) => call.add(piece));
      expect([shown.join(''), call.parse(), call.remains()]).toEqual([
        `${path}\n${content}\n`,
        input,
        { path, content },
      ]);
    }),
    { seed: 18 },
  );
});
