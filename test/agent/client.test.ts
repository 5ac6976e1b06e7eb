import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { RejectedKey, WorkspaceNeeded } from '../../src/agent/api/api-failure';
import { type ClientOptions, ModelClient } from '../../src/agent/api/client';
import { startEvent } from '../../src/agent/start';
import { summarize } from '../../src/agent/summarizer';
import { Catalog, DEFAULT_MODEL } from '../../src/models/catalog';
import { textBlock } from '../../src/conversation/blocks';
import { Conversation } from '../../src/conversation/conversation';
import { Recorder } from '../../src/recording';
import { selfSigned } from '../support/api/certificate';
import { reject } from '../support/api/failure';
import { listen } from '../support/api/proxy';
import { StandIn } from '../support/api/stand-in';
import { answer, call } from '../support/harness';

async function setUp(apiOptions: Parameters<typeof StandIn.start>[0] = {}, model = DEFAULT_MODEL) {
  const api = await StandIn.start(apiOptions);
  onTestFinished(() => api.close());
  const conversation = new Conversation(startEvent({ at: 0, cwd: '/project', model, rules: '' }));
  conversation.apply(new Recorder(conversation).prompt([textBlock('Hello.')], 0));
  const connect = (options: Partial<ClientOptions> = {}) =>
    new ModelClient({ apiKey: api.key, baseUrl: api.url, catalog: new Catalog(), now: api.now, ...options });
  const send = (client = connect(), listener = {}) =>
    client.send(
      conversation,
      { purpose: 'agent', context: conversation.context, markers: [] },
      { onBilled: () => undefined, ...listener },
    );
  const limits = () => api.requests.filter(({ kind }) => kind === 'message').map(({ body }) => body.max_tokens);
  return { api, conversation, connect, send, limits };
}

describe('the address', () => {
  test.each(['/', '/v1', '/v1/', '/v1/messages', ' '])('may end in "%s"', async (end) => {
    const { api, connect, send } = await setUp();
    await send(connect({ baseUrl: api.url + end }));
    expect(api.requests.map(({ path }) => path)).toEqual(['/v1/messages']);
  });

  test('is refused with a password or a query, which are not shown', async () => {
    const { api, connect } = await setUp();
    for (const baseUrl of [api.url.replace('//', '//me:made-up@'), `${api.url}?key=made-up`, 'me:made-up@host'])
      expect(() => connect({ baseUrl })).toThrow(/^The base URL cannot hold a user name, a password or a query\./);
  });

  test('that redirects is named, and the key does not follow', async () => {
    const { api, send } = await setUp();
    api.script({ fault: 'redirect', headers: { location: `${api.url}/elsewhere?token=1` } });
    await expect(send()).rejects.toMatchObject({
      kind: 'lasting',
      message: expect.stringContaining(`redirects to ${api.url}/elsewhere, and`),
    });
    expect(api.requests).toHaveLength(1);
  });

  test('with a certificate that is not trusted, or without TLS, is named and not retried', async () => {
    const { api, connect, send } = await setUp();
    const host = await listen(createSecureServer(selfSigned()));
    await expect(send(connect({ baseUrl: `https://${host}` }))).rejects.toMatchObject({
      kind: 'lasting',
      message: expect.stringMatching(/certificate of .* is not trusted: self.signed.*NODE_EXTRA_CA_CERTS/),
    });
    await expect(send(connect({ baseUrl: api.url.replace('http', 'https') }))).rejects.toMatchObject({
      kind: 'lasting',
      message: expect.stringContaining('does not speak HTTPS'),
    });
  });
});

describe('the key', () => {
  test('no ANTHROPIC_* variable shapes a request, and none is lost', async () => {
    const { api, send } = await setUp();
    await send();
    onTestFinished(() => void vi.unstubAllEnvs());
    const headers = 'x-team: mine\nauthorization: Bearer other\nanthropic-beta: some-beta';
    vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', headers);
    vi.stubEnv('ANTHROPIC_BASE_URL', `${api.url}/other`);
    for (const name of ['API_KEY', 'AUTH_TOKEN', 'PROFILE', 'WORKSPACE_ID']) vi.stubEnv(`ANTHROPIC_${name}`, 'other');
    await send();
    expect(api.requests[1]!.headers).toEqual(api.requests[0]!.headers);
    expect(process.env.ANTHROPIC_CUSTOM_HEADERS).toBe(headers);
  });

  test.each(['', '  '])('a workspace ID of "%s" is not sent', async (workspaceId) => {
    const { api, connect, send } = await setUp();
    await send(connect({ workspaceId }));
    expect(api.requests[0]!.headers).not.toHaveProperty('anthropic-workspace-id');
  });

  test('the free check tells a wrong key and a missing or wrong workspace from a gateway without the list', async () => {
    const { api, connect } = await setUp({ workspaces: ['wrkspc_one'] });
    const check = (options: Partial<ClientOptions>) => connect(options).learnModels();
    expect(await check({ apiKey: 'made-up-wrong-key' })).toBeInstanceOf(RejectedKey);
    for (const workspaceId of [undefined, 'Default', 'wrkspc_two'])
      expect(await check({ workspaceId })).toBeInstanceOf(WorkspaceNeeded);
    expect(await check({ workspaceId: 'wrkspc_one' })).toBeUndefined();
    expect(api.requests.every(({ kind }) => kind === 'models')).toBe(true);
    const host = await listen(createServer((_, response) => response.writeHead(404).end('Nothing here')));
    expect(await check({ baseUrl: `http://${host}` })).toMatchObject({ kind: 'lasting' });
  });
});

