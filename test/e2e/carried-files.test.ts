import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';
import { answer, call, largeFiles, readParts } from '../support/harness';

test('the preview lists the files that come along, and the agent edits one with no new read', async () => {
  const files = { ...largeFiles(3), 'src/limits.ts': 'export const retryLimit = 3;\n', 'src/retry.ts': 'retry();\n' };
  const ui = await launch({ files, viewport: { width: 1280, height: 1000 } });
  const { editor, sidebar, button } = ui;
  await ui.setKey();
  const reads = ['src/retry.ts', 'src/limits.ts'].map((path) => call('read', { path }));
  await ui.say('Where is the retry limit?', ...readParts(1, 2, 3), ...reads, answer('It is set in `src/limits.ts:1`.'));
  await ui.finished('It is set in');

  await ui.turn(2).locator('.number').click();
  for (let turn = 2; turn < 6; turn++) await editor.page.keyboard.press('Shift+ArrowDown');
  await button('Preview Squash').click();
  const preview = sidebar.locator('#preview');
  await preview.getByText('Still in use').waitFor();
  expect(await preview.innerText()).toMatch(/2 files[^]*src\/limits\.ts/);
  await preview.getByText('Ledger', { exact: true }).click();
  await editor.screenshot('.cache/carried-files.png', 'window');
  await button('Apply').click();
  await ui.conclusions.waitFor();

  await ui.say(
    'Raise it.',
    call('edit', { path: 'src/limits.ts', old_string: '3', new_string: '4' }),
    answer('Raised.'),
  );
  await button('Allow').click();
  await ui.finished('Raised.');
  expect(readFileSync(join(editor.folder, 'src/limits.ts'), 'utf8')).toContain('= 4');
  expect(ui.lastSent()).toContain('1\\texport const retryLimit = 3;');
});
