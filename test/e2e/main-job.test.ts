import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';
import { answer, call, largeFiles, readParts } from '../support/harness';

test('the agent squashes its exploration; the user squashes a middle range, undoes, reloads and goes on', async () => {
  const ui = await launch({ files: largeFiles(6), viewport: { width: 1280, height: 1200 } });
  const { editor, sidebar, button } = ui;
  await ui.setKey();

  await ui.say(
    'Why is part2Value7 wrong?',
    call('grep', { pattern: 'part2Value7 ' }),
    ...readParts(1, 2),
    call('compact_scope', { summary: 'part2Value7 in src/part2.ts:8 passes the wrong index.', discard_from: 2 }),
    call('edit', { path: 'src/part2.ts', old_string: 'compute(2, 7)', new_string: 'compute(2, 8)' }),
    call('bash', { command: 'grep -c "compute(2, 8)" src/part2.ts > count.txt' }),
    answer('Fixed in `src/part2.ts:8`.'),
  );
  await editor.page.getByRole('tab', { name: /part2\.ts \(proposed edit\)/ }).waitFor();
  await button('Allow').click();
  await sidebar.getByText('Run this command?').waitFor();
  await button('Allow').click();
  await ui.finished('Fixed in');
  expect(readFileSync(join(editor.folder, 'src/part2.ts'), 'utf8')).toContain('part2Value7 = compute(2, 8)');
  expect(await ui.conclusions.innerText()).toMatch(/Turns 2–5[^]*Billed/);
  expect(await editor.page.getByRole('tab', { name: /proposed edit/ }).count()).toBe(0);

  await ui.say('Check the other parts.', ...readParts(3, 4, 5), answer('The others are fine.'));
  await ui.finished('The others are fine.');
  await ui.turn(10).locator('.number').click();
  await editor.page.keyboard.press('Shift+ArrowDown');
  await sidebar.getByRole('region', { name: 'Selection' }).getByText('Turns 10–11').waitFor();
  await button('Preview Squash').click();
  await sidebar
    .getByRole('textbox', { name: 'Summary', exact: true })
    .fill('Parts three and four hold no wrong index.');
  await button('Apply').click();
  await ui.conclusions.nth(1).waitFor();

  await ui.say('Anything else?', answer('Nothing else.'));
  await ui.finished('Nothing else.');
  expect(ui.lastSent()).toContain('Parts three and four hold no wrong index.');
  expect(ui.lastSent()).not.toContain('compute(3, 150)');
  expect(ui.lastSent()).toContain('compute(5, 150)');

  await button(/^Undo squash of turns 10–11/).click();
  await ui.turn(10).waitFor();
  await editor.reload();
  await editor.openSidebar();
  await ui.turn(15).waitFor();
  await ui.say('Once more.', answer('Still fine.'));
  await ui.finished('Still fine.');
  expect(ui.lastSent()).toContain('compute(3, 150)');
  expect(ui.lastSent()).not.toContain('Parts three and four');
  expect(await editor.statusBar.innerText()).toMatch(/\d+k · \$0\.\d+/);
});

test('with no key, the sample is squashed, edited, searched and restored from the palette', async () => {
  const ui = await launch();
  const { editor, sidebar, button } = ui;
  const { quickInput } = editor;
  await button('Try the Sample').click();
  await sidebar.getByText('Simulated', { exact: true }).waitFor();

  await editor.runCommand('Squash Turns');
  await quickInput.pick(/^\s*2\s/);
  await quickInput.waitFor('from 2 through');
  await quickInput.pick(/^\s*12\s/, '12');
  const summary = sidebar.getByRole('textbox', { name: 'Summary', exact: true });
  await summary.fill('Not the clock.');
  await expect.poll(() => sidebar.locator('#preview').innerText(), { timeout: 30_000 }).toContain('Use Digest');
  await editor.reload();
  await editor.openSidebar();
  await expect.poll(() => summary.inputValue(), { timeout: 30_000 }).toBe('Not the clock.');
  await button('Apply').click();
  await ui.conclusions.getByText('Not the clock.').waitFor();

  await editor.runCommand('Undo');
  await sidebar.getByText(/^Undid the squash of turns 2–12\. .* the next request costs \$/).waitFor();
  await editor.runCommand('Redo');
  await editor.runCommand('Restore Conclusion');
  await quickInput.pick('the next request costs');
  await button(/^Undo restore/).waitFor();

  await editor.runCommand('Search Turns');
  await sidebar.locator('[placeholder^="Search all turns"]:focus').first().waitFor();
  await editor.page.keyboard.type('skew');
  await sidebar.getByText(/skew/i).first().waitFor();
  expect(ui.api.requests).toEqual([]);
});

test("the agent's proposal is reviewed, rewritten by Claude with a loss kept, queued, and applied", async () => {
  const ui = await launch({
    files: largeFiles(3),
    settings: { 'squashline.advisor.mode': 'manual' },
    viewport: { width: 1280, height: 1200 },
  });
  const { editor, sidebar, button } = ui;
  const summary = sidebar.getByRole('textbox', { name: 'Summary', exact: true });
  await ui.setKey();
  const noticed = call('read', { path: 'src/part3.ts' }, { text: 'The index is wrong at src/part2.ts:8.' });
  await ui.say(
    'Look.',
    ...readParts(1, 2),
    noticed,
    call('compact_scope', { summary: 'Looked.', discard_from: 2 }),
    answer('Proposed.'),
  );
  await ui.finished('Proposed.');
  await sidebar.getByText('Review', { exact: true }).click();
  await expect.poll(() => summary.inputValue(), { timeout: 30_000 }).toBe('Looked.');

  ui.api.script({ text: 'One index is wrong.' });
  await button(/^Write with Claude/).click();
  await expect.poll(() => summary.inputValue(), { timeout: 30_000 }).toBe('One index is wrong.');
  await button(/^Keep.*part2\.ts:8/).click();
  await button('Apply When Free').click();
  await sidebar.getByText('Queued: turns 2–4').waitFor();
  await sidebar.getByText('Turns 2–4 queued until free').waitFor();

  await sidebar.getByText('Review', { exact: true }).click();
  await button('Apply').click();
  await ui.conclusions.waitFor();
  await ui.say('Go on.', answer('Gone on.'));
  await ui.finished('Gone on.');
  expect(ui.lastSent()).toMatch(/One index is wrong\..*src\/part2\.ts:8/);
  expect(await editor.statusBar.innerText()).toMatch(/k · \$/);
});
