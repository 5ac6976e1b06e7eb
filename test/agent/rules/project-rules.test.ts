import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readProjectRules, rulesForFiles } from '../../../src/agent/rules/project-rules';
import { Project } from '../tools/project';
import { isWindows } from '../../support/platform';

test.each([
  ['Be brief.', '# AGENTS.md\n\nUse tabs.\n\n# CLAUDE.md\n\nBe brief.'],
  ['Use tabs.\r\n', '# AGENTS.md\n\nUse tabs.'],
  ['@AGENTS.md\n', '# AGENTS.md\n\nUse tabs.'],
])('with a CLAUDE.md of %j', async (text, rules) => {
  expect(await readProjectRules(new Project({ 'AGENTS.md': 'Use tabs.\n', 'CLAUDE.md': text }).sources)).toBe(rules);
});

test.each(['../outside.txt', '.env', 'missing', '.', 'AGENTS.md'])('a link to %s gives no rules', async (target) => {
  const project = new Project({ '.env': 'A=1' });
  project.link('AGENTS.md', target);
  expect(await readProjectRules(project.sources)).toBe('');
});

test('a long file is cut, and says so', async () => {
  expect(await readProjectRules(new Project({ 'AGENTS.md': 'x'.repeat(100_000) }).sources)).toMatch(
    /\n\nx{32000}\n\[Cut here/,
  );
});

const headings = (rules: string) => rules.match(/(?<=^# ).*/gm) ?? [];

test("the user's rules come first, then those of the folders above, then the project's", async () => {
  const project = new Project({
    '../home/.claude/CLAUDE.md': 'Mine. @~/notes.txt',
    '../home/.claude/rules/tone.md': 'Be brief.',
    '../CLAUDE.md': 'Above.',
    '.claude/rules/deep/style.md': '---\ndescription: Style\n---\nStyle.',
    '.claude/rules/api.md': '---\npaths: api/**\n---\nOnly for the API.',
    'CLAUDE.local.md': 'Local.',
    '.claude/CLAUDE.md': 'Hidden.',
    'web/AGENTS.md': 'Only for the web.',
  });
  expect(headings(await readProjectRules(project.sources))).toEqual([
    '~/.claude/CLAUDE.md',
    '~/notes.txt',
    '~/.claude/rules/tone.md',
    project.path('../CLAUDE.md'),
    '.claude/CLAUDE.md',
    'CLAUDE.local.md',
    '.claude/rules/deep/style.md',
  ]);
  expect(project.problems).toEqual([]);
});

test.skipIf(isWindows)('a folder above that anyone can write to gives no rules', async () => {
  const project = new Project({ '../AGENTS.md': 'Above.' });
  chmodSync(project.base, 0o777);
  expect(await readProjectRules(project.sources)).toBe('');
});

test('imports are followed from their file, once each and four deep, and not in code', async () => {
  const project = new Project({
    'CLAUDE.md':
      'See @docs/a.md, (@my\\ notes.md) and `@code.md`.\n```\n@code.md\n```\nAsk @ana or a@b.md. <!-- @code.md -->',
    'docs/a.md': 'A @b.md @../CLAUDE.md',
    'docs/b.md': 'B @c.md @a.md',
    'docs/c.md': 'C @d.md',
    'docs/d.md': 'D @e.md',
    'docs/e.md': 'E',
    'my notes.md': 'Notes.',
    'code.md': 'Code.',
  });
  const files = ['CLAUDE.md', 'docs/a.md', 'docs/b.md', 'docs/c.md', 'docs/d.md', 'my notes.md'];
  expect([headings(await readProjectRules(project.sources)), project.problems]).toEqual([files, []]);
});

test.each([
  ['CLAUDE.md', '../outside.txt', 'outside the workspace'],
  ['CLAUDE.md', '~/notes.txt', 'outside the workspace'],
  ['CLAUDE.md', 'link.md', 'outside the workspace'],
  ['CLAUDE.md', '.env', 'secrets'],
  ['CLAUDE.md', 'secret-link.md', 'secrets'],
  ['CLAUDE.md', 'logo.png', 'not text'],
  ['CLAUDE.md', 'gone.md', 'no such file'],
  ['../CLAUDE.md', 'outside.txt', 'outside the workspace'],
  ['../home/.claude/CLAUDE.md', '~/.netrc', 'secrets'],
])('%s does not import %s, and the user is told why', async (file, name, why) => {
  const project = new Project({ [file]: `See @${name}`, '.env': 'A=1', '../home/.netrc': 'B', 'logo.png': '\0\0' });
  project.link('link.md', '../outside.txt');
  project.link('secret-link.md', '.env');
  expect(headings(await readProjectRules(project.sources))).toHaveLength(1);
  expect(project.problems).toEqual([expect.stringMatching(new RegExp(`${why}.*imported by .*CLAUDE.md`))]);
});

test('no link leads out of the workspace: not a folder of rules, nor a file above', async () => {
  const project = new Project({ '../elsewhere/a.md': 'Private.', '.claude/settings.json': '{}' });
  project.link('.claude/rules', '../../elsewhere');
  project.link('../AGENTS.md', 'outside.txt');
  expect(await readProjectRules(project.sources)).toBe('');
  expect(project.problems).toHaveLength(2);
});

test.each([
  ['a byte order mark and CRLF', Buffer.from('\uFEFFUse\r\ntäbs.\r\n')],
  ['UTF-16', Buffer.from('\uFEFFUse\r\ntäbs.', 'utf16le')],
])('a file with %s reads as any other', async (_, bytes) => {
  expect(await readProjectRules(new Project({ 'AGENTS.md': bytes }).sources)).toBe('# AGENTS.md\n\nUse\ntäbs.');
});

async function rulesFor(project: Project, ...paths: string[]) {
  return (
    await rulesForFiles(
      project.sources,
      paths.map((path) => project.path(path)),
    )
  ).map(({ path }) => path);
}

test('a file brings the rules of the folders that it is in, and none that already apply', async () => {
  const project = new Project({
    'AGENTS.md': 'Root.',
    'web/AGENTS.md': 'Web. @../AGENTS.md',
    'web/ui/CLAUDE.md': 'Interface.',
    'api/AGENTS.md': 'API.',
    'node_modules/left/AGENTS.md': 'Theirs.',
    '../other/lib/AGENTS.md': 'Second folder.',
  });
  expect(await rulesFor(project, 'web/ui/a.ts', 'web/b.ts')).toEqual(['web/AGENTS.md', 'web/ui/CLAUDE.md']);
  expect(await rulesFor(project, 'a.ts', 'node_modules/left/a.js', '../other/lib/a.ts')).toEqual([]);
  project.sources.folders.push(project.path('../other'));
  expect(await rulesFor(project, '../other/lib/a.ts')).toEqual([project.path('../other/lib/AGENTS.md')]);
});

test.each([
  'paths: **/*.{ts,tsx}',
  'paths: "docs/**, src/**/*.ts"',
  'paths: [docs/**, "src/**"]',
  'paths: [*.md, *.ts]',
  'paths:\n  - "docs/**"\n  - src/**/*.ts # code',
  'paths:\n- **/*.ts\nother: a: b',
  'paths: src/',
])('a rule with %j waits for a file that matches', async (fields) => {
  const project = new Project({ '.claude/rules/code.md': `\uFEFF---\r\n${fields}\r\n---\r\nNo any.` });
  expect([await readProjectRules(project.sources), await rulesFor(project, 'lib/a.py')]).toEqual(['', []]);
  expect(await rulesFor(project, 'src/deep/a.ts')).toEqual(['.claude/rules/code.md']);
});
