import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';
import { answer, call } from '../support/harness';
import { mcpJson, oddServer, referenceServer, startedIn } from '../support/mcp/servers';
import { isRunning } from '../support/processes';

const files = {
  '.claude/skills/release-notes/SKILL.md':
    '---\ndescription: Write the notes for a release from its commits\n---\nList each fix.',
  '.claude/commands/review.md':
    '---\ndescription: Review a pull request\nargument-hint: [number] [focus]\n---\nReview $ARGUMENTS.',
  '.claude/commands/db/migrate-and-seed-the-test-database.md': 'Migrate, then seed.',
  '.mcp.json': mcpJson({
    reference: { ...referenceServer, env: { TOKEN: '${DOCS_TOKEN}' } },
    broken: oddServer('crash'),
  }),
  '.vscode/mcp.json': JSON.stringify({
    inputs: [{ id: 'login', description: 'Tracker token' }],
    servers: { tracker: { ...oddServer(), env: { LOGIN: '${input:login}' } } },
  }),
};

test('activation loads none of this, and only the bundle of its own holds the MCP client', () => {
  const bundle = (name: string) => readFileSync(`dist/${name}.js`, 'utf8');
  expect(bundle('extension')).not.toMatch(/mcp\.js|mcpServers|SKILL\.md|AGENTS\.md/);
  expect(['editor', 'run', 'mcp'].filter((name) => bundle(name).includes('notifications/initialized'))).toEqual([
    'mcp',
  ]);
});

test('a command completes after a slash, and an MCP server is approved, called and listed', async () => {
  const ui = await launch({ files, env: { DOCS_TOKEN: 'made-up-token' } });
  const { editor, sidebar, composer } = ui;
  await editor.setSidebarWidth(300);
  await ui.setKey();
  await composer.fill('/');
  await sidebar.getByRole('option', { name: 'release-notes' }).waitFor();
  await composer.fill('/rev');
  await composer.press('Tab');
  expect(await composer.inputValue()).toBe('/review ');

  await ui.say(
    '/review 12',
    call('skill', { name: 'release-notes' }),
    call('mcp_find', { server: 'reference', query: 'sum' }),
    call('mcp_call', { server: 'reference', tool: 'get-sum', arguments: { a: 2, b: 40 } }),
    answer('It is 42.'),
  );
  await sidebar.getByText('Start this MCP server?').waitFor();
  await sidebar.getByText('DOCS_TOKEN from your environment').first().waitFor();
  await ui.button('Allow').click();
  await sidebar.getByText('Call this MCP tool?').waitFor();
  await ui.button('Allow').click();
  await ui.finished('It is 42.');
  expect(ui.lastSent()).toMatch(/Review 12\..*List each fix\..*2 and 40 is 42/);

  await ui.say('/mcp');
  await editor.quickInput.pick('broken');
  await editor.quickInput.pick('Start');
  await editor.dialog().getByRole('button', { name: 'Start' }).click();
  await sidebar.getByText('Cannot open the database.').first().waitFor();

  await ui.say('/mcp');
  await editor.quickInput.waitFor('running');
  await editor.quickInput.pick('tracker');
  await editor.quickInput.pick('Enter login');
  await editor.quickInput.waitFor('secret storage');
  await editor.quickInput.submit('made-up-login');
  await sidebar.getByText('The value is stored').first().waitFor();
  await ui.say('/mcp');
  await editor.quickInput.waitFor('asks before it starts');
  await editor.quickInput.pick('tracker');
  await editor.quickInput.pick('Start');
  await editor.dialog().getByRole('button', { name: 'Start' }).click();
  await sidebar.getByText('"tracker" is running').first().waitFor();

  await editor.runCommand('Manage Allowed Commands');
  await editor.quickInput.pick('tracker');
  await editor.quickInput.input.press('Enter');
  await expect.poll(() => isRunning(startedIn(editor.folder).at(-1)!), { timeout: 30_000 }).toBe(false);
});
