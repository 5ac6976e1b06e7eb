import { expect, test } from 'vitest';
import { attachMention, listFiles } from '../../../src/agent/tools/files/mentions';
import { KEY, Project } from './project';

const FILES = {
  '.gitignore': 'dist',
  '.env': 'A=hidden',
  'dist/x': '',
  'src/a.ts': `one\ntwo\n${KEY}\n`,
  binary: '\0',
};

test('lists the files that are not ignored', async () => {
  expect(await listFiles(new Project(FILES).toolbox)).toEqual(['.env', '.gitignore', 'binary', 'src/a.ts']);
});

test('a mentioned file counts as read', async () => {
  const project = new Project(FILES);
  const { text, seen } = (await attachMention('src/a.ts', project.toolbox))!;
  expect(text).toContain('1\tone\n2\ttwo\n3\t[redacted API key]');
  project.builder.apply(project.builder.recorder.note(text, 0, seen));
  expect((await project.call('edit', { path: 'src/a.ts', old_string: 'one', new_string: '1' })).isError).toBe(false);
});

test.each([
  ['src/a.ts:2-2', /:\n2\ttwo\n\[/],
  ['src/', /Its files:\nsrc\/a.ts$/],
  ['.env', /not attached.*secrets/],
  ['../outside.txt', /not attached.*outside the workspace/],
  ['binary', /not attached.*binary/],
])('@%s', async (mention, text) => {
  expect(await attachMention(mention, new Project(FILES).toolbox)).toEqual({
    text: expect.stringMatching(text),
    seen: mention.includes(':') ? expect.anything() : undefined,
  });
});

test.each(['param', '', 'a\0'])('%j names nothing', async (mention) => {
  expect(await attachMention(mention, new Project(FILES).toolbox)).toBeUndefined();
});
