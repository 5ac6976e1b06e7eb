import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseShell } from '../../src/activity/shell-line';

const wordsOf = (line) => parseShell(line).commands.map(({ words }) => words);

describe('parseShell', () => {
  it.each([
    'npm test',
    'git diff HEAD~1 && git status || ls; pwd | wc -l\nls',
    `grep -n 'a*$(b)' "two words" c\\ d`,
    'go test ./... -run=Name # why',
    'echo "costs \\$5"',
    'ls *.ts',
    'ls ?',
    'ls [ab]',
    'echo {a,b}',
    'A=1 ls',
    'export A=1',
    'ls > out',
    'ls 2>&1',
    'cat < in',
    'cat <<< text',
    'cat <<END\ntext\nEND',
    'time ls',
    'echo "exit $?"',
    'git show HEAD@{1}',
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
    'ls @(a|b)',
    'cat ~/notes',
    'cat \\\n~/notes',
    'make out=~/x',
    'cat =ls',
    'A=1',
    'ls |& cat',
    '(ls)',
    '{ ls; }',
    'ls &',
    'ls & pwd',
    '! ls',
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
    'cat a$?',
    'A=$(id) ls',
    'A=$B ls',
    'a[b]=1 ls',
    'l? a',
    'ls $A*',
    'ls "*"*',
    'ls {1..9}',
    'ls > $A',
    'ls > *',
    'ls {fd}>a',
    'ls &>/dev/null rm a',
    'cat <<< $A',
    'cat <<END\n$A\nEND',
    'cat <<END\nEN\\\nD\nrm a\nEND',
    'a "$(cat <<END\n$(id)\nEND\n)"',
    `a "$(cat <<'END'\nEND\nid\nEND\n)"`,
    `a "$(cat <<'END'\n) $(id)\nEND\n)"`,
  ])('does not take %j as plain', (line) => expect(parseShell(line).plain).toBe(false));

  it('gives the words that bash does, whenever a line is plain', () => {
    const pieces = [...'ab  \'\'""\\\\$#{},=~![]:^-\n'.split(''), '\\\n', '$a', '..'];
    const texts = fc.sample(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 9 }), { seed: 1, numRuns: 5_000 });
    const lines = texts
      .map((text) => `show ${text}`)
      .filter((line) => {
        const { plain, commands } = parseShell(line);
        return plain && commands.length === 1 && !commands[0].wildcards.some(Boolean);
      });
    const script = String.raw`show() { printf '%s\1' show "$@"; }; while IFS= read -rd '' l; do eval "$l"; printf '\0'; done`;
    const input = lines.map((line) => `${line}\0`).join('');
    const printed = execFileSync('bash', ['--norc', '-c', script], {
      input,
      env: { PATH: process.env.PATH },
      encoding: 'utf8',
    }).split('\0');
    expect(lines.length).toBeGreaterThan(500);
    for (const [index, line] of lines.entries())
      expect([line, wordsOf(line)[0]]).toEqual([line, printed[index].split('\x01').slice(0, -1)]);
  });

  it('gives words without their quotes', () => {
    expect(wordsOf(`g"i"t 'com'mit -m a\\ b`)).toEqual([['git', 'commit', '-m', 'a b']]);
  });

  it('finds commands after a newline, in substitutions, in loops and in an unquoted here-document', () => {
    const line = 'a\nb "$(c)" `d`; for x in 1; do e; done; f <<END\n$(g)\nEND\nh <<"END"\n$(i)\nEND';
    expect(wordsOf(line).map(([name]) => name)).toEqual(['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']);
  });

  it('gives redirections apart from words', () => {
    expect(parseShell('echo a >> "my log"').commands).toMatchObject([
      { words: ['echo', 'a'], redirects: [{ operator: '>>', target: 'my log' }] },
    ]);
  });

  it('takes a quoted here-document in a substitution as text', () => {
    const { commands, plain } = parseShell(`git commit -m "$(cat <<'END'\nfix(a): use \`b\`\nEND\n)"`);
    expect([plain, commands.map(({ words }) => words)]).toEqual([true, [['git', 'commit', '-m', 'fix(a): use `b`']]]);
  });

  it('gives what joins each command to the one before', () => {
    expect(parseShell('a && b | c || d\ne').commands.map(({ joint }) => joint)).toEqual([';', '&&', '|', '||', ';']);
  });

  it('never takes a line that it has not read to the end as plain', () => {
    expect(parseShell(`ls # ${'('.repeat(3_000)}\nrm a`).plain).toBe(false);
  });

  it('refuses very deep nesting without overflowing the stack', () => {
    expect(parseShell(`${'echo $('.repeat(2_000)}id${')'.repeat(2_000)}`).plain).toBe(false);
    expect(parseShell(`echo $((${'1+'.repeat(50_000)}1))`).plain).toBe(false);
  });
});
