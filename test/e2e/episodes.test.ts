import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';
import { scratchFolder, TranscriptBuilder } from '../support/transcript-builder';

const PATIENT = { timeout: 30_000 };
const lines = (count: number, name: string) => Array.from({ length: count }, (_, n) => `${name} ${n}`).join('\n');

test('a transcript is split, folded, searched, squashed in sight, joined, and opens at its episodes', async () => {
  const [folder, config] = [scratchFolder(), scratchFolder()];
  const recorded = new TranscriptBuilder(undefined, { cwd: folder }).user('Explain the parts.');
  for (let n = 2; n < 120; n++) {
    recorded.read(
      `part${n}.ts`,
      n === 10 ? `${lines(200, 'before')}\nneedle\n${lines(200, 'after')}` : lines(60, 'value'),
    );
  }
  recorded
    .answer('They compute values.')
    .write(join(config, 'projects', folder.replace(/[^a-z\d]/gi, '-'), `${recorded.sessionId}.jsonl`));
  const ui = await launch({ folder, env: { CLAUDE_CONFIG_DIR: config } });
  const { editor, sidebar, button } = ui;
  const { page } = editor;
  const tree = sidebar.getByRole('tree');
  const line = (from: number) => sidebar.locator(`[data-episode="${from}"]`);
  const isInSight = async (row: Locator) => {
    const [box, view] = [(await row.boundingBox())!, (await tree.boundingBox())!];
    return box.y >= view.y && box.y + box.height <= view.y + view.height;
  };
  await editor.runCommand('Open Transcript');
  await editor.quickInput.pick('Explain the parts.');

  await ui.turn(115).locator('.number').click({ button: 'right' });
  await page.getByRole('menuitem', { name: /^Split Episode/ }).click({ delay: 300 });
  await line(115).waitFor();
  await tree.press('Home');
  await tree.press('ArrowLeft');
  await editor.reload();
  await editor.openSidebar();
  await line(115).waitFor();
  expect(await line(1).getAttribute('aria-expanded')).toBe('false');

  await page.getByRole('button', { name: 'Search Turns' }).click();
  await sidebar.getByRole('textbox', { name: 'Search all turns' }).fill('needle');
  await sidebar.locator('.hit').click();
  const frame = await editor.sidebarFrame();
  const textOnTop = `[...(CSS.highlights.get('search-hit') ?? [])].map((range) => {
    const { x, y, height } = range.getBoundingClientRect();
    return document.elementFromPoint(x + 1, y + height / 2)?.contains(range.startContainer) && String(range);
  })`;
  await expect.poll(() => frame.evaluate(textOnTop), PATIENT).toEqual(['needle']);
  await page.keyboard.press('Escape');

  await ui.turn(9).locator('.number').click();
  for (let step = 0; step < 20; step++) await page.keyboard.press('Shift+ArrowDown');
  await button('Preview Squash').click();
  await sidebar.locator('#preview').waitFor();
  await tree.evaluate((element) => (element.scrollTop += 450));
  await button('Cancel').focus();
  await page.keyboard.press('Control+Enter');
  await button(/^Undo squash/).waitFor();
  await expect.poll(() => isInSight(ui.conclusions), PATIENT).toBe(true);

  await editor.runCommand('Join Episode to the One Before');
  await editor.quickInput.pick('115–120');
  await tree.press('End');
  await ui.turn(115).waitFor();
  await line(115).waitFor({ state: 'detached' });

  await editor.runCommand('Split Episode at Turn');
  await editor.quickInput.pick(/^\s*85\s/, '85');
  await editor.runCommand('New Conversation');
  await button('Try the Sample').waitFor();
  await editor.runCommand('Open Transcript');
  await editor.quickInput.pick('Explain the parts.');
  await ui.turn(85).waitFor();
  await expect.poll(() => isInSight(line(1)), PATIENT).toBe(true);
  expect(editor.webviewErrors()).toEqual([]);
});
