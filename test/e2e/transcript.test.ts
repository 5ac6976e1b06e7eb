import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';
import { answer, largeFiles } from '../support/harness';
import { scratchFolder, TranscriptBuilder } from '../support/transcript-builder';

test('a transcript is picked, followed, squashed, resumed, replayed and continued here', async () => {
  const [folder, config, bin] = [scratchFolder(), scratchFolder(), scratchFolder()];
  // The interop test runs the real client. Here it is enough to see how it is called.
  writeFileSync(join(bin, 'claude'), `#!/bin/sh\necho "$@" > "${bin}/arguments"\n`);
  chmodSync(join(bin, 'claude'), 0o755);
  const recorded = new TranscriptBuilder(undefined, { cwd: folder }).user('Explain the parts.');
  for (const [path, text] of Object.entries(largeFiles(4))) recorded.read(path, text);
  const path = recorded
    .answer('They compute values.')
    .write(join(config, 'projects', folder.replace(/[^a-z\d]/gi, '-'), `${recorded.sessionId}.jsonl`));

  const ui = await launch({
    folder,
    files: { 'data.jsonl': '{"id":1}\n' },
    homeFiles: { '.bashrc': `PATH="${bin}:$PATH"`, '.zshrc': `PATH="${bin}:$PATH"` },
    env: { CLAUDE_CONFIG_DIR: config },
  });
  const { editor, sidebar, button } = ui;
  await button(/^Open Transcript/).click();
  await editor.quickInput.pick('Explain the parts.');
  await ui.turn(6).getByText('They compute values.').waitFor();

  recorded.user('And the rest?').answer('There is no more.').write(path);
  await ui.turn(8).getByText('There is no more.').waitFor();

  await ui.turn(2).locator('.number').click();
  await ui
    .turn(4)
    .locator('.number')
    .click({ modifiers: ['Shift'] });
  await button('Preview Squash').click();
  await button('Copy Summary Prompt').click();
  await sidebar.getByText(/^Copied\./).waitFor();
  expect(await editor.clipboard()).toContain('part1.ts');
  await button('Apply').click();
  await ui.conclusions.waitFor();
  await editor.reload();
  await editor.openSidebar();
  await ui.conclusions.waitFor();

  await button('Resume in Claude Code').click();
  await sidebar.getByText(/^Following the squashed copy/).waitFor();
  const copy = readdirSync(dirname(path)).find((name) => name.endsWith('.jsonl') && !path.endsWith(name))!;
  const called = () => existsSync(join(bin, 'arguments')) && readFileSync(join(bin, 'arguments'), 'utf8');
  await expect.poll(called, { timeout: 30_000 }).toBe(`--resume ${copy.replace('.jsonl', '')}\n`);
  expect(readFileSync(path, 'utf8')).toBe(recorded.text);

  await editor.runCommand('Open Transcript');
  await editor.quickInput.pick('Browse');
  await editor.quickInput.waitFor('data.jsonl');
  await editor.quickInput.pick('data.jsonl');
  await sidebar
    .getByText(/data\.jsonl is not a/)
    .first()
    .waitFor();
  expect(ui.api.requests).toEqual([]);

  await ui.setKey();
  await button('Continue Here').click();
  await ui.say('Carry on.', answer('Carried on.'));
  await ui.finished('Carried on.');
  expect(ui.lastSent()).toContain('compute(4, 150)');
  expect(ui.lastSent()).not.toContain('compute(2, 150)');

  await editor.runCommand('Replay Claude Code Conversations');
  await editor.quickInput.pick('This workspace');
  await sidebar
    .getByText(/API prices/)
    .first()
    .waitFor();
});
