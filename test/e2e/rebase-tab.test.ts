import axe from 'axe-core';
import { expect, onTestFinished, test } from 'vitest';
import { Editor } from '../support/editor/editor';
import { launch } from '../support/editor-with-agent';
import { tabFrame, transcriptPath } from '../support/editor/tab-frame';
import { largeFiles } from '../support/harness';
import { TranscriptBuilder } from '../support/transcript-builder';

const TOPICS = ['parser', 'router', 'billing', 'search', 'export', 'login', 'uploads', 'themes', 'metrics', 'backups'];

/** The sidebar stays closed, and Claude Code is at work on 500 turns in this workspace. */
async function editorWithTranscript() {
  const editor = await Editor.launch({ viewport: { width: 1440, height: 900 } });
  onTestFinished(() => editor.close());
  const recorded = new TranscriptBuilder(undefined, { cwd: editor.folder });
  for (const topic of TOPICS) {
    recorded.now += 7_200_000;
    recorded.user(`New task: explain how the ${topic} module is put together.`);
    for (const [path, text] of Object.entries(largeFiles(48, 30))) recorded.read(`${topic}/${path}`, text);
    recorded.answer(`The ${topic} module computes its values in 48 parts.`);
  }
  recorded.write(transcriptPath(editor, recorded.sessionId));
  return editor;
}

test('three actions lead from a closed sidebar to an applied rebase of 500 turns, and one undoes it', async () => {
  const editor = await editorWithTranscript();
  await editor.openSidebar();
  await editor.page.locator('.part.sidebar').getByRole('button', { name: 'Rebase…' }).click();
  const tab = await tabFrame(editor);
  const button = (name: string) => tab.getByRole('button', { name, exact: true });
  const planned = await tab.locator('.sizes').innerText();
  await button('Apply').click();

  await button('Resume in Claude Code').waitFor();
  await tab.locator('.tag', { hasText: 'squashed' }).nth(1).waitFor();
  expect(await tab.locator('.sizes').innerText()).toBe(planned);
  // The picture still shows what was squashed, and the keys work although the Apply button has gone.
  expect(await tab.locator('.band.squash').count()).toBeGreaterThan(0);
  expect(await tab.evaluate('document.activeElement.id')).toBe('rows');
  await button('Undo').click();
  await tab.locator('.episode.squash').nth(1).waitFor();
  expect(await tab.locator('.tag', { hasText: 'squashed' }).count()).toBe(0);
  expect(await tab.locator('.sizes').innerText()).toBe(planned);
  expect(editor.webviewErrors()).toEqual([]);
});

test('a queued rebase shows under the timeline, where one click withdraws all of it', async () => {
  const { editor, sidebar, composer, button } = await launch();
  await button('Try the Sample').click();
  await button('Rebase…').waitFor();
  await composer.fill('/squash 40k');
  await composer.press('Enter');
  const tab = await tabFrame(editor);
  const queue = tab.getByRole('button', { name: 'Apply When Free' });
  await queue.click();
  await button(/^\W*\d ranges queued until free$/).waitFor();
  await button('Withdraw What Is Queued').click();
  await queue.waitFor();
  await expect.poll(() => sidebar.locator('.proposal, .until-free').count()).toBe(0);
});

test('a reload keeps the tab and its choices, also when the tab is hidden', async () => {
  const { editor, button } = await launch();
  const planned = async () => (await tabFrame(editor)).locator('.sizes').innerText();
  await button('Try the Sample').click();
  await button('Rebase…').click();
  const tab = await tabFrame(editor);
  await tab.locator('#rows').press('p');
  await tab.locator('.episode.pick').nth(1).waitFor();
  const chosen = await planned();
  await editor.reload();
  expect(await planned()).toBe(chosen);

  await editor.runCommand('New Untitled Text File');
  await editor.reload();
  await editor.runCommand('Rebase');
  expect(await planned()).toBe(chosen);
  await expect.poll(() => editor.page.getByRole('tab', { name: /^Rebase/ }).count()).toBe(1);
});

test('the keyboard alone chooses, types a summary, applies and undoes, and axe finds nothing serious', async () => {
  const editor = await editorWithTranscript();
  const { keyboard } = editor.page;
  await keyboard.press('F1');
  await editor.quickInput.input.waitFor();
  await keyboard.type('Squashline: Rebase');
  await editor.quickInput.rows.filter({ hasText: 'Squashline: Rebase' }).waitFor();
  await keyboard.press('Enter');
  const tab = await tabFrame(editor, '#summary');
  await tab.evaluate(axe.source);
  const found: string[] = [];
  const check = async () => {
    const { violations } = await tab.evaluate<axe.AxeResults>('axe.run()');
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    found.push(...serious.map(({ id, nodes }) => `${id} at ${nodes[0]!.html}`));
  };

  await keyboard.press('t');
  await tab.getByText(/Words and calls of turns/).waitFor();
  await check();
  await keyboard.press('ArrowDown');
  await tab.locator('#summary').waitFor();
  await keyboard.press('Enter');
  await keyboard.type('The router has 48 parts.');
  expect(await tab.locator('#summary').inputValue()).toContain('The router has 48 parts.');
  await keyboard.press('Escape');
  await keyboard.press('ControlOrMeta+Enter');
  await tab.getByText(/^Applied\./).waitFor();
  await tab.locator('.record', { hasText: 'The router has 48 parts.' }).waitFor();
  await check();
  await keyboard.press('ControlOrMeta+z');
  expect(await tab.locator('#summary').inputValue()).toContain('The router has 48 parts.');
  await tab.locator('#losses').waitFor();
  for (const theme of ['light', 'highContrast'] as const) {
    await editor.setTheme(theme);
    await check();
  }
  expect(found).toEqual([]);
});
