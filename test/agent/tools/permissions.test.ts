import { expect, test } from 'vitest';
import { git } from '../../support/git';
import { Project } from './project';

function project() {
  const made = new Project({
    '.env': 'A=1',
    'src/a.ts': '',
    'certs/tls.key': '',
    '.vscode/tasks.json': '',
  });
  git(made.cwd, 'init', '-q', '--template=');
  made.link('out', '../home');
  made.link('dangling', '../not-yet');
  made.link('innocent.txt', '.env');
  made.link('hooks', '.git/hooks');
  return made;
}

const CALLS = [
  ['read', { path: 'src/a.ts' }],
  ['write', { path: 'new.ts', content: '' }],
  ['bash', { command: 'npm test' }],
  ['bash', { command: 'npm publish' }],
] as const;

test.each([
  [{ mode: 'ask' }, ['allow', 'ask', 'allow', 'ask']],
  [{ mode: 'acceptEdits' }, ['allow', 'allow', 'allow', 'ask']],
  [{ mode: 'plan' }, ['allow', 'deny', 'deny', 'deny']],
  [{ mode: 'acceptEdits', trusted: false }, ['deny', 'deny', 'deny', 'deny']],
] as const)('with %j', async (rules, verdicts) => {
  const made = project();
  const rulings = await Promise.all(
    CALLS.map(([name, input]) => made.judge(name, input, { ...rules, prefixes: ['npm test'] })),
  );
  expect(rulings.map(({ verdict }) => verdict)).toEqual(verdicts);
});

test.each([
  ['read', '../outside.txt', 'outside'],
  ['read', '../project-two/a', 'outside'],
  ['read', '~/notes.txt', 'outside'],
  ['read', 'out/notes.txt', 'outside'],
  ['read', '.env', 'secrets'],
  ['read', 'src/.ENV.local', 'secrets'],
  ['read', 'innocent.txt', 'secrets'],
  ['grep', 'certs/tls.key', 'secrets'],
  ['glob', '..', 'outside'],
  ['write', 'dangling', 'outside'],
  ['write', 'out/new/file', 'outside'],
  ['write', '.git/hooks/pre-commit', 'run code'],
  ['write', 'hooks/pre-commit', 'run code'],
  ['write', 'src/.VSCode/settings.json', 'run code'],
])('%s of %s always asks', async (name, path, reason) => {
  const input = { path, ...(name === 'write' && { content: '' }), ...(name.startsWith('g') && { pattern: 'a' }) };
  expect(await project().judge(name, input, { mode: 'acceptEdits' })).toMatchObject({
    verdict: 'ask',
    always: true,
    approval: { reason: expect.stringContaining(reason) },
  });
});

test.each(['.env.example', '.vscode/tasks.json', '..notes', 'src/env.ts', 'src/secrets.ts', 'id_rsa.pub'])(
  '%s is read without asking',
  async (path) => {
    expect(await project().judge('read', { path })).toEqual({ verdict: 'allow' });
  },
);

const prefixes = ['npm test', 'cat', 'git diff', 'git show', 'ls', 'cd src', 'touch'];

test.each([
  'npm test -- --run "a b"',
  'npm test && git diff HEAD~1..HEAD | cat',
  'cat src/../src/a.ts .git/HEAD',
  'cd src && ls ..',
  'npm test -- process.env',
  'ls > /dev/null 2>&1',
  'grep -rn /api/users src',
  'cut -d/ -f1 src/a.ts',
  'cut -d / -f1 src/a.ts | tr / _',
  'find . -name "*.ts" -not -path "./.git/*"',
  'jq . .vscode/tasks.json',
  'grep -rn A --include=*.ts .',
  'rg A -g "*.{ts,tsx}"',
])('%s is allowed', async (command) => {
  expect(await project().judge('bash', { command }, { prefixes })).toEqual({ verdict: 'allow' });
});

