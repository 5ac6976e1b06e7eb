import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';
import { answer, call } from '../support/harness';

const RUN_UNTIL_TOLD = call('bash', {
  command: 'echo begun-$((40+2)); until test -e go; do sleep 0.2; done; echo ended-$((40+2))',
});

test('a second tab offers no Retry for a command that runs in the first, and then shows its answer', async () => {
  const ui = await launch();
  await ui.setKey();
  await ui.say('Run it.', RUN_UNTIL_TOLD, answer('It ran.'));
  await ui.button('Allow').click();
  await ui.sidebar.getByText('begun-42').first().waitFor();

  const second = await (await ui.editor.openTab()).openSidebar();
  await second.locator('.notice', { hasText: 'in another window' }).waitFor();
  expect(await second.getByText('Retry', { exact: true }).count()).toBe(0);

  writeFileSync(join(ui.editor.folder, 'go'), '');
  await second.locator('[data-turn]', { hasText: 'It ran.' }).waitFor();
  expect(ui.lastSent()).toContain('ended-42');
});

test('a conversation that was left goes on, and waits with its question until the user is back', async () => {
  const ui = await launch();
  await ui.setKey();
  await ui.say('Run it.', RUN_UNTIL_TOLD, call('bash', { command: 'touch second' }), answer('Both ran.'));
  await ui.button('Allow').click();
  await ui.sidebar.getByText('begun-42').first().waitFor();

  await ui.editor.runCommand('New Conversation');
  await ui.button(/Working: Run it/).waitFor();
  writeFileSync(join(ui.editor.folder, 'go'), '');
  await ui.button(/Needs approval: Run it/).click();
  await ui.button('Allow').click();
  await ui.finished('Both ran.');
  expect(ui.lastSent()).toContain('ended-42');
});

test('in a window 640 px high, a long remark and a long command are readable beside Allow and Deny', async () => {
  const ui = await launch({ viewport: { width: 1024, height: 640 } });
  await ui.setKey();
  await ui.editor.setSidebarWidth(250);
  const text = 'Deleting this loses the audit trail. '.repeat(20);
  const command = Array.from({ length: 40 }, (_, month) => `rm -r audit/month-${month}`).join('\n');
  await ui.say('Tidy up.', call('bash', { command }, { text }));
  await ui.button('Allow').waitFor();
  await ui.say('A queued message.');
  await ui.composer.fill('A draft\n'.repeat(8));

  const dock = (await ui.sidebar.locator('.dock').boundingBox())!;
  expect(dock.y + dock.height).toBeLessThan(640);
  const [remark, subject] = [ui.sidebar.getByLabel('What Claude said'), ui.sidebar.getByLabel('What would be allowed')];
  for (const [part, leastHeight] of [
    [remark, 36],
    [subject, 56],
    [ui.button('Allow'), 20],
    [ui.button('Deny'), 20],
  ] as const) {
    const { y, height } = (await part.boundingBox())!;
    expect(height).toBeGreaterThanOrEqual(leastHeight);
    expect(y).toBeGreaterThanOrEqual(dock.y);
    expect(y + height).toBeLessThanOrEqual(dock.y + dock.height);
  }
});
