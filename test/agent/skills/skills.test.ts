import { expect, test } from 'vitest';
import { findSkills } from '../../../src/agent/skills/skill-files';
import { skillList, skillText } from '../../../src/agent/skills/skill-text';
import { KEY, Project } from '../tools/project';

const FILE = '.claude/skills/ship/SKILL.md';
const skillOf = async (text: string) => (await findSkills(new Project({ [FILE]: text }).sources))[0]!;

test("skills and commands come from the usual folders, and a repository cannot replace the user's", async () => {
  const project = new Project({
    '../home/.claude/skills/ship/SKILL.md': 'Mine.',
    '../home/.claude/commands/standup.md': 'Standup.',
    '../dotfiles/linked/SKILL.md': 'Linked.',
    [FILE]: 'Theirs.',
    '.agents/skills/Write Docs/SKILL.md': 'Docs.',
    '.github/skills/lint/SKILL.md': 'A skill.',
    '.github/skills/README.md': 'No skill.',
    '.claude/commands/lint.md': 'A command.',
    '.claude/commands/git/sync.md': '# Sync the fork\nFetch.',
  });
  project.link('../home/.claude/skills/linked', '../../../dotfiles/linked');
  project.link('.claude/commands/loop', '.');
  expect((await findSkills(project.sources)).map(({ name, description }) => `${name} ${description}`)).toEqual([
    'Write-Docs Docs.',
    'git:sync Sync the fork',
    'linked Linked.',
    'lint A skill.',
    'ship Mine.',
    'standup Standup.',
  ]);
  expect(project.problems).toEqual([]);
});

test.each([
  ['description: Ship it: now', 'Ship it: now'],
  ['description: "Ship \\"it\\"" # why', 'Ship "it"'],
  ['description: "Ship" it', '"Ship" it'],
  ['description: >-\r\n  Ship\r\n  it\r\nmetadata:\r\n  description: no', 'Ship it'],
  ['# A comment\ndescription:Ship\n\tit\nargument-hint: [a] [b]', 'Ship it'],
  ['name: ship', 'Body.'],
])('frontmatter of %j is understood', async (fields, description) => {
  expect(await skillOf(`\uFEFF---\r\n${fields}\r\n--- \r\nBody.`)).toMatchObject({ description, body: 'Body.' });
});

test.each(['[tag]', '[tag] [note]', '<tag>'])('the hint %s stays as it is written', async (hint) => {
  expect((await skillOf(`---\nargument-hint: ${hint}\n---\nBody.`)).hint).toBe(hint);
});

test('a bad file is named with its cause, and costs the others nothing', async () => {
  const project = new Project({
    [FILE]: '---\nname: ship\nBody.',
    '.claude/commands/empty.md': '---\n---\n',
    '.claude/commands/good.md': `Use ${KEY}.`,
    '.env': 'A=1',
  });
  project.link('.claude/commands/out.md', '../../../outside.txt');
  project.link('.claude/commands/env.md', '../../.env');
  expect(await findSkills(project.sources)).toMatchObject([{ name: 'good', body: 'Use [redacted API key].' }]);
  expect(project.problems).toEqual([
    `${FILE} is not used: its frontmatter has no closing --- line.`,
    '.claude/commands/empty.md is not used: it holds no instructions.',
    '.claude/commands/env.md is not used: it is a file that usually holds secrets, or links to one.',
    '.claude/commands/out.md is not used: it is outside the workspace, or links out of it.',
  ]);
});

test('arguments are filled in once, as text', async () => {
  const skill = await skillOf('All: $ARGUMENTS. First: $0. Second: $ARGUMENTS[1]. It costs $1.50 or $5.');
  expect(skillText(skill, '"a $1" $&')).toBe('All: "a $1" $&. First: a $1. Second: $&. It costs $1.50 or $5.');
});

test('a list that is too long loses words before it loses skills', async () => {
  const skill = await skillOf(`---\ndescription: ${'word '.repeat(200)}\n---\nBody.`);
  const lists = [10, 100].map((length) =>
    skillList(
      Array.from({ length }, () => skill),
      1_000,
    ),
  );
  expect(lists.map(({ lines, leftOut }) => [lines.length <= 1_000, leftOut > 0])).toEqual([
    [true, false],
    [true, true],
  ]);
});
