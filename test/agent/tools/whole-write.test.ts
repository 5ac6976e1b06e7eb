import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, linkSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../../../scripts/project';
import { diskFiles } from '../../../src/agent/tools/files/text-files';
import { Project } from './project';
import { isWindows } from '../../support/platform';

const LARGE = 'A line of the old text.\n'.repeat(12_000);
const isRoot = process.getuid?.() === 0;
const listing = ({ cwd }: Project) => readdirSync(cwd, { recursive: true, encoding: 'utf8' }).toSorted();

/** Runs a call in a process that can write no file past 100 blocks, and gives its error. */
function underLimit(project: Project, call: string) {
  const contents = `
    import { diskFiles } from './src/agent/tools/files/text-files';
    import { writeHandoff } from './src/open/preview/handoff-file';
    const text = 'new\\n'.repeat(70_000);
    ${call}.catch((error) => console.log(error.message));`;
  const outfile = join(project.base, 'child.cjs');
  buildSync({ stdin: { contents, resolveDir: ROOT }, outfile, bundle: true, platform: 'node' });
  const options = { cwd: project.cwd, env: {}, encoding: 'utf8' } as const;
  return execFileSync('/bin/sh', ['-c', 'ulimit -f 100; exec "$0" "$1"', process.execPath, outfile], options);
}

describe.skipIf(isWindows)('under a file-size limit', () => {
  test.each([
    "diskFiles.write('large', text)",
    "diskFiles.write('link', text)",
    "diskFiles.write('large-twin', text)",
    "diskFiles.write('small-twin', text)",
    "diskFiles.write('new/deep/file', text)",
    "writeHandoff('.', text)",
  ])('%s fails and changes nothing', (call) => {
    const files = { large: LARGE, 'large-linked': LARGE, 'small-linked': 'small', 'HANDOFF.md': 'Earlier.' };
    const project = new Project(files);
    project.link('link', 'large');
    for (const size of ['large', 'small']) linkSync(project.path(`${size}-linked`), project.path(`${size}-twin`));
    const before = listing(project);
    expect(underLimit(project, call)).toMatch(/nothing was changed \(EFBIG/);
    expect(listing(project)).toEqual(before);
    for (const [path, text] of Object.entries(files)) expect(project.text(path) === text, path).toBe(true);
  });
});

test.each(['longer than it was', 'x'])('both names of a hard link get %j', async (text) => {
  const project = new Project({ a: 'one' });
  linkSync(project.path('a'), project.path('b'));
  await diskFiles.write(project.path('a'), text);
  expect([project.text('a'), project.text('b'), listing(project)]).toEqual([text, text, ['a', 'b']]);
});

test('a link to a file that is not there yet stays a link', async () => {
  const project = new Project();
  project.link('link', 'sub/target');
  await diskFiles.write(project.path('link'), 'x');
  expect([lstatSync(project.path('link')).isSymbolicLink(), project.text('sub/target')]).toEqual([true, 'x']);
});

test.skipIf(isWindows).each([0o600, 0o666, 0o775])('mode %i is kept, under the longest name', async (mode) => {
  const name = 'n'.repeat(255);
  const project = new Project({ [name]: 'one' });
  chmodSync(project.path(name), mode);
  await diskFiles.write(project.path(name), 'two');
  expect([statSync(project.path(name)).mode & 0o777, listing(project)]).toEqual([mode, [name]]);
});

test.runIf(isRoot)('the owner is kept', async () => {
  const project = new Project({ a: 'one' });
  chownSync(project.path('a'), 1234, 4321);
  await diskFiles.write(project.path('a'), 'two');
  expect(statSync(project.path('a'))).toMatchObject({ uid: 1234, gid: 4321 });
});

test.skipIf(isRoot || isWindows)(
  'a read-only file is refused, and a file in a read-only folder is written',
  async () => {
    const project = new Project({ a: 'one', 'sub/b': 'one' });
    chmodSync(project.path('a'), 0o444);
    await expect(diskFiles.write(project.path('a'), 'two')).rejects.toThrow('EACCES');
    chmodSync(project.path('sub'), 0o555);
    await diskFiles.write(project.path('sub/b'), 'two').finally(() => chmodSync(project.path('sub'), 0o755));
    expect([project.text('a'), project.text('sub/b')]).toEqual(['one', 'two']);
  },
);
