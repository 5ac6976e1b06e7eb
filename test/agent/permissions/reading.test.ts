import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Repository } from './repository';
import { isWindows } from '../../support/platform';

const lines = (text: string) => text.trim().split(/\n\s*/);
const plan = { mode: 'plan' } as const;

test.each(
  lines(String.raw`
    ls -la src 2>/dev/null || echo "none: $?"
    cd src && cat ../a.txt | sort -u | uniq -c | head -3
    cd src; wc -l *.ts ../{a,b}.txt
    grep -n '.env' a.txt
    grep -rn -A3 "a\|b" . --include=*.ts
    diff -u a.txt b.txt
    sed -n '1,5p;/^a[bc]/,$p' a.txt
    sed 's|a|b|g' < a.txt
    awk -F: 'NR>1 || $2 {print $1}' a.txt
    find . -type f \( -name '*.ts' -o -name .env \) | wc -l
    [ -f a.txt ] && jq -r .env a.txt
    git status --short && git --no-pager log --oneline -5 && git -C src diff HEAD -- a.ts
    git show HEAD:a.txt; git branch -vv; git grep -n a; git stash list`),
)('%s runs unasked, in Plan mode too', async (command) => {
  const repository = new Repository();
  expect([await repository.verdict(command), await repository.verdict(command, plan)]).toEqual(['allow', 'allow']);
});

test.each(
  lines(String.raw`
    ./ls
    ls > a.txt
    ls >& a.txt
    cat <> a.txt
    PATH=src ls
    LD_PRELOAD=a.txt ls
    GIT_EXTERNAL_DIFF=./x git diff
    sort -o a.txt b.txt
    sort -ro a.txt b.txt
    sort --out=a.txt b.txt
    sort --compress-program=sh a.txt
    uniq a.txt b.txt
    xxd -ps a.txt b.txt
    tree -Io a b.txt
    sed -i s/a/b/ a.txt
    sed -n 'w b.txt' a.txt
    sed 's/a/b/w b.txt' a.txt
    sed 's/a/id/e' a.txt
    sed -e p -e '1e id' a.txt
    sed 's/[/]/g;/w b/p' a.txt
    awk 'BEGIN{system("id")}'
    awk '{print > "b.txt"}' a.txt
    awk '{print | "sh"}' a.txt
    awk 'BEGIN{ARGV[ARGC++]="x"}1'
    awk -f a.txt
    jq -n env
    find . -delete
    find . -name a -exec id ;
    find . -fprint a.txt
    find -L .
    rg --pre sh a
    printf -v PATH src
    printf %n PATH
    test -v 'a[$(id)]'
    date -s now
    env
    command ls
    cat a.txt | tee b.txt
    git -c core.pager=sh log
    git st
    git diff --output=a.txt
    git diff --ext-diff
    git grep -Osh a
    git branch new
    git branch -D main
    git tag v1
    git stash
    git stash -- list
    git reflog expire --all
    git remote add a b`),
)('%s is not taken as reading', async (command) => {
  const repository = new Repository();
  expect(await repository.verdict(command, plan)).toBe('deny');
  expect(await repository.verdict(command, { prefixes: [command.split(' ')[0]!] })).not.toBe('allow');
});

test.each(
  lines(String.raw`
    diff -ruN src .
    diff src .
    grep -r A .
    grep -r A --include=*.ts --include=.e* .
    cat */*/*.txt
    cat deploy/secret?/[a-z]*
    cat .*
    head a.txt -n .env
    cd deploy/secrets && grep -r A
    cd src || cat ../outside.txt
    cd missing; cat ../outside.txt
    true || cd src && cat ../outside.txt
    cd src < missing; cat ../outside.txt
    git -C .. status
    git show
    git show --oneline -U1
    git log -p
    git grep A
    git show --stat HEAD:.env
    git blame .env`),
)('%s always asks', async (command) => {
  const repository = new Repository({ '.env': 'A=1\n', 'deploy/secrets/db.txt': 'A' });
  expect(await repository.verdict(command, { prefixes: ['diff', 'git show'] })).toBe('always asks');
});

test('a patch asks only if a secret file is in it, and names are no secret', async () => {
  const repository = new Repository({ '.env': 'A=1\n' });
  repository.write('a.txt', 'changed\n');
  expect(await repository.verdict('git diff; git show --stat; ls -l .env; grep -r A --exclude=.env .')).toBe('allow');
  repository.write('.env', 'A=2\n');
  expect([await repository.verdict('git diff', plan), await repository.verdict('git diff a.txt')]).toEqual([
    'always asks',
    'allow',
  ]);
  expect(await repository.verdict('ls .env | xargs cat')).toBe('always asks');
});

