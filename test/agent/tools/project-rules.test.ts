import { expect, test } from 'vitest';
import { readProjectRules } from '../../../src/agent/rules/project-rules';
import { Project } from './project';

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
