import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import type { Reply } from '../support/api/stand-in';
import { launch } from '../support/editor-with-agent';
import { writeFiles } from '../support/editor/sandbox';
import { answer, call } from '../support/harness';

/** A reply that the API gives only once it is let go. */
function held(reply: Reply) {
  let release!: () => void;
  const given = new Promise<Reply>((resolve) => (release = () => resolve(reply)));
  return { release, reply: () => given };
}

test('a conversation out of sight gets a badge and a notification, keeps its draft, and can be stopped', async () => {
  const ui = await launch();
  const { editor, sidebar, composer, button } = ui;
  const badge = editor.page.locator('.activitybar [role=tab]:has(a[aria-label^="Squashline"]) .badge');
  const show = (text: string) => editor.notification(text).getByRole('button', { name: 'Show' }).click();
  await editor.setSidebarWidth(300);
  await ui.setKey();

  const command = held(call('bash', { command: 'touch made' }));
  const question = held(call('ask', { questions: [{ question: 'Which name?' }] }));
  await ui.say('Tidy [up](command:workbench.action.closeSidebar)', command.reply, question.reply);
  await button('Stop').waitFor();
  await composer.fill('Half a thought');
  await editor.runCommand('New Conversation');
  await button(/^Working: Tidy/).waitFor();
  expect(await composer.inputValue()).toBe('');
  command.release();
  await badge.getByText('1').waitFor();
  await editor.notification('needs approval').waitFor();
  expect(await editor.notification('needs approval').locator('.notification-list-item-message a').count()).toBe(0);
  await show('needs approval');
  await badge.waitFor({ state: 'hidden' });
  await button('Allow').click();
  expect(await composer.inputValue()).toBe('Half a thought');

  await editor.runCommand('View: Show Explorer');
  await editor.page.locator('.explorer-folders-view').waitFor();
  // The extension hears a moment later that the view is hidden, and takes a question before that as seen.
  await editor.page.waitForTimeout(2_000);
  question.release();
  await badge.getByText('1').waitFor();
  await show('has a question');
  await sidebar.getByRole('region', { name: 'Questions' }).waitFor();
  await badge.waitFor({ state: 'hidden' });

  await editor.runCommand('New Conversation');
  await button(/^Has a question: Tidy/).waitFor();
  await editor.runCommand('Stop Off-Screen Conversation');
  await button(/^Stopped: Tidy/).waitFor();
  await badge.waitFor({ state: 'hidden' });
});

test('the agent, mentions and links work in the second folder of a workspace', async () => {
  const ui = await launch({ files: { 'a.ts': 'const needle = 1;\n' } });
  const { editor, sidebar, composer } = ui;
  const base = dirname(editor.folder);
  const workspace = join(base, 'both.code-workspace');
  writeFiles(base, { 'api/src/routes.ts': '\nconst needle = 2;\n' });
  writeFileSync(workspace, JSON.stringify({ folders: [{ path: editor.folder }, { path: 'api' }] }));
  // code-server often opens a new workspace file with no folders, in its own Explorer too.
  await vi.waitFor(
    async () => {
      await editor.page.goto(new URL(`?${new URLSearchParams({ workspace }).toString()}`, editor.page.url()).href);
      await editor.page.getByRole('treeitem', { name: 'api', exact: true }).waitFor({ timeout: 10_000 });
    },
    { timeout: 120_000 },
  );
  await editor.openSidebar();
  await editor.setSidebarWidth(300);
  await ui.setKey();

  await composer.fill('Explain @routes');
  await sidebar.getByRole('option', { name: /routes\.ts/ }).waitFor();
  await composer.press('Tab');
  expect(await composer.inputValue()).toBe('Explain @../api/src/routes.ts ');
  const path = join(base, 'api/src/routes.ts');
  ui.api.script(call('grep', { pattern: 'needle' }), call('read', { path }), answer('See `src/routes.ts:2`.'));
  await composer.press('Enter');
  await ui.finished('See src/routes.ts:2');
  expect(ui.lastSent()).toContain(`${path}:2:const needle = 2;`);
  await ui.turn(4).getByText('src/routes.ts:2').click();
  await editor.statusBar.getByText('Ln 2').waitFor();
});
