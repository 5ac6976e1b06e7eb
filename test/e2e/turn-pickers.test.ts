import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';

test('a typed number picks that turn, text searches, and the sample can be opened again', async () => {
  const { editor, sidebar, button } = await launch();
  const { quickInput } = editor;
  await button('Try the Sample').click();
  await sidebar.getByText('Simulated', { exact: true }).waitFor();
  for (const typed of ['2', 'swap-approvals branch.']) {
    await editor.runCommand('Pin Turn');
    await quickInput.waitFor('Type a turn number');
    await quickInput.submit(typed);
    await quickInput.widget.waitFor({ state: 'hidden' });
  }
  await editor.runCommand('New Conversation');
  await editor.runCommand('Open Conversation');
  await quickInput.pick('The sample');
  await sidebar.getByText('Simulated', { exact: true }).waitFor();
  await editor.runCommand('Unpin');
  await quickInput.waitFor('swap-approvals');
  expect((await quickInput.labels()).map((label) => parseInt(label))).toEqual([2, 49]);
  await quickInput.cancel();

  await editor.runCommand('Squash Turns');
  await quickInput.waitFor('the first');
  await quickInput.submit('5');
  await quickInput.waitFor('from 5 through');
  await quickInput.submit('2');
  await expect.poll(() => quickInput.rows.count()).toBe(0);
  await quickInput.submit('12');
  await sidebar.getByText('Squash turns 5–12').first().waitFor();
});

test("each size in the chart's legend stands by its own name", async () => {
  const { editor, sidebar, button } = await launch();
  await button('Try the Sample').click();
  await sidebar.getByText('Simulated', { exact: true }).waitFor();
  await editor.setSidebarWidth(330);
  await editor.runCommand('Show Context over Time');
  const entries = sidebar.locator('.legend li');
  const [name, size, next] = await Promise.all(
    [entries.getByText('Commands'), entries.first().locator('.figures'), entries.nth(1)].map((each) =>
      each.boundingBox(),
    ),
  );
  await editor.screenshot('.cache/screenshots/legend.png');
  expect(next!.y).toBeLessThan(size!.y + size!.height);
  expect(size!.x - (name!.x + name!.width)).toBeLessThan((next!.x - (size!.x + size!.width)) / 2);
});