describe('what a request asks for', () => {
  test.each([
    [DEFAULT_MODEL, DEFAULT_MODEL, 128_000],
    ['anthropic/claude-haiku-4.5', 'claude-haiku-4-5', 64_000],
    ['our-own-name', DEFAULT_MODEL, 64_000],
  ])('%s is sent as given, with all the output that it is known to allow', async (model, behind, max_tokens) => {
    const { api, send } = await setUp({ gateway: (body) => ({ ...body, model: behind }) }, model);
    await send();
    expect(api.requests.map(({ body }) => body)).toMatchObject([{ model, max_tokens }]);
  });

  test('output leaves room for the prompt', async () => {
    const { connect, send, limits, conversation } = await setUp({ window: 100_000 });
    const client = connect();
    await client.learnModels();
    await send(client);
    expect(limits()[0]).toBeGreaterThan(90_000);
    expect(limits()[0] + conversation.contextTokens).toBeLessThanOrEqual(100_000);
  });

  test.each([
    'max_tokens: too large',
    'The maximum tokens you requested exceeds the model limit of 65536',
    'You asked for 128000 in the output',
  ])('a gateway that says "%s" is asked for less from then on', async (refusal) => {
    const { connect, send, limits } = await setUp({
      gateway: (body) => (body.max_tokens > 64_000 ? reject('', refusal) : body),
    });
    const client = connect();
    await send(client);
    await send(client);
    expect(limits()).toEqual([128_000, 64_000, 64_000]);
  });

  test.each([
    ['rateLimit', 'Rate limit: reduce the prompt or max_tokens', 'passing'],
    ['badRequest', 'prompt is too long: 1128000 tokens > 1000000 maximum', 'tooLong'],
  ] as const)('a %s that says "%s" does not lower the output limit', async (fault, message, kind) => {
    const { api, connect, send, limits } = await setUp();
    const client = connect();
    api.script({ fault, message }, answer());
    await expect(send(client)).rejects.toMatchObject({ kind });
    await send(client);
    expect(limits()).toEqual([128_000, 128_000]);
  });

  test('a gateway that refuses eager streaming gets the tools without it', async () => {
    const field = 'eager_input_streaming';
    const { api, send } = await setUp({
      gateway: (body) => (JSON.stringify(body.tools).includes(field) ? reject(field, 'Not permitted') : body),
    });
    await send();
    expect(api.requests.map(({ status }) => status)).toEqual([400, 200]);
  });

  test('a stored conversation sends the tools that it started with', async () => {
    const { api, conversation, send } = await setUp();
    const { tools } = conversation.start.body;
    expect(tools.find(({ name }) => name === 'write')).toHaveProperty('eager_input_streaming', true);
    for (const tool of tools) delete tool.eager_input_streaming;
    await send();
    expect(JSON.stringify(api.requests[0]!.body.tools)).toBe(JSON.stringify(tools));
  });
});

test('a write can be read while it streams', async () => {
  const { api, connect, send } = await setUp();
  const input = { path: 'src/a.ts', content: 'const greeting = "héllo";\n\tnext();\n'.repeat(20) };
  api.script(call('write', input));
  const pieces: string[] = [];
  const reply = await send(connect(), { onToolInput: (text: string) => pieces.push(text) });
  expect(pieces.length).toBeGreaterThan(20);
  expect(pieces.join('')).toBe(`write src/a.ts\n${input.content}\n`);
  expect(reply.content.at(-1)).toMatchObject({ input });
});

describe('a summary', () => {
  async function summarizer() {
    const { api, connect, conversation } = await setUp();
    const request = { context: conversation.context, markers: [], instruction: 'Summarize.' };
    const write = (listener = {}) =>
      summarize(connect(), conversation, request, { onBilled: () => undefined, ...listener });
    return { api, write };
  }

  test('is asked for again after a passing failure, if its listener can wait', async () => {
    const { api, write } = await summarizer();
    let shown = '';
    const pause = vi.fn(async () => undefined);
    api.script({ fault: 'drop' }, answer('The summary.'), { fault: 'overloaded' });
    const listener = { pause, onText: (text: string) => (shown += text), onRestart: () => (shown = '') };
    expect([await write(listener), shown]).toEqual(['The summary.', 'The summary.']);
    expect(pause).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ attempt: 1, wait: 1_000 }));
    await expect(write()).rejects.toThrow('overloaded');
  });

  test('is not taken from a call that is not valid JSON', async () => {
    const { api, write } = await summarizer();
    const broken = { name: 'compact_scope', input: {}, json: '{"summary": "It says "no" twice"}' };
    api.script({ calls: [broken] }, answer('It says "no" twice'));
    expect(await write()).toBe('It says "no" twice');
  });
});
