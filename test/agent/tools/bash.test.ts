import { existsSync, utimesSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { findProgram } from '../../../src/agent/tools/shell/shell-choice';
import { git } from '../../support/git';
import { isRunning } from '../../support/processes';
import { KEY, Project } from './project';
import { isWindows } from '../../support/platform';

test.each([
  ['true', false, '(no output)'],
  ['false', true, 'Exit code 1'],
  ['echo oops >&2; exit 3', true, 'oops\nExit code 3'],
  ['cat', false, '(no output)'],
  [String.raw`printf '\033[31mred\033[0m'`, false, 'red'],
])('%s', async (command, isError, text) => {
  expect(await new Project().call('bash', { command })).toMatchObject({ isError, text, changes: [] });
});

test.skipIf(isWindows)('a command that a signal ends says so', async () => {
  const output = await new Project().call('bash', { command: 'kill -TERM $$' });
  expect(output).toMatchObject({ isError: true, text: 'Ended by SIGTERM', changes: [] });
});

describe.each(['bash', 'sh', 'zsh', 'fish'].filter((shell) => findProgram(shell, process.env)))('in %s', (shell) => {
  test('a command too long for an argument arrives unchanged', async () => {
    const text = `${'語'.repeat(50_000)} $a "b" \\n\n end `;
    const project = new Project({}, { shell });
    expect(await project.call('bash', { command: `printf %s '${text}' > out` })).toMatchObject({ isError: false });
    expect(project.text('out')).toBe(text);
  });

  test('the command has no input, and cannot swallow its own rest', async () => {
    const project = new Project({ '../home/.bashrc': 'echo loaded' }, { shell });
    const command = 'cat\ntest -c /dev/stdin && echo after\nexit 4';
    expect((await project.call('bash', { command })).text).toBe('after\nExit code 4');
  });
});

test('a shell that takes a file leaves none behind', async () => {
  const command = 'console.log(__filename)';
  const { text } = await new Project({}, { shell: process.execPath }).call('bash', { command });
  expect([text, existsSync(text)]).toEqual([expect.stringContaining('squashline-'), false]);
});

test('CDPATH does not lead cd out of the workspace', async () => {
  const project = new Project({ 'home/a': '' }, { env: { CDPATH: '..' } });
  expect((await project.call('bash', { command: 'cd home && ls' })).text).toBe('a');
});

test.each([
  [String.raw`echo start; printf '\r%s of 200000' $(seq 200000); printf '\nend'`, 'start\n200000 of 200000\nend'],
  [String.raw`printf '1%%\r'; sleep 0.1; printf '2%%\r'; sleep 0.1; printf '\033[K'`, '2%'],
  [String.raw`printf 'a\r'; sleep 0.1; printf '\nb\r\n\r\nc'`, 'a\r\nb\r\n\r\nc'],
])('a redrawn line keeps its last drawing: %s', async (command, text) => {
  expect((await new Project().call('bash', { command })).text).toBe(text);
});

test('a missing shell is named', async () => {
  const output = await new Project({}, { shell: '/no/such/shell' }).call('bash', { command: 'true' });
  expect(output).toMatchObject({ isError: true, text: expect.stringContaining('/no/such/shell did not start') });
});

test('long output keeps both ends, and a bounded whole', async () => {
  const { text, whole } = await new Project().call('bash', { command: 'seq 1 500000' });
  expect(text).toMatch(/^1\n2\n[^]*characters cut here[^]*\n500000$/);
  expect(text.length).toBeLessThan(25_000);
  expect(whole).toContain('\n50000\n');
  expect(whole!.length).toBeLessThan(1_001_000);
});

test('no credential reaches a child', async () => {
  const env = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_AUTH_TOKEN: 'another-token', COPY: `Bearer ${KEY}`, KEPT: 'yes' };
  const { text } = await new Project({}, { env }).call('bash', { command: 'env' });
  expect(text).toContain('KEPT=yes');
  expect(text).not.toMatch(/ANTHROPIC|COPY/);
});

