// One piece of work that uses all that the agent knows of a project, with a squash in the middle of it.

import { expect, test } from 'vitest';
import type { ApiRequest } from '../support/api/stand-in';
import { launch } from '../support/editor-with-agent';
import { answer, call, largeFiles, readParts } from '../support/harness';
import { mcpJson, referenceServer } from '../support/mcp/servers';

const SKILL = 'Always probe the health route twice.';
const RULE = 'Routes answer in plain text.';
const PLAN = '# Check the health route\n\n1. Start the server on a free port.\n2. Probe it, and add up the timings.';
const OPEN_ITEMS = ['Add up the timings', 'Write down the result'];
const REPORT = 'The timeout is probeCeiling, in `src/part3.ts:12`.';

const files = {
  ...largeFiles(3),
  '.claude/skills/probing/SKILL.md': `---\ndescription: How to probe a route\n---\n${SKILL}`,
  '.mcp.json': mcpJson({ reference: referenceServer }),
  'server/AGENTS.md': RULE,
  'server/serve.js': `let probes = 0;
const server = require('node:http').createServer((_, response) => response.end('healthy-' + ++probes));
server.listen(0, '127.0.0.1', () => {
  require('node:fs').writeFileSync('port', String(server.address().port));
  console.log('listening');
});`,
  'probe.js': `fetch('http://127.0.0.1:' + require('node:fs').readFileSync('port')).then((r) => r.text()).then(console.log);`,
};

const todos = (done: number) =>
  call('todo', {
    todos: ['Start the server', ...OPEN_ITEMS].map((content, n) => ({
      content,
      status: n < done ? 'completed' : n === done ? 'in_progress' : 'pending',
    })),
  });

test('the plan, the open items, the skill, the rules and the job outlive a squash', async () => {
  const ui = await launch({ files });
  const { api, editor, sidebar, button } = ui;
  const approval = sidebar.getByRole('region', { name: 'Approval' });
  const allow = (text: string) =>
    approval.filter({ hasText: text }).getByRole('button', { name: 'Allow', exact: true }).click();
  await editor.setSidebarWidth(300);
  await ui.setKey();
  await editor.runCommand('Choose Approval Mode');
  await editor.quickInput.pick(/^Plan/);

  await ui.say(
    'Check the health route.',
    call('skill', { name: 'probing' }),
    call('read', { path: 'server/serve.js' }),
    call('plan', { plan: PLAN }),
    todos(0),
    call('bash', { command: 'node server/serve.js', background: true }),
    call('job', { id: 1, until: 'listening', wait_seconds: 5 }),
    call('bash', { command: 'node probe.js' }),
    todos(1),
    ...readParts(1, 2),
    answer('The server is up.'),
  );
  await button('Approve').click();
  await allow('node server/serve.js');
  await allow('node probe.js');
  await ui.finished('The server is up.');
  expect(ui.lastSent()).toContain('healthy-1');

  await ui.say('/compact');
  await button('Apply').click();
  await ui.conclusions.waitFor();

  let afterSquash = '';
  const findTool = ({ body }: ApiRequest) => {
    afterSquash = JSON.stringify(body.messages);
    return call('mcp_find', { server: 'reference', query: 'sum' });
  };
  await ui.say(
    'Go on.',
    findTool,
    call('mcp_call', { server: 'reference', tool: 'get-sum', arguments: { a: 2, b: 40 } }),
    call('subagent', { description: 'Find the probe timeout', prompt: 'Find where the timeout of a probe is set.' }),
    ...readParts(3),
    call('bash', { command: 'node probe.js again' }, { text: 'I will see how long a probe takes.' }),
    answer(REPORT),
    call('bash', { command: 'node probe.js' }),
    todos(3),
    answer('The timings add up to 42.'),
  );
  await allow('Start this MCP server?');
  await allow('get-sum');
  await approval.getByText('Find the probe timeout').waitFor();
  await button(/^Subagent: Find the probe timeout/).click();
  await sidebar.getByRole('heading', { level: 1, name: 'Find the probe timeout' }).waitFor();
  await allow('node probe.js again');
  await ui.turn(4).getByText('probeCeiling').waitFor();
  await button(/^Needs approval/).waitFor();
  await button('Back to Conversation').click();
  await allow('node probe.js');
  await ui.finished('The timings add up to 42.');

  expect(afterSquash).not.toMatch(/compute\(1, 150\)|"name":"(plan|todo|skill)"/);
  const kept = ['Probe it, and add up the timings.', ...OPEN_ITEMS, SKILL, RULE, 'node server/serve.js'];
  expect(kept.filter((text) => !afterSquash.includes(text))).toEqual([]);
  expect(afterSquash).toMatch(/job 1/i);
  expect(ui.lastSent()).toMatch(/2 and 40 is 42.*probeCeiling.*healthy-3/);
  expect(ui.lastSent()).not.toContain('compute(3, 150)');

  await editor.reload();
  await editor.openSidebar();
  await sidebar.locator('[data-turn]', { hasText: 'Find the probe timeout' }).click();
  await sidebar.locator('[data-turn]', { hasText: 'Find the probe timeout' }).press('ArrowRight');
  await button('Open Subagent').waitFor();
  await button('Open Subagent').click();
  await ui.turn(4).getByText('probeCeiling').waitFor();
  expect([api.rejected, editor.webviewErrors()]).toEqual([[], []]);
});
