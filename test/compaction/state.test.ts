import { describe, expect, it } from 'vitest';
import { describeCommand } from '../../src/activity/describe-command';
import { entryText } from '../../src/compaction/ledger/ledger';
import { isPassing, withoutRepeats } from '../../src/compaction/ledger/neighbours';
import { Transcript } from '../../src/transcripts/transcript';
import { Builder } from '../support/builder';
import { squash, TranscriptBuilder } from '../support/transcript-builder';
import { conclude, draftOf, filler } from './fixtures';

const started = () => new Builder().prompt('Go.').read('a.ts', filler(2_000));
const ledgerOf = (chat: Builder, window?: number) => conclude(chat, { window }).ledger;
const COMMITTED = '[paint 1a2b3c4] Mend: 2 failed before\n 1 file changed\n';
const REJECTED = " ! [rejected] paint -> paint (fetch first)\nerror: failed to push some refs to 'forge.test'";
const PUSHED = 'To forge.test\n   0f0f0f0..1a2b3c4  paint -> paint\n';

describe('the state of Git', () => {
  it.each([
    ['git commit -m x && git push', COMMITTED + REJECTED, true],
    ['git commit -m x && git push 2>&1 | tail -3', COMMITTED + REJECTED, false],
    ['git commit -q -m x && git push | tail', ' ! [remote rejected] paint -> paint (hook)', false],
    ['git commit -m x && git push', `${COMMITTED}ssh: connection closed`, true],
    ['git commit -m x && npm test && git push', `${COMMITTED}Tests: 1 failed`, true],
    ['npm test && git commit -m x && git push', `Tests: 3 passed\n${COMMITTED}${REJECTED}`, true],
  ])('takes no commit for pushed after `%s` went wrong', (command, output, isError) => {
    const ledger = ledgerOf(started().bash(command, output, isError));
    expect(ledger).toContain('no later push was seen to succeed');
    expect(ledger).toContain('`git push` was in a call that failed');
  });

  it('knows a push that went through before something else failed, and one that came before the commit', () => {
    const line = 'git commit -m x && git push && gh pr create --fill';
    const ledger = ledgerOf(started().bash(line, `${COMMITTED}${PUSHED}GraphQL: no access`, true));
    expect(ledger).toMatch(/`git push` ran[^]*`gh pr create --fill`: failed/);
    expect(ledger).not.toContain('no later push');
    expect(ledgerOf(started().bash('git push; git commit -m x', PUSHED + COMMITTED))).toContain('no later push');
  });

  it('gives the address of a pull request, not the one that its push suggested', () => {
    const output =
      'remote:   https://forge.test/pull/new/paint\nTo https://forge.test/a.git\nhttps://forge.test/pull/7';
    expect(ledgerOf(started().bash('git push && gh pr create', output))).toContain('ran | https://forge.test/pull/7');
  });

  it('sees a commit behind a wrapper, a long list of files or a long message', () => {
    const files = Array.from({ length: 20 }, (_, n) => `src/part${n}.ts`).join(' ');
    const ledger = ledgerOf(started().bash(`rtk git add ${files} && rtk git commit -m x`, COMMITTED));
    expect(ledger).toContain('Commit 1a2b3c4 on paint');
    expect(ledger).toContain('`rtk git add … && rtk git commit -m x`');
    const long = `git commit -m "$(cat <<'EOF'\nMend\n\n${'Why. '.repeat(300)}\nEOF\n)" && git push`;
    expect(ledgerOf(started().bash(long, COMMITTED + PUSHED))).toContain('`git commit -m … && git push`');
  });

  it.each([
    ['git commit --fixup=0f0f0f0 && git rebase --autosquash main', true],
    ['git reset --soft HEAD~2 && git commit -m x', false],
  ])('says whether `%s` may have replaced its commit', (command, isReplaced) => {
    expect(ledgerOf(started().bash(command, COMMITTED)).includes('may have replaced it')).toBe(isReplaced);
  });

  it.each([
    ['git status 2>&1', true],
    ['git status apps/desktop', false],
    ['cd ../other && git status', false],
  ])('takes `%s` for the whole working tree only if it is', (command, isWhole) => {
    const ledger = ledgerOf(started().bash(command, 'On branch paint\nnothing to commit, working tree clean'));
    expect(ledger.includes('working tree clean')).toBe(isWhole);
  });

  it('takes no later rebase for one of its commit, and no status for true after a push', () => {
    const chat = started().bash('git commit -m x', COMMITTED);
    chat
      .bash('git status', "On branch paint\nYour branch and 'origin/paint' have diverged")
      .bash('git push -f', PUSHED);
    expect(ledgerOf(chat.bash('git rebase main other', ''))).not.toMatch(/replaced it|diverged/);
  });

  it('leaves out a checkout in a scratch worktree', () => {
    expect(ledgerOf(started().bash('git -C $S/try checkout -q 1a2b3c4', ''))).not.toContain('Git:');
  });

  it('lists a reset before the commit that followed it', () => {
    expect(ledgerOf(started().bash('git reset --soft main && git commit -m x', COMMITTED))).toMatch(
      /reset.*\n- Commit/,
    );
  });

  it('leaves out a commit in a scratch clone', () => {
    const line = 'git clone -q . /tmp/try && git -C /tmp/try commit -q --allow-empty -m trial';
    expect(ledgerOf(started().bash(line, ''))).not.toContain('Git:');
  });

  it('keeps a commit through many checkouts', () => {
    const chat = started().bash('git commit -m x', COMMITTED);
    for (let n = 0; n < 30; n++) chat.bash(`git checkout -q try${n}`);
    expect(ledgerOf(chat)).toMatch(/Commit 1a2b3c4.*\n- `git checkout -q try29` ran/);
  });

  it.each([
    ['ls', '', 'main', 'main'],
    ['git switch -q paint', '', 'paint', 'paint'],
    ['git switch -q paint', '', 'main', undefined],
    ['git status', 'On branch paint', 'main', 'paint'],
    ['ls', '', 'HEAD', undefined],
  ])('has the branch after `%s` printed %j and the client recorded %s', async (command, output, gitBranch, shown) => {
    const builder = new TranscriptBuilder(undefined, { gitBranch: 'main' }).user('Go.');
    builder.calls([{ name: 'Bash', input: { command }, output }]).answer('Done.');
    builder.entries.at(-1)!.gitBranch = gitBranch;
    const { ledger } = squash(await Transcript.open(builder.write()), { from: 1, to: 3 }).body;
    expect(/Branch last seen: (\S+)/.exec(ledger)?.[1]).toBe(shown);
  });

  it("has the user's own commands", async () => {
    const builder = new TranscriptBuilder().user('Go.').read('a.ts', filler());
    for (const [command, output] of [
      ['git commit -m x', COMMITTED],
      ['git push', REJECTED],
      ['npm test', 'Tests: 2 failed'],
      ['make', 'Something unheard of'],
    ])
      builder
        .user(`<bash-input>${command}</bash-input>`)
        .user(`<bash-stdout>${output}</bash-stdout><bash-stderr></bash-stderr>`);
    const { ledger } = squash(await Transcript.open(builder.answer('Seen.').write()), { from: 1, to: 7 }).body;
    expect(ledger).toMatch(/1a2b3c4 on paint, by the user.*to succeed[^]*`npm test`: failed, 2 failed/);
    expect(ledger).toContain('`make`: typed by the user, with no exit code recorded');
  });
});