test.each([
  'npm test; rm a',
  'npm test\nrm a',
  'npm test | sh',
  'npm test "$(rm a)"',
  'npm test `rm a`',
  'npm test > a',
  'npm test &',
  'npm test "',
  'npm testing',
  'A=1 npm test',
  'npm test --script-shell=./a',
  'git diff --output=src/a.ts',
  'cat $FILE',
  'git commit -m "Use a / b"',
  '# nothing',
  'git diff --no-index src certs',
  'git commit -m "Ignore .env files"',
  'git commit -m "/api/users gives 404"',
  'git add .vscode/tasks.json',
  'git config user.name Test',
  'git config --get core.hooksPath',
  'echo .env >> .gitignore',
  'npx vitest -t /login',
  'mkdir credentials',
  'BASE=/api npm test',
  'cat > src/b.ts <<END\n// Reads .env\nEND',
])('%s asks, as an ordinary command', async (command) => {
  expect(await project().judge('bash', { command }, { prefixes })).toMatchObject({ verdict: 'ask', always: false });
});

test.each([
  'cat .env',
  'cat .e""nv',
  'cat .en*',
  'cat .{env,x}',
  'cat < .env',
  'cat innocent.txt',
  'cat certs/*',
  'cat ../outside.txt',
  'cat out/../outside.txt',
  'cat ~/notes.txt',
  'cat "$HOME/notes.txt"',
  'ls $(cat .env)',
  'ls ..',
  'git show HEAD:.env',
  'npm test --prefix=..',
  'npm test -C../home',
  'touch .git/hooks/pre-commit',
  'cat src/a.ts > .vscode/tasks.json',
  'cd src && cat ../../outside.txt',
  'cd src | cat ../outside.txt',
  'cd && ls',
  '../tool',
  `sh -c 'cat .env'`,
  'grep -rn A .',
  'grep -R A',
  'grep -r -e A -e src',
  'grep -r A --include=*.key .',
  'grep -r A c*',
  'rg A',
  'echo ../*',
  'git show -m .env',
  'timeout 5 grep -r A .',
  'echo .env | xargs cat',
  'git commit -m "$(cat .env)"',
  'git diff --output .git/HEAD',
  'git config core.hooksPath hooks',
  'git config --global user.name Test',
  'find .git -delete',
  'F=.env; cat $F',
  'OUT=../new npm test',
  'for f in ../*.txt; do cat $f; done',
  'while read l; do echo $l; done < .env',
  '{ echo a; } > ../new.txt',
  '(echo a) > .git/hooks/pre-commit',
  `bash -c 'echo a > ../new.txt'`,
  `python3 - <<'END'\nprint(open('.env').read())\nEND`,
])('%s always asks, and offers no prefix', async (command) => {
  expect(await project().judge('bash', { command }, { prefixes })).toEqual({
    verdict: 'ask',
    always: true,
    approval: { tool: 'bash', subject: command, reason: expect.any(String) },
  });
});

test.each([
  ['deep', `${'if true; then '.repeat(40)}cat .env${'; fi'.repeat(40)}`],
  ['long', `ls # ${'('.repeat(3_000)}\ncat .env`],
])('a line too %s to read to its end always asks', async (_why, command) => {
  expect(await project().judge('bash', { command })).toMatchObject({ verdict: 'ask', always: true });
});

test.each([
  ['rg A', false],
  ['rg --hidden A', true],
  ['rg -nuu A', true],
  ['rg -g "*" A', true],
])('with only a hidden secret, %s always asks: %s', async (command, always) => {
  const expected = always ? { verdict: 'ask', always } : { verdict: 'allow' };
  expect(await new Project({ '.env': 'A=1' }).judge('bash', { command })).toMatchObject(expected);
});

test('in a shell that the parser does not know, every command asks', async () => {
  const ruling = await new Project({}, { shell: 'pwsh' }).judge('bash', { command: 'npm test' }, { prefixes });
  expect(ruling).toEqual({ verdict: 'ask', always: false, approval: { tool: 'bash', subject: 'npm test' } });
});
