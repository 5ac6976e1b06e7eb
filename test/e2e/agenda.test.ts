import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';
import { answer, call } from '../support/harness';
import { isRunning } from '../support/processes';

const PLAN = `# Keep sessions in a store

1. Add a \`SessionStore\` in \`src/sessions/store.ts\`.
2. Read and write it from the login handler.
3. Start the server, and log in twice.

**Check:** \`npm test\` passes, and a session outlasts a restart.`;

const QUESTIONS = [
  {
    question: 'Where should sessions be kept?',
    options: [
      { label: 'SQLite', description: 'One file, and nothing to install' },
      { label: 'Redis', description: 'Shared by several servers' },
    ],
  },
  { question: 'Which clients must keep working?', options: [{ label: 'Web' }, { label: 'Mobile' }], multiple: true },
];

const TODOS = [
  { content: 'Add the session store', status: 'completed' },
  { content: 'Read and write it from the login handler, with an expiry', status: 'in_progress' },
  { content: 'Log in twice', status: 'pending' },
];

test('questions, a plan, the to-do list and jobs, by mouse and keyboard', { timeout: 600_000 }, async () => {
  const ui = await launch({ files: { 'serve.sh': 'echo $$ > pid; echo Listening on port 3000; exec sleep 600' } });
  const { editor, sidebar, button } = ui;
  const { keyboard } = editor.page;
  const region = (name: string) => sidebar.getByRole('region', { name, exact: true });
  const pid = () => readFileSync(join(editor.folder, 'pid'), 'utf8').trim();
  const serve = call('bash', { command: 'sh serve.sh --port 3000 --watch src', background: true });
  const look = async (state: string) => {
    for (const theme of ['light', 'dark'] as const) {
      await editor.setTheme(theme);
      const frame = await editor.sidebarFrame();
      await frame.evaluate(axe.source);
      const { violations } = await frame.evaluate<axe.AxeResults>('axe.run()');
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      expect.soft(serious.map(({ id, nodes }) => `${state}, ${theme}: ${id} at ${nodes[0]!.html}`)).toEqual([]);
      expect.soft(await frame.evaluate('document.documentElement.scrollWidth > innerWidth')).toBe(false);
      await editor.screenshot(`.cache/screenshots/${state}-${theme}.png`);
    }
  };
  await ui.setKey();
  await editor.setSidebarWidth(300);
  await sidebar.getByRole('button', { name: /^Approval mode/ }).click();
  await editor.quickInput.pick('Plan');

  const plan = call('plan', { plan: PLAN });
  const work = [call('todo', { todos: TODOS }), serve, answer('The server is up.')];
  await ui.say(
    'Keep sessions over a restart.',
    call('ask', { questions: QUESTIONS }, { text: 'Sessions are in memory now.' }),
    plan,
    plan,
    ...work,
  );
  await sidebar.getByRole('radio', { name: /Redis/ }).click();
  await keyboard.press('ArrowUp');
  for (const key of ['Tab', 'Tab', 'Space', 'Tab', 'Tab']) await keyboard.press(key);
  await keyboard.type('The kiosk');
  await look('questions');
  await region('Questions').getByRole('textbox').last().press('Enter');

  await region('Plan').getByText('Keep sessions in a store').waitFor();
  expect(ui.lastSent()).toContain('SQLite\\n[answer 1]');
  expect(ui.lastSent()).toContain('Web\\nThe kiosk\\n[answer 2]');
  await look('plan');
  await sidebar.getByRole('textbox', { name: 'Reason for turning it down' }).fill('Add an expiry.');
  await keyboard.press('Enter');
  await expect.poll(ui.lastSent, { timeout: 30_000 }).toContain('Add an expiry.');

  await ui.turn(4).waitFor();
  await button('Edit').press('Enter');
  await keyboard.press('Control+End');
  await keyboard.type(' Sessions expire in a day.');
  await editor.runCommand('View: Show Explorer');
  await editor.page.locator('.part.sidebar .title-label', { hasText: 'Explorer' }).waitFor();
  await editor.openSidebar();
  await sidebar.getByText('Approve as edited?').waitFor();
  await look('plan-edited');
  await button('Approve').click();

  await sidebar.getByText('Run this in the background?').waitFor();
  expect(ui.lastSent()).toContain('restart. Sessions expire in a day.');
  await look('job-approval');
  await button('Allow').click();
  await ui.finished('The server is up.');
  await region('To-do list').getByRole('button').press('Enter');
  await region('To-do list').getByText('Log in twice').waitFor();
  await region('Job 1')
    .getByRole('button', { name: /serve\.sh/ })
    .click();
  await region('Job 1').getByText('Listening on port 3000').waitFor();
  await ui.turn(2).locator('.twistie').click();
  await look('agenda');
  expect(isRunning(pid())).toBe(true);
  await button('Stop Job 1').click();
  await region('Job 1').waitFor({ state: 'hidden' });
  expect(isRunning(pid())).toBe(false);

  await ui.say('Once more.', serve, answer('Up again.'));
  await button('Allow').click();
  await ui.finished('Up again.');
  expect(isRunning(pid())).toBe(true);
  await editor.reload();
  await expect.poll(() => isRunning(pid()), { timeout: 60_000 }).toBe(false);
  await editor.openSidebar();
  await region('To-do list').waitFor();
  expect([await region('Job 2').count(), editor.webviewErrors()]).toEqual([0, []]);
});
