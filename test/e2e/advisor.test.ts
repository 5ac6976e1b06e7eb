import { expect, test } from 'vitest';
import type { Reply } from '../support/api/stand-in';
import { launch } from '../support/editor-with-agent';
import { answer, call, largeFiles } from '../support/harness';

const FILES = {
  ...largeFiles(6, 700),
  'package.json': JSON.stringify({ scripts: { test: 'node add.js', lint: 'node -e 0' } }),
  'add.js': "if (1 + 1 !== 2) throw new Error('1 test failed');",
  'smoke.js': '',
};
const bash = (command: string) => call('bash', { command });
const write = (path: string, content = 'A line.') => call('write', { path, content });
const expecting = (was: number, sum: number) =>
  call('edit', { path: 'add.js', old_string: `!== ${was}`, new_string: `!== ${sum}` });
const survey = (...parts: number[]) => parts.map((n) => call('read', { path: `src/part${n}.ts` }));
const todo = (status: string) => call('todo', { todos: [{ content: 'Describe the parts', status }] });

test('each trigger and each blocker shows in the sidebar', { timeout: 900_000 }, async () => {
  const ui = await launch({ files: FILES, settings: { 'squashline.advisor.toolCalls': 12 } });
  const { editor, sidebar, button } = ui;
  await ui.setKey();

  const shows = async (name: string, text: RegExp) => {
    const advice = sidebar.locator('.advice, .suggestion');
    await expect.poll(async () => (await advice.allInnerTexts()).join(), { timeout: 60_000 }).toMatch(text);
    await editor.screenshot(`.cache/screenshots/advisor-${name}.png`);
  };
  /** Allows whatever the agent asks. `midway` runs while the answer is held back. */
  const run = async (prompt: string, calls: Reply[], words: string, midway?: () => Promise<void>) => {
    let release: ((reply: Reply) => void) | undefined;
    await ui.say(prompt, ...calls, () => new Promise<Reply>((resolve) => (release = resolve)));
    const allow = async () => {
      // The button that was last clicked can go between the look and the click. The poll then tries again.
      if (await button('Allow').isVisible()) await button('Allow').click({ timeout: 3_000 });
      return release;
    };
    await expect.poll(allow, { timeout: 180_000 }).toBeDefined();
    await midway?.();
    release!(answer(words));
    await ui.finished(words);
  };
  const afresh = async () => {
    await editor.runCommand('New Conversation');
    await sidebar.locator('[data-turn]').first().waitFor({ state: 'hidden' });
  };

  const change = [...survey(1, 2, 3), call('read', { path: 'add.js' }), expecting(2, 3)];
  await run('Change the expected sum.', change, 'The sum is changed.', () =>
    shows('explored-implementing', /Turns 1–5: exploration complete[^]*Mid-implementation/),
  );
  const checks = [bash('npm test'), bash('node --test smoke.js'), bash('npm run lint')];
  await run('Check it.', checks, 'Lint is clean, but add still fails. Shall I go on?');
  await shows('debugging', /^Debugging/);
  await run('What do you suggest?', [], 'Expect two again.');
  await shows('debugging', /^Debugging/);
  await run('Do that.', [expecting(3, 2), bash('npm test')], 'It passes again.');
  await shows('resolved', /bug resolved, tests pass/);
  await run('New task: which licence would suit?', [], 'The MIT licence.');
  await shows('switched', /left behind for an unrelated task[^]*Clear/);

  await afresh();
  await run('Describe the parts.', [todo('in_progress'), ...survey(1, 2, 3)], 'Half way.');
  await shows('incomplete', /^The task is incomplete/);
  await run('Go on.', [write('PLAN.md'), todo('completed')], 'The plan is in a file.');
  await shows('planned', /plan written down[^]*Hand Off/);
  await run('Go ahead.', [write('notes.txt'), bash('npm test')], 'The notes are in.');
  await shows('milestone', /tests pass/);

  await afresh();
  await run('Review the parts.', survey(1, 2), 'No findings.', () => shows('reviewing', /^A code review/));
  const searches = [1, 2, 3, 4, 5, 6].map((n) => call('grep', { pattern: `part${n}Value699` }));
  await run('Compare them.', [...survey(3, 4, 5, 6), ...searches], 'All are alike.', () =>
    shows('many-calls', /12 tool calls since the last squash/),
  );
  expect(ui.lastSent()).toMatch(/The context holds \d+k tokens/);
});