describe('the state of checks', () => {
  it.each([
    ['cd web && npm test', ['cd api && npm test'], 'another test passed'],
    ['cd web && npm test', ['npm test'], 'another test passed'],
    ['cd web && npm test a.ts', ['cd /project/web; npm test'], undefined],
    ['golangci-lint run ./src/shell/...', ['cd src && golangci-lint run ./shell/...'], undefined],
    ['go test ./src/auth', ['cd src && go test ./...'], undefined],
    ['go test ./tools', ['cd src && go test ./...'], 'another test passed'],
    ['npm run lint && npm test', ['npm run lint'], 'its lint passed at turn 4'],
    ['npm run lint && npm test', ['npm test'], 'another test passed'],
    ['npm run lint && npm test', ['npm run lint', 'npm test'], undefined],
    ['npm test', ['npm run build; npm test | grep FAIL'], undefined],
  ])('judges a failure of `%s` after %j', (failed, passed, remark) => {
    const chat = started().bash(failed, 'Error: no token', true);
    for (const command of passed) chat.bash(command);
    const line = /.*: failed.*/.exec(ledgerOf(chat.answer('Done.')))?.[0];
    expect(line).toEqual(remark && expect.stringContaining(remark));
  });

  it('judges a check apart from the commit and the push in its line', () => {
    const after = started().bash('git commit -m x; npm test | tail', `${COMMITTED}Tests: 1 failed`);
    expect(ledgerOf(after.answer('Done.'))).toContain('npm test | tail`: failed');
    const before = started().bash('npm test && git commit -m x && git push', `ok\n${COMMITTED}${REJECTED}`, true);
    expect(ledgerOf(before.answer('Done.'))).toContain('git push`: ok');
  });

  it('follows a move of the shell that the transcript does not record', async () => {
    const builder = new TranscriptBuilder().user('Go.').read('web/a.ts', filler());
    for (const [index, command] of ['cd web && npm test', 'cat a.ts', 'npm test'].entries())
      builder.calls([{ name: 'Bash', input: { command }, isError: index === 0 }]);
    const { ledger } = squash(await Transcript.open(builder.write()), { from: 1, to: 5 }).body;
    expect(ledger).toContain('`npm test` in web: ok (turn 5; no later edit was seen; it had failed at turn 3');
  });

  it('takes a filter that matched nothing for no failure', () => {
    const chat = started().bash('tsc | grep "a.ts|b.ts"', 'Exit code 1', true);
    expect(ledgerOf(chat.answer('Done.'))).toContain('b.ts"`: its filter matched nothing');
  });

  it('keeps a failure whose next run was cancelled, and sees the edit of a script', () => {
    const chat = started().bash('npm test', 'Error: no token', true).bash('npm test', 'Cancelled: sibling', true);
    chat.bash(`python -c "open('a.ts', 'w')"`);
    expect(ledgerOf(chat)).toContain('cancelled (turn 4; a command edited files at turn 5; it had failed at turn 3');
  });
});

