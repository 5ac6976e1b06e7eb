// What the agent waits for in one tool call, with the secret scan and an MCP server's start: on the command line and in the editor.

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { secretSpans } from '../src/agent/tools/secrets/secret-scanner';
import { type Reply, StandIn } from '../test/support/api/stand-in';
import { corpusFiles } from '../test/support/corpus';
import { Editor } from '../test/support/editor/editor';
import { Sandbox, writeFiles } from '../test/support/editor/sandbox';
import { mcpJson, referenceServer } from '../test/support/mcp/servers';
import { rounded, time } from './measure';

const CLI = join(import.meta.dirname, '../dist/cli.js');

const CALLS: [step: string, tool: string, input: Record<string, unknown>][] = [
  ['the first call: read 2 KB', 'read', { path: 'first.txt' }],
  ['read 2 KB', 'read', { path: 'small.txt' }],
  ['read 40 KB', 'read', { path: 'medium.txt' }],
  ['a command that prints the largest recording', 'bash', { command: 'cat large.txt' }],
  ['start an MCP server, and find a tool', 'mcp_find', { server: 'reference', query: 'sum' }],
  ['find a tool of a running server', 'mcp_find', { server: 'reference', query: 'echo' }],
];

type Files = Record<string, string>;

function workspaceOf(recording: string): Files {
  const text = recording.replaceAll('\\n', '\n');
  const part = (from: number, length: number): string => text.slice(from, from + length);
  return {
    'first.txt': part(0, 2_000),
    'small.txt': part(100_000, 2_000),
    'medium.txt': part(200_000, 40_000),
    'large.txt': text,
    '.mcp.json': mcpJson({ reference: referenceServer }),
  };
}

/** Each call lasts from its reply to the next request. `restart` leaves out the wait for a key or a click. */
async function timeCalls(run: (api: StandIn, restart: () => void) => Promise<void>): Promise<number[]> {
  const api = await StandIn.start({ clock: Date.now });
  const times: number[] = [];
  let since = performance.now();
  const restart = (): void => void (since = performance.now());
  const replies: Reply[] = [...CALLS.map(([, name, input]) => ({ calls: [{ name, input }] })), { text: 'All done.' }];
  api.script(
    ...replies.map((reply) => (): Reply => {
      times.push(performance.now() - since);
      restart();
      return reply;
    }),
  );
  try {
    await run(api, restart);
    const results = JSON.stringify(api.requests.at(-1)!.body.messages);
    if (results.includes('"is_error":true') || !results.includes('get-sum')) throw new Error('A call failed.');
    return times;
  } finally {
    await api.close();
  }
}

async function onCommandLine(files: Files, api: StandIn): Promise<void> {
  const sandbox = new Sandbox();
  writeFiles(sandbox.workspace, files);
  const args = [CLI, 'run', 'Look around', '--yes', '--base-url', api.url, '--mcp-config', '.mcp.json'];
  const options = { cwd: sandbox.workspace, env: { ...sandbox.env, ANTHROPIC_API_KEY: api.key } };
  await promisify(execFile)(process.execPath, args, options).finally(() => sandbox.remove());
}

async function inEditor(files: Files, api: StandIn, restart: () => void): Promise<void> {
  const editor = await Editor.launch({ files, machineSettings: { 'squashline.baseUrl': api.url } });
  try {
    const sidebar = await editor.openSidebar();
    await editor.runCommand('Set API Key');
    await editor.quickInput.waitFor('secret storage');
    await editor.quickInput.submit(api.key);
    await editor.quickInput.pick('Spend nothing');
    await editor.page.waitForTimeout(3_000);
    await sidebar.getByRole('textbox', { name: 'Message' }).fill('Look around');
    restart();
    await sidebar.getByRole('textbox', { name: 'Message' }).press('Enter');
    await sidebar.getByRole('button', { name: 'Allow', exact: true }).click();
    restart();
    await sidebar.locator('[data-turn]', { hasText: 'All done.' }).waitFor();
  } finally {
    await editor.close();
  }
}

/** Until its first answer, with no client library. */
async function serverAlone(): Promise<void> {
  const server = spawn(referenceServer.command, referenceServer.args, { env: {}, stdio: ['pipe', 'pipe', 'ignore'] });
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })}\n`);
  await once(server.stdout, 'data');
  server.kill();
}

async function main(): Promise<void> {
  const [largest] = corpusFiles().toSorted((a, b) => statSync(b).size - statSync(a).size);
  if (!largest) return console.log('Skipped: the recorded transcripts are not here.');
  const files = workspaceOf(readFileSync(largest, 'utf8'));
  const byCommand = await timeCalls((api) => onCommandLine(files, api));
  const byEditor = await timeCalls((api, restart) => inEditor(files, api, restart));
  const rows = ['until the first request', ...CALLS.map(([step]) => step)].map((step, index) => [
    step,
    { 'command line, ms': rounded(byCommand[index]!), 'editor, ms': rounded(byEditor[index]!) },
  ]);
  console.table(Object.fromEntries(rows));
  console.log(`The MCP server by itself starts in ${rounded(await time(serverAlone))} ms.`);
  const large = files['large.txt']!;
  const scan = await time(() => secretSpans(large));
  console.log(`The secret scan by itself takes ${rounded(scan)} ms for ${rounded(large.length / 1e6)} MB.`);
}

void main();