test('the key is hidden in live output, though it arrives in two pieces', async () => {
  let live = '';
  const command = 'head -c 9 a; sleep 0.2; tail -c +10 a; printf " made"';
  const { text } = await new Project({ a: KEY }).call('bash', { command }, undefined, (chunk) => void (live += chunk));
  expect([live, text]).toEqual(['[redacted API key] made', '[redacted API key] made']);
});

// One child ignores SIGTERM, and `set -m` gives the other a process group of its own.
const TREE = `(trap '' TERM; exec sleep 60) & first=$!; set -m; sleep 60 & echo $first $!; wait`;

test.skipIf(isWindows).each(['Stopped by the user', 'Timed out after 2 seconds'])(
  '%s ends the whole tree',
  async (reason) => {
    const stop = new AbortController();
    const onOutput = reason.startsWith('Stopped') ? () => stop.abort() : undefined;
    const { text, isError } = await new Project().call(
      'bash',
      { command: TREE, timeout_seconds: 2 },
      stop.signal,
      onOutput,
    );
    expect([isError, text]).toEqual([true, expect.stringContaining(reason)]);
    await vi.waitFor(() => expect(/^(\d+) (\d+)/.exec(text)!.slice(1).map(isRunning)).toEqual([false, false]));
  },
);

test.skipIf(isWindows).each(['sleep 100 & echo $!', 'set -m; sleep 100 & echo $!'])(
  '%s neither holds the call nor outlives it',
  async (command) => {
    const { text } = await new Project().call('bash', { command });
    expect(text).toMatch(/^\d+$/);
    await vi.waitFor(() => expect(isRunning(text)).toBe(false));
  },
);

test('reports the files that a command changed, with their sizes', async () => {
  const project = new Project({
    '.gitignore': 'dist\n',
    edited: 'a\nb\n',
    gone: 'a\nb\n',
    touched: 'a\n',
    same: 'a\n',
  });
  const command = String.raw`printf 'a\nc\n' > edited; rm gone; touch touched; seq 3 > new; printf '\0' > binary; mkdir dist; seq 3 > dist/x`;
  expect((await project.call('bash', { command })).changes).toEqual([
    { path: 'binary' },
    { path: 'edited', added: 1, removed: 1 },
    { path: 'gone', added: 0, removed: 2 },
    { path: 'new', added: 3, removed: 0 },
  ]);
  project.write('same', 'by the user\n');
  expect((await project.call('bash', { command: 'echo 4 >> new; exit 1' })).changes).toEqual([
    { path: 'new', added: 1, removed: 0 },
  ]);
});

test('a change that keeps the size and the time is seen, and a newly ignored file is no change', async () => {
  const project = new Project({ a: 'x\n', clock: '' });
  for (const name of ['a', 'clock']) utimesSync(project.path(name), 1e9, 1e9);
  const { changes } = await project.call('bash', { command: 'echo y > a; touch -r clock a; echo clock > .gitignore' });
  expect(changes!.map(({ path }) => path)).toEqual(['.gitignore', 'a']);
});

test("finding changes runs nothing from the repository's configuration", async () => {
  const project = new Project({ a: 'x\n' });
  git(project.cwd, 'init');
  git(project.cwd, 'config', 'core.fsmonitor', 'touch monitor-ran; false');
  expect((await project.call('bash', { command: 'echo y >> a' })).changes).toEqual([
    { path: 'a', added: 1, removed: 0 },
  ]);
  expect(existsSync(project.path('monitor-ran'))).toBe(false);
});

test('a file that the command names gets its size, though the workspace is too large to hold', async () => {
  const line = `${'x'.repeat(999_000)}\n`;
  const project = new Project(Object.fromEntries(Array.from({ length: 34 }, (_, n) => [`file${n}`, line])));
  utimesSync(project.path('file0'), 1e9, 1e9);
  const { changes } = await project.call('bash', { command: 'echo y >> ./file0' });
  expect(changes).toEqual([{ path: 'file0', added: 1, removed: 0 }]);
});
