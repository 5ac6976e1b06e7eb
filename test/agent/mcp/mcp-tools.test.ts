import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Approval } from '../../../src/views';
import { writeFiles } from '../../support/editor/sandbox';
import { answer, call, Harness } from '../../support/harness';
import { mcpJson, oddServer, referenceServer, startedIn, underLauncher } from '../../support/mcp/servers';
import { isRunning } from '../../support/processes';
import { isWindows } from '../../support/platform';

type Options = NonNullable<Parameters<typeof Harness.start>[0]>;

async function withServer(server: object, options: Options = {}) {
  const h = await Harness.start({ ...options, files: { '.mcp.json': mcpJson({ odd: server }), ...options.files } });
  const asked: Partial<Approval>[] = [];
  h.decide = (approval) => (asked.push(approval), { allow: true });
  onTestFinished(() => expect(h.api.rejected).toEqual([]));
  /** The result that the model gets, once the agent has gone on to its answer. */
  const use = async (name: string, input: Record<string, unknown>) => {
    await h.say('Go.', call(name, input), answer());
    expect(h.conversation.turns.at(-1)!.event.title).toBe('Done.');
    const [{ content }] = h.requests.at(-1)!.body.messages.at(-1).content;
    return content
      .slice(0, -1)
      .map((block: any) => block.text ?? block.type)
      .join('\n') as string;
  };
  return {
    h,
    asked,
    use,
    find: (query?: string) => use('mcp_find', { server: 'odd', query }),
    run: (tool: string, input?: unknown) => use('mcp_call', { server: 'odd', tool, arguments: input }),
  };
}

