import { describe, expect, it } from 'vitest';
import { describeCall, todoChange } from '../../src/activity/describe-call';

const call = (name, input, cwd = '/project') => describeCall({ type: 'tool_use', id: 'call', name, input }, cwd);
const bash = (command) => call('bash', { command });

const KINDS = {
  test: [
    'npm test',
    'npm run test:unit -- --watch=false',
    'pnpm --filter web test',
    'yarn vitest run',
    'npx jest src/a.test.ts',
    'node --test',
    'CI=1 timeout 60 uv run python -m pytest -q 2>&1 | tail -20',
    'python manage.py test',
    'go test ./... > out.log',
    'cargo nextest run',
    './gradlew :app:testDebug',
    'mvn -q verify',
    'dotnet test',
    'bundle exec rspec',
    'mix test',
    'vendor/bin/phpunit',
    'make lint test && echo done',
    'bash scripts/run-tests.sh',
    'cd api && go build ./... && go test ./...',
  ],
  build: ['npm run build', 'npx tsc --noEmit', 'cargo build', 'go build -o /tmp/x ./cmd/test', 'make', 'mix compile'],
  lint: ['npm run lint', 'ruff check .', 'cargo clippy', 'go vet ./...', 'mise run fmt', 'pnpm typecheck'],
  commit: ['git add -A && git commit -m "Fix"', 'git -C sub -c a=b commit --amend', 'gh pr create --fill'],
  review: ['gh pr diff 12', 'gh api repos/a/b/pulls/12/comments', 'gh pr view 12 --comments'],
  read: ['cat a.ts', "sed -n '1,20p' a.ts", 'head -n 5 a.ts | grep x'],
  search: [
    'grep -rn "npm test" src | head',
    'git log --grep commit',
    'ls test',
    'git status',
    'pytest --version',
    'pytest --collect-only -q',
    'jest --listTests',
  ],
  edit: ["sed -i 's/a/b/' a.ts", 'cat > a.ts <<END\nnpm test\nEND', 'python3 - <<END\np.write_text(s)\nEND'],
  run: ['npm install jest', 'npm ci', 'go run . test', 'git push', 'rm -r build', 'echo a > /tmp/a', 'make clean', ''],
};

describe('a shell command', () => {
  for (const [kind, commands] of Object.entries(KINDS))
    it.each(commands)(`is a ${kind}: %j`, (command) => expect(bash(command).kind).toBe(kind));

  it('names the files that it reads and writes, from where it has moved to', () => {
    expect(
      bash("cd src && cat a.ts ../b.ts *.md $X && sed -i -e 's/a/b/' c.ts; echo a >> /project/d.ts"),
    ).toMatchObject({
      reads: ['src/a.ts', 'b.ts'],
      writes: ['src/c.ts', 'd.ts'],
    });
  });

  it('does not count saved output as an edit', () => {
    expect(bash('npm test | tee test.log').writes).toBeUndefined();
    expect(bash('git diff > changes.patch 2> /dev/null').writes).toBeUndefined();
  });

  it('is the same check whatever its flags and pipes, and another for another target', () => {
    expect(bash('go test -v ./auth 2>&1 | tail -5').check).toBe(bash('go test ./auth').check);
    expect(bash('go test ./store').check).not.toBe(bash('go test ./auth').check);
  });
});

describe('a tool call', () => {
  it('has one spelling for a path', () => {
    expect(call('Read', { file_path: '/project/src/../a.ts' }).reads).toEqual(['a.ts']);
    expect(call('edit', { path: './a.ts' }).writes).toEqual(['a.ts']);
    expect(call('Write', { file_path: 'c:\\work\\src\\a.ts' }, 'C:\\work').writes).toEqual(['src/a.ts']);
    expect(call('read', { path: '/project-two/a.ts' }).reads).toEqual(['/project-two/a.ts']);
    expect(call('read', { path: '../a.ts' }, '/home/project').reads).toEqual(['/home/a.ts']);
  });

  it('counts open to-do items in both of Claude Code’s forms', () => {
    expect(call('TodoWrite', { todos: [{ status: 'completed' }, { status: 'pending' }] }).openTodos).toBe(1);
    expect(todoChange(call('TaskCreate', { subject: 'Add a test' }))).toBe(1);
    expect(todoChange(call('TaskUpdate', { taskId: '1', status: 'in_progress' }))).toBe(0);
    expect(todoChange(call('TaskUpdate', { taskId: '1', status: 'completed' }))).toBe(-1);
  });

  it('tells a delegated review from other delegated work', () => {
    expect(call('Task', { subagent_type: 'code-reviewer', description: 'Check it' }).kind).toBe('review');
    expect(call('Agent', { description: 'Find the callers' }).kind).toBe('delegate');
  });

  it.each(['read', 'bash', 'TodoWrite', 'compact_scope', 'constructor'])('survives a malformed input to %s', (name) => {
    const described = call(name, { path: {}, command: [], todos: [null] });
    expect(described).toMatchObject({ tool: name, target: expect.any(String) });
    expect(described.reads).toBeUndefined();
  });
});

it('takes a check by an absolute path for the same check as by a relative one', () => {
  const checkOf = (command: string) =>
    describeCall({ type: 'tool_use', id: 'a', name: 'bash', input: { command } }, '/project').check;
  expect(checkOf('pytest /project/test/a.py -v')).toBe('pytest test/a.py');
  expect(checkOf('pytest test/a.py')).toBe('pytest test/a.py');
});
