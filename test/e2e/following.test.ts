import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';
import { tabFrame } from '../support/editor/tab-frame';
import { largeFiles } from '../support/harness';
import { scratchFolder, TranscriptBuilder } from '../support/transcript-builder';

const NO_CLIENT = 'claude() { :; }';
const TYPED = 'Every letter of this summary arrives.';

test('typing, search and open rows stay while Claude Code writes a reply with many calls', async () => {
  const [folder, config] = [scratchFolder(), scratchFolder()];
  const recorded = new TranscriptBuilder(undefined, { cwd: folder }).user('Explain the parts.');
  for (const [path, text] of Object.entries(largeFiles(4))) recorded.read(path, text);
  recorded.unlinked({ type: 'custom-title', customTitle: `A name from mid-file${', and a long one'.repeat(8)}` });
  for (const [path, text] of Object.entries(largeFiles(4))) recorded.read(path, text);
  recorded.answer('They compute values.').user('Go on.');
  const path = recorded.write(
    join(config, 'projects', folder.replace(/[^a-z\d]/gi, '-'), `${recorded.sessionId}.jsonl`),
  );
  const ui = await launch({
    folder,
    env: { CLAUDE_CONFIG_DIR: config },
    homeFiles: { '.bashrc': NO_CLIENT, '.zshrc': NO_CLIENT },
  });
  const { editor, sidebar, button } = ui;
  const { page } = editor;
  let calls = 0;
  const addCall = () => {
    const call = { type: 'tool_use', id: `toolu_${++calls}`, name: 'Read', input: { file_path: `late${calls}.ts` } };
    recorded.reply([call], { id: 'msg_long', stop_reason: 'tool_use' }).write(path);
  };
  const typeWhileItWrites = async (text: string) => {
    const writing = setInterval(addCall, 400);
    await page.keyboard.type(text, { delay: 120 }).finally(() => clearInterval(writing));
  };

  await button(/^Open Transcript/).click();
  await editor.quickInput.waitFor('A name from mid-file');
  await editor.quickInput.pick('A name from mid-file');
  await ui.turn(10).getByText('They compute values.').waitFor();

  await editor.runCommand('Search Turns');
  const search = sidebar.getByPlaceholder('Search all turns, squashed too').last();
  await search.click();
  await typeWhileItWrites('part3Value17');
  expect(await search.inputValue()).toBe('part3Value17');
  await page.keyboard.press('Escape');

  await ui.turn(2).locator('.number').click();
  await ui
    .turn(4)
    .locator('.number')
    .click({ modifiers: ['Shift'] });
  await button('Preview Squash').click();
  const summary = sidebar.getByRole('textbox', { name: /summary/i }).first();
  await summary.fill('');
  await typeWhileItWrites(TYPED);
  expect(await summary.inputValue()).toBe(TYPED);
  await button('Open Preview in Editor').click();
  const inTab = (await tabFrame(editor)).getByRole('textbox', { name: /summary/i }).first();
  await inTab.fill('');
  await typeWhileItWrites(TYPED);
  expect(await inTab.inputValue()).toBe(TYPED);
  await button('Apply').click();
  await ui.conclusions.getByText(TYPED).click();
  const details = sidebar.getByRole('group', { name: 'Summary text' });
  await details.waitFor();
  const shown = await details.elementHandle();
  addCall();
  await ui
    .turn(12)
    .getByText(`+${calls - 1}`)
    .waitFor();
  expect(await shown!.evaluate((element) => element.isConnected)).toBe(true);

  await button('Resume in Claude Code').click();
  await sidebar.getByText(/^Following.*Its last call had no result yet/).waitFor();
  await ui.conclusions.getByText(TYPED).click();
  await sidebar.getByText(/^The original turns are in the conversation/).waitFor();
  expect(await button(/^(?:Restore|Undo)/).count()).toBe(0);
});
