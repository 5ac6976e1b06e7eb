import { expect, it } from 'vitest';
import { describeCall } from '../../src/activity/describe-call';
import { projectPath } from '../../src/activity/project-paths';

it.each([
  'D:\\Shop\\src\\a.ts',
  'd:/shop/src/a.ts',
  '/d/Shop/src/a.ts',
  '/mnt/d/Shop/src/a.ts',
  '/cygdrive/d/Shop/src/a.ts',
  '\\\\?\\D:\\Shop\\src\\a.ts',
  '.\\src\\a.ts',
])('%s has one spelling on Windows', (path) => expect(projectPath(path, 'D:\\Shop')).toBe('src/a.ts'));

it('a folder of one letter is no drive elsewhere', () => {
  expect(projectPath('/d/shop/a.ts', '/home/shop')).toBe('/d/shop/a.ts');
});

it.each([
  ['Set-Location D:\\Shop\\web; Get-Content src\\a.ts -TotalCount 5', { kind: 'read', reads: ['web/src/a.ts'] }],
  ["$env:CI = '1'; npm.cmd test 2>&1 | Select-Object -Last 3", { kind: 'test', check: 'npm test' }],
  ['& "C:\\Program Files\\Go\\go.exe" vet ./... *> $null', { kind: 'lint', check: 'go vet ./...' }],
  ['$out = npm run build; if ($?) { "ok" }', { kind: 'build', check: 'npm run build' }],
  [
    "(gc a.txt) -replace 'a', 'b' | Set-Content -Encoding utf8 a.txt",
    { kind: 'edit', reads: ['a.txt'], writes: ['a.txt'] },
  ],
  ["@'\ngit commit; a > b\n'@ | Out-File -FilePath 'my docs\\a.md'", { kind: 'edit', writes: ['my docs/a.md'] }],
  ['"x" > docs\\a.md # npm test', { kind: 'edit', writes: ['docs/a.md'] }],
  ['Get-ChildItem src\\ | Where-Object { $_.Length -gt 5 }', { kind: 'search' }],
  ['git add .; git commit -m "Say `"a; b`" > c"', { kind: 'commit' }],
])('PowerShell: %j', (command, expected) => {
  const { kind, reads, writes, check } = describeCall(
    { type: 'tool_use', id: 'a', name: 'PowerShell', input: { command } },
    'D:\\Shop',
  );
  expect({ kind, reads, writes, check }).toEqual(expected);
});
