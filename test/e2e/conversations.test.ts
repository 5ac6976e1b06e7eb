import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';
import { answer, call, largeFiles, readParts } from '../support/harness';

const PASTE_AN_IMAGE = `new OffscreenCanvas(8, 8).getContext('2d').canvas.convertToBlob().then((blob) => {
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([blob], 'a.png', { type: blob.type }));
  document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
})`;

test('mentions, images, prefixes, pins, models, handoff, fork, rename, export and delete', async () => {
  const ui = await launch({ files: largeFiles(3) });
  const { editor, sidebar, button, composer } = ui;
  const { quickInput } = editor;
  const title = (text: string | RegExp) => sidebar.getByRole('heading', { level: 1, name: text }).waitFor();
  await ui.setKey();

  await composer.pressSequentially('Explain @part3');
  await sidebar.getByRole('option', { name: /part3\.ts/ }).waitFor();
  await composer.press('Tab');
  await (await editor.sidebarFrame()).evaluate(PASTE_AN_IMAGE);
  await button('Remove Image 1').waitFor();
  ui.api.script(...readParts(1, 2), call('bash', { command: 'mkdir out' }), answer('See `src/part2.ts:40`.'));
  await composer.press('Enter');
  await sidebar.getByText('Always allow').click();
  await ui.finished('See src/part2.ts:40');
  expect(ui.lastSent()).toMatch(/"type":"image".*compute\(3, 150\)/);
  await ui.turn(5).getByText('src/part2.ts:40').click();
  await editor.statusBar.getByText('Ln 40').waitFor();

  await editor.runCommand('Manage Allowed Commands');
  await quickInput.pick('mkdir …');
  await quickInput.input.press('Enter');
  await editor.runCommand('Manage Allowed Commands');
  await sidebar.getByText('No command is always allowed').waitFor();

  await ui.turn(2).click({ button: 'right' });
  await editor.page.getByRole('menuitem', { name: /Pin Turn/ }).hover();
  await editor.page.keyboard.press('Enter');
  await ui.turn(2).locator('.codicon-pinned').waitFor();

  await editor.runCommand('Choose Model');
  await quickInput.pick(/Opus 5\.6.*Writes the cache again/);
  await sidebar.getByText('Opus 5.6').waitFor();

  await editor.runCommand('Export as Markdown');
  await expect.poll(() => quickInput.input.inputValue(), { timeout: 30_000 }).toContain('conversation.md');
  await quickInput.widget.getByRole('button', { name: 'OK' }).click();
  await editor.page.getByRole('tab', { name: /conversation\.md/ }).waitFor();
  expect(readFileSync(join(editor.folder, 'conversation.md'), 'utf8')).toContain('compute(1, 150)');

  await editor.runCommand('Fork from Turn');
  await quickInput.pick('part1.ts');
  await title(/\(from turn 2\)/);
  await editor.runCommand('Rename Conversation');
  await quickInput.waitFor('Rename Conversation');
  await quickInput.submit('The other way');
  await title('The other way');

  await ui.say('/handoff');
  await button('Hand Off').click();
  await title('Handoff: The other way');
  expect(existsSync(join(editor.folder, 'HANDOFF.md'))).toBe(true);

  await editor.runCommand('Delete Conversation');
  await quickInput.pick(/^The other way/);
  await editor.dialog().getByRole('button', { name: 'Delete' }).click();
  await editor.runCommand('Open Conversation');
  expect(await quickInput.labels()).toEqual(['Handoff: The other way', 'Explain @src/part3.ts']);
  await quickInput.pick('Explain');
  await ui.turn(5).waitFor();
});
