import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { hashText } from '../../../src/agent/tools/files/text-files';
import type { ReplyTurn } from '../../../src/conversation/turn';
import { Recorder } from '../../../src/recording';
import { draftOfRange, eventOf } from '../../support/rewrites';
import { KEY, Project } from './project';
import { isWindows } from '../../support/platform';

function pngHeader(width: number, height: number) {
  const bytes = Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1'), Buffer.alloc(17)]);
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  return bytes;
}

test('numbers lines, and records the file under its relative path', async () => {
  const project = new Project({ 'src/a.ts': '\uFEFFone\r\ntwo\r\n' });
  expect(await project.call('read', { path: project.path('src/a.ts') })).toMatchObject({
    text: '1\tone\n2\ttwo',
    seen: [{ path: 'src/a.ts', hash: hashText('one\r\ntwo\r\n') }],
  });
});

test('pages through a long file', async () => {
  const project = new Project({ a: 'x\n'.repeat(2_500) });
  expect((await project.call('read', { path: 'a' })).text).toMatch(/\n2000\tx\n.*offset 2001\.\]$/);
  expect((await project.call('read', { path: 'a', offset: 2_500 })).text).toBe('2500\tx');
  expect((await project.call('read', { path: 'a', offset: 2_501 })).text).toContain('has 2,500 lines');
});

test('reads part of a huge file, past a huge line', async () => {
  const project = new Project({ log: `${'x'.repeat(6_000_000)}\nlast\n` });
  const { text, seen } = await project.call('read', { path: 'log' });
  expect(text).toMatch(/^1\tx{1999}… \[line cut\]\n2\tlast$/);
  expect(seen).toBeUndefined();
});

test('hides the key even where a line is cut', async () => {
  const project = new Project({ a: `${KEY}\n${'x'.repeat(1_985)}${KEY}` });
  expect((await project.call('read', { path: 'a' })).text).not.toContain('made-up');
});

test('gives an image its true type, whatever its name says', async () => {
  const { content } = await new Project({ 'a.jpg': pngHeader(3, 2) }).call('read', { path: 'a.jpg' });
  expect(content).toMatchObject([{ text: expect.stringContaining('3×2') }, { source: { media_type: 'image/png' } }]);
});

test('refuses a 21st image, counting the reads that are still running, until some are squashed', async () => {
  const project = new Project({ 'a.png': pngHeader(2_500, 2) });
  const { conversation } = project;
  const recorder = new Recorder(conversation);
  const input = { path: 'a.png' };
  const output = await (await project.prepare('read', input)).run(new AbortController().signal, () => {});
  const uses = Array.from({ length: 21 }, (_, n) => ({ type: 'tool_use' as const, id: `${n}`, name: 'read', input }));
  conversation.apply(recorder.reply(uses, 0));
  const turn = conversation.turn(2) as ReplyTurn;
  for (const call of turn.event.calls.slice(0, 20)) {
    await project.prepare('read', input);
    conversation.apply({ type: 'toolStarted', at: 0, turn: 2, callId: call.id });
    if (Number(call.id) < 10) conversation.apply(recorder.result(turn, call, output, 0));
  }
  await expect(project.prepare('read', input)).rejects.toThrow('20 images');
  const draft = draftOfRange(conversation, { from: 2, to: 2 }, 200_000);
  conversation.apply(eventOf(draft.squash({ summary: 'Seen.', author: 'agent' })));
  expect((await project.call('read', input)).isError).toBe(false);
});

test.each([
  ['empty', false, '(empty file)'],
  ['folder', false, 'a\nsub/'],
  ['missing', true, 'There is no file missing'],
  ['binary', true, 'binary'],
  ['fake.png', true, 'is not a PNG'],
  ['wide.png', true, '8000 pixels'],
])('%s gets a plain answer', async (path, isError, text) => {
  const project = new Project({
    empty: '',
    'folder/a': '',
    'folder/sub/b': '',
    binary: Buffer.from([1, 0, 2]),
    'fake.png': 'text',
    'wide.png': pngHeader(9_000, 1),
  });
  expect(await project.call('read', { path })).toMatchObject({ isError, text: expect.stringContaining(text) });
});

test.skipIf(isWindows)('a pipe gets a plain answer', async () => {
  const project = new Project();
  execFileSync('mkfifo', [project.path('pipe')]);
  const output = await project.call('read', { path: 'pipe' });
  expect(output).toMatchObject({ isError: true, text: expect.stringContaining('a pipe') });
});
