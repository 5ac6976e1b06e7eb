import { expect, onTestFinished, test } from 'vitest';
import { StandIn } from '../support/api/stand-in';
import { launch } from '../support/editor-with-agent';
import { answer } from '../support/harness';

test('a key is checked, gets its workspace, and goes to no other address', async () => {
  const ui = await launch({ env: { ANTHROPIC_CUSTOM_HEADERS: 'x-team: mine' } }, { workspaces: ['wrkspc_one'] });
  const { api, editor, sidebar } = ui;
  const { quickInput } = editor;
  const enter = async (prompt: string, text: string) => {
    await quickInput.waitFor(prompt);
    await quickInput.submit(text);
  };

  await editor.runCommand('Set API Key');
  await enter(`An API key for ${api.url}`, 'made-up-wrong-key');
  await quickInput.waitFor('The API rejected the key');
  await quickInput.pick('Enter another key');
  await enter('secret storage', api.key);
  await enter('needs a workspace ID', 'wrkspc_two');
  await enter('not found', 'wrkspc_one');
  await quickInput.pick('Spend nothing');
  expect(api.requests.map(({ kind, status }) => `${kind} ${status}`)).toEqual(
    [401, 400, 404, 200].map((status) => `models ${status}`),
  );
  api.rejected.length = 0;
  await ui.say('Hello.', answer('In the workspace.'));
  await ui.finished('In the workspace.');
  expect(api.requests.at(-1)!.headers).not.toHaveProperty('x-team');

  const other = await StandIn.start({ clock: Date.now, key: 'made-up-key-for-the-other', workspaces: ['wrkspc_two'] });
  onTestFinished(() => other.close());
  editor.updateSettings({ 'squashline.baseUrl': `${other.url}/v1` });
  await editor.reload();
  await editor.openSidebar();
  await ui.turn(2).waitFor();
  await ui.say('Again.');
  await sidebar
    .getByText(`The stored key was set for ${api.url}, so it is not sent to ${other.url}.`)
    .first()
    .waitFor();
  expect(other.requests).toEqual([]);

  // A check that gets no answer blocks nobody, and can be made again without the key at hand.
  other.failNext('models', { fault: 'reset' });
  await editor.runCommand('Set API Key');
  await enter('secret storage', other.key);
  await enter('needs a workspace ID', 'wrkspc_two');
  await sidebar
    .getByText(/The key is set, but could not be checked/)
    .first()
    .waitFor();
  await editor.runCommand('Set API Key');
  await enter('Leave empty', '');
  await enter('needs a workspace ID', 'wrkspc_two');
  await sidebar.getByText('The key is set.', { exact: true }).waitFor();
  other.script(answer('At the other address.'));
  await sidebar.getByText('Retry', { exact: true }).click();
  await ui.finished('At the other address.');
});
