import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contributes } from '../../package.json';
import { ROOT } from '../../scripts/project';

const { steps } = contributes.walkthroughs[0]!;

test.each(steps)('the picture of step $id uses no style, which the editor would block', ({ media }) => {
  expect(readFileSync(join(ROOT, media.svg), 'utf8')).not.toMatch(/<style|\sstyle=|\sclass=/);
});

test('every link in the walkthrough names a command, and one installs the plugin', () => {
  const linked = steps.flatMap(({ description }) => description.match(/(?<=command:)[\w.]+/g) ?? []);
  expect(linked).toContain('squashline.installPlugin');
  expect(contributes.commands.map(({ command }) => command)).toEqual(expect.arrayContaining(linked));
});
