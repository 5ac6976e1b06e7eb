// The rules for Windows, with the platform injected. Nothing here starts a Windows process.

import { win32 } from 'node:path';
import { expect, test } from 'vitest';
import { classify } from '../../../src/agent/tools/places';
import { chooseShell } from '../../../src/agent/tools/shell/shell-choice';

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
  expect(shell.launch('dir', "C:\\O'Neil\\a")).toEqual({
    args: ['-NoProfile', '-NonInteractive', '-Command', "Invoke-Expression ([IO.File]::ReadAllText('C:\\O''Neil\\a'))"],
    script: { path: "C:\\O'Neil\\a", text: 'dir\n\nif (-not $?) { exit 1 }' },
  });
});

test('cmd can be chosen', () => {
  const shell = chooseShell('cmd.exe', env, machine('C:\\Windows\\System32\\cmd.exe'));
  expect(shell.path).toBe('C:\\Windows\\System32\\cmd.exe');
  expect(shell.launch('dir\nver', 'C:\\a b')).toEqual({
    args: ['/d', '/s', '/c', '""C:\\a b.cmd""'],
    script: { path: 'C:\\a b.cmd', text: '@echo off\r\nchcp 65001 >nul\r\ndir\r\nver\r\n' },
  });
});

test.each(['bash', 'sh', 'zsh', 'fish', 'pwsh', 'cmd'])('%s gets the command whole, and not as an argument', (name) => {
  const command = `echo marker '\\\\server' ${'x'.repeat(9_000)}`;
  const { args, input, script } = chooseShell(name, env, machine()).launch(command, 'C:/a');
  expect(args.join(' ')).not.toMatch(/marker|\\/);
  expect(input ?? script!.text).toContain(command);
});