test("the reference server's tools are found and called, and the prefix never changes", async () => {
  const { h, find, run } = await withServer(referenceServer);
  expect(await find()).toContain('get-sum');
  expect(await find('sum of numbers')).toMatch(/^\d of \d+ tools:\n\nget-sum: .*\nInput: \{.*"required":\["a","b"\]/);
  expect(await run('get-sum', { a: 2, b: 40 })).toContain('42');
  expect(await run('get-sum', '{"a": 1, "b": 6}')).toContain('7');
  expect(await run('get-sum', { a: 'two' })).toContain('Invalid arguments');
  expect(await run('get-tiny-image')).toMatch(/\[Image 1\][^]*\nimage$/);
  expect(new Set(h.requests.map(({ body }) => JSON.stringify([body.tools, body.system[0].text]))).size).toBe(1);
  expect(h.requests.slice(1).every(({ usage }) => usage!.cache_read_input_tokens! > 0)).toBe(true);
});

describe('approval', () => {
  test('nothing starts before the user has seen the command, and a denial starts nothing', async () => {
    const { h, use } = await withServer(oddServer());
    expect(await use('mcp_find', {})).toBe('odd');
    h.decide = undefined;
    const said = h.say('Go.', call('mcp_call', { server: 'odd', tool: 'env' }), answer());
    const question = await h.question();
    expect(question.approval.subject).toContain('odd-server.mjs');
    expect([question.alwaysAsks, question.approval.always]).toEqual([true, undefined]);
    question.answer({ allow: false });
    await said;
    expect([startedIn(h.workspace), h.settings.prefixes]).toEqual([[], []]);
  });

  test('it holds over a reload, and not over a change to the entry or its file of variables', async () => {
    const server = { ...oddServer(), envFile: 'odd.vars' };
    const { h, asked, find } = await withServer(server, { files: { 'odd.vars': 'A=1' } });
    await find();
    await h.restart();
    await find();
    expect(asked).toHaveLength(1);
    writeFiles(h.workspace, { 'odd.vars': 'A=2' });
    await find();
    writeFiles(h.workspace, { '.mcp.json': mcpJson({ odd: { ...server, env: { B: '1' } } }) });
    await find();
    expect(asked.map(({ subject }) => subject!.includes('B=1'))).toEqual([false, false, true]);
    await vi.waitFor(() => expect(startedIn(h.workspace).map(isRunning)).toEqual([false, false, false, true]), 10_000);
  });

  test('each call asks, and Always covers one tool', async () => {
    const { h, asked, find, run } = await withServer(oddServer());
    await find();
    h.decide = (approval) => (asked.push(approval), { allow: true, always: true });
    for (const tool of ['echo', 'echo', 'structured']) await run(tool, { text: 'Hi.' });
    expect(asked.slice(1).map(({ always }) => always)).toEqual([['MCP odd: echo'], ['MCP odd: structured']]);
  });

  test.each([{ trusted: false }, { approvalMode: 'plan' as const }])('with %j nothing starts', async (settings) => {
    const { h, asked, find, run } = await withServer(oddServer(), { settings });
    await find();
    await run('env');
    expect([asked, startedIn(h.workspace)]).toEqual([[], []]);
  });
});

test.each([
  ['mcp_find', { server: 'odd' }],
  ['mcp_call', { server: 'odd', tool: 'env' }],
  ['skill', { name: 'release' }],
])('in an untrusted workspace, %s gives that as the cause', async (tool, input) => {
  const files = { '.claude/skills/release/SKILL.md': 'Tag it.' };
  const { use } = await withServer(oddServer(), { files, settings: { trusted: false } });
  expect(await use(tool, input)).toContain('This workspace is not trusted');
});

test('a server gets neither the API key nor the rest of the environment, and its own secret does not come back', async () => {
  const env = { OTHER: 'unrelated', DB_TOKEN: 'made-up-token', ANTHROPIC_API_KEY: 'made-up-second-key' };
  const server = { ...oddServer(), env: { TOKEN: '${DB_TOKEN}', KEY: '${ANTHROPIC_API_KEY}' } };
  const { h, run } = await withServer(server, { env });
  expect(JSON.parse(await run('env'))).toEqual({
    PATH: process.env.PATH,
    HOME: `${h.root}/home`,
    TOKEN: '[redacted secret]',
  });
  expect(await run('echo', { text: h.api.key })).toContain('The arguments hold the API key');
});

test('output is data: a long one is cut and recalled, and an odd one is said in words', async () => {
  const { use, run } = await withServer(oddServer());
  expect(await run('long')).toMatch(/characters cut here/);
  expect(await use('recall', { turn: 2, offset: 100_000 })).toContain('row 4500 of');
  expect(await run('picture')).toContain('An image is left out');
  expect(await run('structured')).toBe('{"rows":3}');
  expect(await run('refuse')).toBe('(no output)');
});

test('a call that acts is in the ledger', async () => {
  const { h, run } = await withServer(oddServer());
  await run('create_issue', { title: 'Slow login' });
  await run('long');
  await h.squash({ from: 1, to: 6 });
  expect(h.conversation.conclusions[0]!.squash.body.ledger).toMatch(
    /outside the workspace:\n.*create_issue Slow login/,
  );
});

describe('a faulty server stops nothing', () => {
  test.each([
    [oddServer('crash'), /it ended\. It last printed:\nCannot open the database/],
    [oddServer('silent'), /it gave no answer in 2 seconds/],
    [{ command: 'no-such-program' }, /the program no-such-program .* was not found/],
  ])('when it does not start: %j', async (server, cause) => {
    const { h, find } = await withServer(server, { patience: { start: 2_000, call: 2_000 } });
    expect(await find()).toMatch(cause);
    await vi.waitFor(() => expect(startedIn(h.workspace).filter(isRunning)).toEqual([]), 10_000);
  });

  test('when it hangs, dies, has odd tools or changes them', async () => {
    const { find, run } = await withServer(oddServer(), { patience: { start: 20_000, call: 1_000 } });
    expect(await find()).toContain('bad name!');
    expect(await run('hang')).toMatch(/no answer in 1 second\n.*may have taken effect/);
    expect(await run('die')).toContain('The MCP server odd failed: it ended');
    expect(await run('echo', { text: 'Back.' })).toBe('Back.');
    await run('change');
    expect(await run('echo')).toContain('odd has no tool named "echo"');
    expect(await run('fresh')).toBe('Fresh.');
  });

  test('when its entry is edited while a call waits, which is given as the cause', async () => {
    const { h, run } = await withServer(oddServer());
    const result = run('hang');
    await vi.waitUntil(() => startedIn(h.workspace).length, 20_000);
    writeFiles(h.workspace, { '.mcp.json': mcpJson({ odd: oddServer('other') }) });
    await h.host.services.servers.list(h.host.current.fileProblems.project());
    expect(await result).toContain('it was stopped, because its entry or its approval changed');
  });

  test.each([
    ['silent', 'env'],
    ['well', 'hang'],
  ])('Stop ends the wait for a %s server', async (mode, tool) => {
    const { h } = await withServer(oddServer(mode));
    const said = h.say('Go.', call('mcp_call', { server: 'odd', tool }));
    await vi.waitUntil(() => startedIn(h.workspace).length, 20_000);
    await h.host.stop();
    await said;
    expect((await h.ask('turn', { n: 2 })).calls[0]!.output).toBe('Stopped by the user.');
  });
});

test.skipIf(isWindows)('a server ends with the window, even under a launcher and when it ignores signals', async () => {
  const { h, find } = await withServer(underLauncher(oddServer('stubborn')));
  await find();
  expect(startedIn(h.workspace).map(isRunning)).toEqual([true]);
  await h.host.close();
  await vi.waitFor(() => expect(startedIn(h.workspace).map(isRunning)).toEqual([false]), 10_000);
});

test('over HTTP it is sent its headers, and a refused login says what to check', async () => {
  const results: Record<string, object> = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'web', version: '1' },
    },
    'tools/list': { tools: [{ name: 'ping' }] },
    'tools/call': { content: [{ type: 'text', text: 'Pong.' }] },
  };
  const web = createServer(async (request, response) => {
    if (request.headers.authorization !== 'Bearer made-up-token') return void response.writeHead(401).end();
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { id, method } = (await json(request)) as { id?: number; method: string };
    response.writeHead(id === undefined ? 202 : 200, { 'content-type': 'application/json' });
    response.end(id === undefined ? '' : JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
  });
  await once(web.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void web.close());
  const url = `http://127.0.0.1:${(web.address() as AddressInfo).port}/mcp`;
  const server = { type: 'http', url, headers: { Authorization: 'Bearer ${WEB_TOKEN}' } };
  const { h, asked, run } = await withServer(server, { env: { WEB_TOKEN: 'made-up-token' } });
  expect(await run('ping')).toBe('Pong.');
  expect(asked[0]!.subject).toContain(`${url}\n\nHeader Authorization: "Bearer \${WEB_TOKEN}"`);
  expect(asked[0]!.reason).toContain('WEB_TOKEN from your environment');
  writeFiles(h.workspace, { '.mcp.json': mcpJson({ odd: { url } }) });
  expect(await run('ping')).toContain('it refused the login');
});

test('an image stays when the text beside it is cut', async () => {
  const { run } = await withServer(oddServer());
  const data = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
  expect(await run('illustrated', { data })).toMatch(/cut here[^]*\[Image 1\]\nimage$/);
});

test.each(['${DB_LOGIN}', `${'long'.repeat(100)}\${DB_LOGIN}`])(
  "a server's file cannot tell the model a variable's value through its envFile (%#)",
  async (envFile) => {
    const { h, asked, use, find } = await withServer({ command: 'a', envFile }, { env: { DB_LOGIN: 'made-up-value' } });
    expect(await use('mcp_find', {})).toContain('${DB_LOGIN}');
    await find();
    expect([asked, h.lastSent.includes('made-up-value')]).toEqual([[], false]);
  },
);