it.each([
  ['git commit -m "Never npm publish" && npm publish', '+ a@1.0.0', '`npm publish`: ran | + a@1.0.0'],
  ['sed -i s/1/2/ a.json && npm publish', '+ a@2.0.0', '`npm publish`: ran | + a@2.0.0'],
  ['psql app <<EOF\nDELETE FROM jobs;\nEOF', 'DELETE 4', '`psql app DELETE FROM jobs;`: ran | DELETE 4'],
  ['gh issue create -t a; gh issue create -t b', 'https://a.test/1\nhttps://a.test/2', 'test/1 https://a.test/2'],
  ['git commit -m "Never npm publish"', COMMITTED, undefined],
  ['echo "DELETE FROM jobs" | psql app', 'DELETE 3', 'psql app`: ran | DELETE 3'],
  ['aws s3 rm s3://a/b', 'delete: b', '`aws s3 rm s3://a/b`: ran'],
  ['echo "Now gh pr create"', '', undefined],
])('lists what `%s` did outside', (line, output, entry) => {
  const listed = /outside the workspace:\n(.*)/.exec(ledgerOf(started().bash(line, output)))?.[1];
  expect(listed).toEqual(entry && expect.stringContaining(entry));
});

it.each([
  ['cd "$(mktemp -d /x/a.XXX)" && echo a > src/New.go', undefined],
  ['cd $DIR; cd src; sed -i s/a/b/ New.go', undefined],
  ['cd $DIR; echo a > /project/a.go', ['a.go']],
  ['pushd $DIR; echo a > b.go; popd; echo a > a.go', ['a.go']],
  ['(cd web && echo a > a.go); (cd web; echo b > b.go); echo c > c.go', ['web/a.go', 'web/b.go', 'c.go']],
  ['cd web; cd -; echo a > a.go', ['a.go']],
])('lists only the files that `%s` is known to write', (line, writes) => {
  expect(describeCommand(line, '/project').writes).toEqual(writes);
});

