// The rules for Windows, with the platform injected. Nothing here starts a Windows process.

import { win32 } from 'node:path';
import { expect, test } from 'vitest';
import { classify } from '../../../src/agent/tools/places';
import { chooseShell } from '../../../src/agent/tools/shell';

test.each([
  ['c:\\Work\\src\\a.ts', { path: 'src/a.ts', outside: false, secret: false, guarded: false }],
  ['D:\\work\\a.ts', { path: 'D:/work/a.ts', outside: true }],
  ['C:\\work-two\\a.ts', { path: 'C:/work-two/a.ts', outside: true }],
  ['\\\\server\\share\\a.ts', { outside: true }],
  ['C:\\work\\.env::$DATA', { secret: true }],
  ['C:\\work\\.GIT. \\hooks\\a', { guarded: true }],
])('%s', (path, expected) => {
  const rooted = { root: 'C:\\work', path };
  expect(classify(rooted, rooted, win32)).toMatchObject(expected);
});

const env = { Path: 'C:\\Windows\\System32;D:\\Git\\cmd', SystemRoot: 'C:\\Windows' };
const machine = (...files: string[]) => ({
  platform: 'win32' as const,
  exists: (path: string) => files.includes(path),
});

test("Git's bash is preferred to WSL's", () => {
  const files = machine('C:\\Windows\\System32\\bash.exe', 'D:\\Git\\cmd\\git.exe', 'D:\\Git\\bin\\bash.exe');
  expect(chooseShell(undefined, env, files)).toMatchObject({ path: 'D:\\Git\\bin\\bash.exe', parsed: true });
});

test('without it, PowerShell runs commands', () => {
  const shell = chooseShell(undefined, env, machine());
  expect(shell).toMatchObject({ name: 'powershell', parsed: false });
  expect(shell.argumentsFor('dir')).toEqual(['-NoProfile', '-NonInteractive', '-Command', 'dir']);
});

test('cmd can be chosen', () => {
  const shell = chooseShell('cmd.exe', env, machine('C:\\Windows\\System32\\cmd.exe'));
  expect([shell.path, ...shell.argumentsFor('dir')]).toEqual([
    'C:\\Windows\\System32\\cmd.exe',
    '/d',
    '/s',
    '/c',
    '"dir"',
  ]);
});
