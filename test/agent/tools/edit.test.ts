import { chmodSync, lstatSync, readFileSync, statSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diskFiles } from '../../../src/agent/tools/files/text-files';
import { draftOfRange } from '../../support/rewrites';
import { KEY, Project } from './project';
import { isWindows } from '../../support/platform';

const change = { path: 'a', old_string: 'one', new_string: '1' };

test('an edit gives its size and a snapshot, and the next needs no new read', async () => {
  const project = new Project({ a: 'one\ntwo\n' });
  expect(await project.edit('a', 'two', '$&\n3')).toMatchObject({
    text: 'Edited a (+2 -1).',
    changes: [{ path: 'a', added: 2, removed: 1 }],
    snapshots: [{ path: 'a', before: 'one\ntwo\n', after: 'one\n$&\n3\n' }],
  });
  await project.call('edit', change);
  expect(project.text('a')).toBe('1\n$&\n3\n');
});

test('write makes folders, and only when it runs', async () => {
  const project = new Project();
  const input = { path: 'new/b', content: 'x\n' };
  expect((await project.prepare('write', input)).edit).toEqual({ path: 'new/b', before: null, after: 'x\n' });
  expect(() => statSync(project.path('new'))).toThrow('ENOENT');
  expect((await project.call('write', input)).text).toBe('Created new/b (+1 -0).');
});

test('a file that was not read is neither edited nor replaced', async () => {
  const project = new Project({ a: 'one' });
  await expect(project.prepare('edit', change)).rejects.toThrow('You have not read a');
  await expect(project.prepare('write', { path: 'a', content: '' })).rejects.toThrow('You have not read a');
});

test('read, squash, edit works while the file is unchanged', async () => {
  const project = new Project({ a: 'one', b: 'one' });
  await project.call('read', { path: 'a' });
  await project.call('read', { path: 'b' });
  const draft = draftOfRange(project.conversation, { from: 1, to: 3 }, 200_000);
  project.builder.apply(draft.squash({ summary: 'Read both.', author: 'user' }));
  expect(project.conversation.conclusionAt(2)).toBeDefined();
  project.write('b', 'one more');
  expect((await project.call('edit', change)).isError).toBe(false);
  await expect(project.prepare('edit', { ...change, path: 'b' })).rejects.toThrow('changed since you read it');
});

test.each(['a', 'new'])('a change to %s between approval and run is not overwritten', async (path) => {
  const project = new Project({ a: 'one' });
  await project.call('read', { path: 'a' });
  const call = await project.prepare('write', { path, content: 'agent' });
  project.write(path, 'user');
  expect((await call.run(new AbortController().signal, () => {})).isError).toBe(true);
  expect(project.text(path)).toBe('user');
});

test.each([
  ['a\nx\nx\n', 'x', 'occurs 2 times'],
  ['aaa', 'aa', 'occurs 2 times'],
  ['a\n\tif (x)\n', '  if (x)', 'at line 2'],
  ['a', 'b', 'not in the file'],
  ['new', 'new', 'are the same'],
])('in %j, %j is refused', async (text, old, message) => {
  await expect(new Project({ a: text }).edit('a', old, 'new')).rejects.toThrow(message);
});

test('the byte order mark and line endings are kept, mixed ones too', async () => {
  const project = new Project({ a: '\uFEFFone\r\ntwo\r\nthree\nfour\r\n' });
  await project.edit('a', 'one\ntwo', '1\n2\n2b');
  expect(project.text('a')).toBe('\uFEFF1\r\n2\r\n2b\r\nthree\nfour\r\n');
  await project.call('write', { path: 'a', content: 'x\ny\n' });
  expect(project.text('a')).toBe('\uFEFFx\r\ny\r\n');
});

test('no byte outside the matches changes', async () => {
  const project = new Project();
  const filler = fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\uFFFD', '\n', '\r\n', '\r') });
  await fc.assert(
    fc.asyncProperty(fc.array(filler, { minLength: 2, maxLength: 4 }), async (parts) => {
      project.write('a', parts.join('OLD'));
      await project.edit('a', 'OLD', 'new', true);
      expect(project.text('a')).toBe(parts.join('new'));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test.each(['latin1', 'utf16le'] as const)('a %s file is not corrupted', async (encoding) => {
  const bytes = Buffer.from('one café', encoding);
  const project = new Project({ a: bytes });
  await expect(project.edit('a', 'o', '0')).rejects.toThrow('not UTF-8');
  await expect(project.prepare('write', { path: 'a', content: 'x' })).rejects.toThrow('not UTF-8');
  expect(readFileSync(project.path('a'))).toEqual(bytes);
});

test("the editor's text is what is read and edited, and what it saves is what is recorded", async () => {
  let buffer = 'one unsaved';
  const files = {
    ...diskFiles,
    read: async () => buffer,
    write: async (_path: string, text: string) => void (buffer = `${text};`),
  };
  const project = new Project({ a: 'one' }, { files });
  expect((await project.edit('a', 'one', '1')).snapshots).toEqual([
    { folder: project.cwd, path: 'a', before: 'one unsaved', after: '1 unsaved;' },
  ]);
});

test.skipIf(isWindows)('a link stays a link, and a script stays executable', async () => {
  const project = new Project({ a: 'one' });
  chmodSync(project.path('a'), 0o755);
  project.link('link', 'a');
  await project.edit('link', 'one', '1');
  expect([
    lstatSync(project.path('link')).isSymbolicLink(),
    statSync(project.path('a')).mode & 0o777,
    project.text('a'),
  ]).toEqual([true, 0o755, '1']);
});

test('a file that holds the key keeps it, and the log does not get it', async () => {
  const project = new Project({ a: `one\nkey=${KEY}\n` });
  await project.edit('a', 'one', '1');
  await expect(project.prepare('write', { path: 'a', content: 'key=[redacted API key]' })).rejects.toThrow(
    'destroy the key',
  );
  expect(project.text('a')).toBe(`1\nkey=${KEY}\n`);
  expect(JSON.stringify(project.conversation.events)).not.toContain(KEY);
});