it.each([
  ['mcp__tracker__createIssue', { title: 'Flaky' }, true],
  ['mcp__forge__issue_write', { title: 'Flaky' }, true],
  ['mcp__db__query', { sql: 'DELETE FROM jobs' }, true],
  ['mcp__db__query', { sql: 'SELECT 1' }, false],
  ['mcp__blog__get_post', {}, false],
])('knows whether %s with %j acts outside', (name, input, acts) => {
  const chat = started().calls([{ name, input, output: 'Result 31' }]);
  expect(ledgerOf(chat.answer('Done.')).includes('ran | Result 31')).toBe(acts);
});

it('tells only what still holds in the older conclusions of a rebase', () => {
  const chat = new Builder({ source: 'transcript' }).prompt('Go.').read('a.ts').bash('git commit -m x', COMMITTED);
  chat.apply(chat.recorder.note('Loaded skill /s/tdd.md:\nTest first.', 0)).prompt('Push.').bash('git push', PUSHED);
  const [older, newer, both] = [{ to: 3 }, { from: 4 }, {}].map((range) => draftOf(chat, range).analysis.entries);
  const text = withoutRepeats([older!, newer!], both!.filter(isPassing)).flat().map(entryText).join('\n');
  expect(text).toMatch(/in these turns: no later push was seen[^]*tdd.md, loaded before the last prompt/);
  expect(text).not.toContain('Test first.');
});

describe('long instructions', () => {
  const steps = Array.from({ length: 300 }, (_, n) => `Step ${n}: do it with care.`).join('\n');
  const loaded = (note: string) => {
    const chat = started();
    return chat.apply(chat.recorder.note(note + steps, 0));
  };

  it.each(['Loaded skill /s/tdd.md:\n', 'Folder rules /s/tdd.md:\n'])(
    'are whole after %j, or as far as they fit',
    (note) => {
      expect(ledgerOf(loaded(note))).toContain(steps);
      expect(ledgerOf(loaded(note), 20_000)).toMatch(/tdd.md \(turn 2\)\n```\nStep 0:[^`]*…\n```/);
    },
  );
});

describe('what a check is said to have done', () => {
  it('is not what another form of its command did', () => {
    const failed = () => started().bash('go test ./...', '--- FAIL: TestSync', true);
    expect(ledgerOf(failed().bash('go test ./...', 'ok'))).toContain('it had failed at turn 3');
    expect(ledgerOf(failed().bash('HOME=/none go test ./...', 'ok'))).not.toContain('it had failed');
  });

  it('goes stale in a scratch clone too', () => {
    const chat = started().bash('cd /tmp/clone && go test ./...', 'ok').edit('/tmp/clone/a.go');
    expect(ledgerOf(chat)).toContain('a.go changed since');
  });

  it.each([
    ['Agent', true],
    ['Skill', false],
  ])('may not hold after a call of %s, if that starts a subagent', async (name, isSubagent) => {
    const builder = new TranscriptBuilder().user('Go.').calls([{ name: 'Bash', input: { command: 'npm test' } }]);
    const { ledger } = squash(await Transcript.open(builder.calls([{ name, input: {} }]).write()), {
      from: 1,
      to: 3,
    }).body;
    expect(ledger).toContain(isSubagent ? 'a subagent was started at turn 3' : 'no later edit was seen');
  });

  it('does not pass off the last line of output as the error', () => {
    expect(ledgerOf(started().bash('npm test', 'src/late.ts', true))).toContain('output ending in: src/late.ts');
  });
});
