import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { WORKSPACE_TOOLS } from '../../../src/agent/tools/definitions';
import { Project } from './project';

test('the six definitions are plain JSON Schema, under 4,500 characters', () => {
  expect(WORKSPACE_TOOLS.map(({ name }) => name)).toEqual(['read', 'grep', 'glob', 'edit', 'write', 'bash']);
  expect(JSON.stringify(WORKSPACE_TOOLS).length).toBeLessThan(4_500);
  expect(WORKSPACE_TOOLS[4]!.input_schema).toEqual({
    type: 'object',
    properties: { path: { type: 'string' }, content: { type: 'string' } },
    required: ['path', 'content'],
  });
});

test.each([
  ['read', {}, /path.*read takes path, offset, limit/],
  ['read', { file_path: 'a' }, /file_path/],
  ['read', { path: 'a', offset: 0 }, /offset/],
  ['read', { path: 'a\0b' }, /NUL/],
  ['write', { path: 'a' }, /content/],
  ['edit', { path: 'a', old_string: '', new_string: 'b' }, /old_string/],
  ['bash', { command: ' ' }, /blank/],
  ['bash', { command: 'ls', timeout_seconds: 1e6 }, /timeout_seconds/],
  ['fetch', {}, /no tool named "fetch"/],
])('%s refuses %j', async (name, input, message) => {
  await expect(new Project().prepare(name, input)).rejects.toThrow(message);
});

test('an option given as null is left out', async () => {
  expect((await new Project({ a: 'x' }).call('read', { path: 'a', limit: null })).text).toBe('1\tx');
});

test('a link that is pointed elsewhere after approval is not followed', async () => {
  const project = new Project({ a: 'x' });
  project.link('link', 'a');
  const call = await project.prepare('read', { path: 'link' });
  rmSync(project.path('link'));
  project.link('link', '../outside.txt');
  expect(await call.run(new AbortController().signal, () => {})).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('leads somewhere else') }],
  });
});

test('a loop of links is an error', async () => {
  const project = new Project();
  project.link('loop', 'loop');
  await expect(project.prepare('read', { path: 'loop' })).rejects.toThrow('loop of symbolic links');
});

test('nothing runs after Stop', async () => {
  const project = new Project();
  expect((await project.call('write', { path: 'a', content: 'x' }, AbortSignal.abort())).text).toBe(
    'Stopped by the user.',
  );
  expect(() => project.text('a')).toThrow('ENOENT');
});
