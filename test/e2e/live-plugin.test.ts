import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ClaudeCode, installClaudeCode } from '../interop/claude-code';
import { Terminal } from '../interop/plugin-client';
import { explain, nextSent } from '../interop/running-work';
import { launch } from '../support/editor-with-agent';
import { tabFrame } from '../support/editor/tab-frame';

test('the plugin is installed from the VSIX, and a rebase applied in the editor reaches the running client', async () => {
  await installClaudeCode();
  const client = await ClaudeCode.start();
  onTestFinished(() => client.stop());
  const config = join(client.home, '.claude');
  const installed = join(config, 'skills', 'squashline');
  const id = randomUUID();
  await client.run('--session-id', id, '-p', 'Hello.');
  const { editor, sidebar, button, conclusions, turn, api } = await launch({
    folder: client.project,
    env: { CLAUDE_CONFIG_DIR: config },
    viewport: { width: 1440, height: 900 },
  });

  await button('Install the Plugin').click();
  await editor.dialog().waitFor();
  expect(existsSync(installed)).toBe(false);
  await editor.dialog().getByRole('button', { name: 'Install' }).click();
  await sidebar.locator('.notice', { hasText: 'The plugin is installed.' }).waitFor();

  const terminal = await Terminal.open(client, '--resume', id);
  onTestFinished(() => terminal.close());
  for (const topic of ['parser', 'router', 'billing']) await explain(client, terminal, topic);
  await button(/^Open Transcript/).click();
  await editor.quickInput.pick('just now');
  await sidebar.getByText('Connected to the running Claude Code').waitFor();

  await editor.runCommand('Rebase');
  const tab = await tabFrame(editor);
  const tabButton = (name: string | RegExp) => tab.getByRole('button', { name, exact: true });
  await tab.locator('.target [type=text]').fill('35k');
  await tab.locator('.target [type=text]').press('Enter');
  await tab.locator('.tab[aria-busy=false][data-target="35000"]').waitFor();
  await tab.getByText(/Undo is not byte for byte/).waitFor();
  const requests = client.requests.length;
  await tabButton('Apply').click();
  await tab.getByText('Claude Code now sends the new context.').waitFor();
  await conclusions.first().waitFor();
  expect(client.requests).toHaveLength(requests);
  const rebased = await nextSent(client, terminal);
  expect(rebased).toContain('mcp__squashline__compact_scope');
  expect(rebased).toContain('explain how the parser module');
  expect(rebased).not.toContain('parser_part2Value150');

  await tabButton('Undo').click();
  await conclusions.first().waitFor({ state: 'detached' });
  expect(await nextSent(client, terminal)).toContain('parser_part2Value150');

  await turn(16).locator('.number').click();
  await turn(18)
    .locator('.number')
    .click({ modifiers: ['Shift'] });
  await button('Preview Squash').click();
  client.script.push([{ type: 'text', text: 'Billing has four parts.' }]);
  await button(/^Write with Claude/).click();
  await sidebar.getByText('Written by Claude').waitFor();
  await button('Apply').click();
  await conclusions.waitFor();
  expect(await nextSent(client, terminal)).toContain('Billing has four parts.');
  await terminal.enter('/clear');
  await sidebar.getByText(/^Claude Code has gone on to this conversation/).waitFor();
  await explain(client, terminal, 'search');
  await sidebar.locator('[data-turn]', { hasText: 'The search module computes' }).waitFor();
  expect([api.requests, editor.webviewErrors()]).toEqual([[], []]);

  // A copy that differs from the extension's, as after an update, is replaced when the editor starts.
  const hooks = join(installed, 'hooks', 'hooks.json');
  const packaged = readFileSync(hooks, 'utf8');
  writeFileSync(hooks, `${packaged}\n`);
  await editor.reload();
  await expect.poll(() => readFileSync(hooks, 'utf8'), { timeout: 60_000 }).toBe(packaged);
  await editor.runCommand('Remove Plugin');
  await expect.poll(() => existsSync(installed), { timeout: 60_000 }).toBe(false);
});