test('a search asks when a link, an ignore file or a remote leads it to a secret', async () => {
  const repository = new Repository({ 'config/.env': 'A=1' });
  repository.link('src/away', '../../home');
  const verdicts = (...commands: string[]) => Promise.all(commands.map((command) => repository.verdict(command)));
  expect(await verdicts('grep -r A src', 'rg A config', 'grep -r A .git', 'git remote -v')).toEqual(
    Array(4).fill('allow'),
  );
  repository.write('.ignore', '!.env\n');
  repository.git('remote', 'add', 'origin', 'https://a:made-up@example.test/a');
  expect(await verdicts('grep -R A src', 'rg A config', 'grep -r A .git', 'git remote -v')).toEqual(
    Array(4).fill('always asks'),
  );
});

test('cd is followed as the shell takes it after a link', async () => {
  const repository = new Repository({ 'src/deep/a': '' });
  repository.link('short', 'src/deep');
  expect(await repository.verdict('cd short && cd ../.. && ls')).toBe('always asks');
});

test("a file's name cannot become an option", async () => {
  expect(await new Repository({ '-oa.txt': '' }).verdict('sort *.txt', plan)).toBe('deny');
});

test("a program that the workspace puts on the PATH is not the system's", async () => {
  const repository = new Repository({ 'bin/ls': '' }, { PATH: `bin:${process.env.PATH}` });
  expect([await repository.verdict('ls', plan), await repository.verdict('cat a.txt', plan)]).toEqual([
    'deny',
    'allow',
  ]);
});

test('a loop of links does not fail ls *', async () => {
  const repository = new Repository();
  repository.link('loop', 'loop');
  expect(await repository.verdict('ls *')).toBe('allow');
  expect((await repository.call('bash', { command: 'ls -d *' })).text).toContain('loop');
});

test.each(['core.fsmonitor', 'diff.external', 'diff.a.textconv', 'filter.a.clean', 'gpg.program'])(
  'git asks in a repository that sets %s, and checking runs nothing',
  async (key) => {
    const repository = new Repository({ '.gitattributes': '* diff=a filter=a' });
    repository.git('config', key, 'touch ran');
    repository.write('a.txt', 'changed\n');
    expect(await repository.verdict('git diff', { prefixes: ['git diff'] })).toBe('ask');
    expect(() => repository.text('ran')).toThrow('ENOENT');
  },
);

test('git asks in ordinary files that are laid out as a repository', async () => {
  const repository = new Repository({
    'fake/HEAD': 'ref: refs/heads/main\n',
    'fake/config': '[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n',
    'fake/objects/a': '',
    'fake/refs/a': '',
  });
  expect(await repository.verdict('cd fake && git status', plan)).toBe('deny');
});

test('git asks once in a repository that starts above the workspace', async () => {
  const repository = new Repository();
  await repository.call('bash', { command: 'mv .git ..' });
  expect(await repository.offer('git log -3')).toEqual(['git log …']);
});

test.each(['git show HEAD:server.key', 'git show HEAD:prod.env', 'git blame HEAD -- server.key'])(
  '%s asks, though the file is only in the history',
  async (command) => {
    const repository = new Repository({ 'server.key': 'A', 'prod.env': 'A' });
    repository.git('rm', '-q', 'server.key', 'prod.env');
    repository.commit();
    expect(await repository.verdict(command, plan)).toBe('always asks');
  },
);

test.each([
  ['git add -A && git diff --cached', 'always asks'],
  ['git add . && git commit -m a && git show', 'always asks'],
  ['git add a.txt && git diff --cached', 'allow'],
  ['git add -A && git diff --cached --stat', 'allow'],
])('beside a new secret file, %s: %s', async (command, verdict) => {
  const repository = new Repository();
  repository.write('.env', 'A=1\n');
  expect(await repository.verdict(command, { prefixes: ['git add …', 'git commit …'] })).toBe(verdict);
});

test.each(['mkdir ./--pre=sh && rg a *', 'git checkout -b a b && sort *'])(
  'a name that the line itself makes cannot become an option: %s',
  async (command) => {
    expect(await new Repository().verdict(command, { prefixes: ['mkdir …', 'git checkout -b …'] })).toBe('ask');
  },
);

test.skipIf(isWindows)("judging a line does not run the workspace's own git", async () => {
  const repository = new Repository({ 'bin/git': '#!/bin/sh\n: > ran\n' });
  chmodSync(repository.path('bin/git'), 0o755);
  repository.toolbox.workspace.env = () => ({ PATH: repository.path('bin') });
  expect(await repository.verdict('git add a.txt')).toBe('ask');
  expect(() => repository.text('ran')).toThrow('ENOENT');
});
