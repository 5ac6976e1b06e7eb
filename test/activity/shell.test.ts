import { describe, expect, it } from 'vitest';
import { parseShell } from '../../src/activity/shell';

const wordsOf = (line) => parseShell(line).commands.map(({ words }) => words);

describe('parseShell', () => {
  it.each([
    'npm test',
    'git diff HEAD~1 && git status || ls; pwd | wc -l\nls',
    `grep -n 'a*$(b)' "two words" c\\ d`,
    'go test ./... -run=Name # why',
    'echo "costs \\$5"',
  ])('takes %j as plain', (line) => expect(parseShell(line).plain).toBe(true));

  it.each([
    '',
    '# only a comment',
    'echo $(id)',
    'echo "$(id)"',
    'echo `id`',
    'echo "`id`"',
    'echo $HOME',
    'echo "${HOME}"',
    'echo $((1+1))',
    'echo $[1+1]',
    'echo "$[1+1]"',
    'echo "$\\\n(id)"',
    "echo $'\\x41'",
    'echo $"text"',
    'cat <(ls)',
    'ls *.ts',
    'ls ?',
    'ls [ab]',
    'ls @(a|b)',
    'echo {a,b}',
    'cat ~/notes',
    'cat \\\n~/notes',
    'make out=~/x',
    'cat =ls',
    'A=1 ls',
    'A=1',
    'export A=1',
    'ls > out',
    'ls 2>&1',
    'cat < in',
    'cat <<< text',
    'cat <<END\ntext\nEND',
    'ls |& cat',
    '(ls)',
    '{ ls; }',
    'ls &',
    'ls & pwd',
    '! ls',
    'time ls',
    'f() { ls; }',
    'if true; then ls; fi',
    '[[ -f a ]]',
    'coproc ls',
    'echo "open',
    "echo 'open",
    'ls &&',
    'ls |',
    'ls )',
    'ls ;; pwd',
    'ls\rpwd',
    'ls \0',
    'ls \u202Etxt',
    'ls\u00A0-l',
  ])('does not take %j as plain', (line) => expect(parseShell(line).plain).toBe(false));

  it('gives words without their quotes', () => {
    expect(wordsOf(`g"i"t 'com'mit -m a\\ b`)).toEqual([['git', 'commit', '-m', 'a b']]);
  });

  it('finds commands after a newline, in substitutions, in loops and in an unquoted here-document', () => {
    const line = 'a\nb "$(c)" `d`; for x in 1; do e; done; f <<END\n$(g)\nEND\nh <<"END"\n$(i)\nEND';
    expect(wordsOf(line).map(([name]) => name)).toEqual(['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']);
  });

  it('gives redirections apart from words', () => {
    expect(parseShell('echo a >> "my log"').commands).toEqual([
      { words: ['echo', 'a'], redirects: [{ operator: '>>', target: 'my log' }] },
    ]);
  });

  it('never takes a line that it has not read to the end as plain', () => {
    expect(parseShell(`ls # ${'('.repeat(3_000)}\nrm a`).plain).toBe(false);
  });

  it('refuses very deep nesting without overflowing the stack', () => {
    expect(parseShell(`${'echo $('.repeat(2_000)}id${')'.repeat(2_000)}`).plain).toBe(false);
    expect(parseShell(`echo $((${'1+'.repeat(50_000)}1))`).plain).toBe(false);
  });
});
