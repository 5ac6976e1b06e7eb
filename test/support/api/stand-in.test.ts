import Anthropic from '@anthropic-ai/sdk';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { StandIn } from './stand-in';

let api: StandIn;
let client: Anthropic;
const model = 'claude-sonnet-5-6';
const messages = [{ role: 'user' as const, content: 'Hello' }];
const body = { model, max_tokens: 1000, messages };
const stream = (options = {}) => client.messages.stream(body, options).finalMessage();

beforeEach(async () => {
  api = await StandIn.start();
  client = new Anthropic({ apiKey: api.key, baseURL: api.url });
});
afterEach(() => api.close());

test('streams thinking, text and calls that the SDK assembles and may send back', async () => {
  const text = 'Looking at it now 🙂🙂🙂🙂🙂🙂🙂🙂';
  api.script({ thinking: 'Hm.', text, calls: [{ name: 'read', input: { path: 'a.ts' } }] });
  const first = await stream();
  expect(first.content).toMatchObject([{ thinking: '' }, { text }, { input: { path: 'a.ts' } }]);
  expect(first).toMatchObject({ stop_reason: 'tool_use', usage: api.requests[0]!.usage });

  const result = { type: 'tool_result' as const, tool_use_id: (first.content[2] as any).id };
  const second = await client.messages.create({
    ...body,
    messages: [...messages, { role: 'assistant', content: first.content }, { role: 'user', content: [result] }],
  });
  expect(second.usage.input_tokens).toBe(first.usage.input_tokens + first.usage.output_tokens + 3);
  expect(api.rejected).toEqual([]);
});

test('takes the queue first, then the responder, and neither for a pre-warm or a rejected request', async () => {
  api.script({ text: 'queued' });
  api.respond((request) => ({ text: request.body.model }));
  expect(await client.messages.create({ ...body, max_tokens: 0 })).toMatchObject({
    content: [],
    stop_reason: 'max_tokens',
  });
  await expect(client.messages.create({ ...body, messages: [] })).rejects.toMatchObject({ status: 400 });
  expect((await stream()).content).toMatchObject([{ text: 'queued' }]);
  expect((await stream()).content).toMatchObject([{ text: model }]);
  expect(api.rejected).toMatchObject([{ error: 'messages: at least one message is required' }]);
});

test('counts tokens and lists models', async () => {
  expect(await client.messages.countTokens({ model, messages })).toEqual({ input_tokens: 5 });
  expect((await client.models.list()).data.map(({ id }) => id)).toContain(model);
  expect(await client.models.retrieve('claude-haiku-4-5')).toMatchObject({
    display_name: 'Claude Haiku 4.5',
    max_input_tokens: 200_000,
  });
  await expect(client.models.retrieve('claude-none')).rejects.toMatchObject({ status: 404 });
});

test('refuses another key', async () => {
  const stranger = new Anthropic({ apiKey: 'other', baseURL: api.url });
  await expect(stranger.messages.create(body)).rejects.toBeInstanceOf(Anthropic.AuthenticationError);
});

test.each([
  ['rateLimit', 429],
  ['spendCap', 429],
  ['overloaded', 529],
  ['serverError', 500],
  ['reset', 0],
] as const)('the SDK retries after %s', async (fault, status) => {
  api.script({ fault });
  await stream();
  expect(api.requests.map((request) => request.status)).toEqual([status, 200]);
  expect(api.rejected).toEqual([]);
});

test.each([
  ['streamError', Anthropic.APIError],
  ['drop', Anthropic.APIConnectionError],
  ['cleanClose', Anthropic.AnthropicError],
] as const)('%s breaks the stream after some text, and is not retried', async (fault, error) => {
  api.script({ fault, text: 'partial', chunkDelayMs: 5 });
  let seen = '';
  const running = client.messages.stream(body).on('text', (text) => (seen += text));
  await expect(running.finalMessage()).rejects.toBeInstanceOf(error);
  expect([seen, api.requests.length]).toEqual(['partial', 1]);
});

test('a stalled stream lasts until the client gives up', async () => {
  api.script({ fault: 'stall' });
  const running = client.messages.stream(body);
  running.on('text', () => setTimeout(() => running.abort(), 20));
  await expect(running.finalMessage()).rejects.toBeInstanceOf(Anthropic.APIUserAbortError);
});

test('a refusal, an empty reply and a cut call are complete answers', async () => {
  const calls = [{ name: 'write', input: { path: 'a.ts', content: 'lost' } }];
  api.script({ fault: 'refusal' }, { fault: 'empty' }, { fault: 'cutCall', calls });
  expect(await stream()).toMatchObject({ stop_reason: 'refusal', stop_details: { category: 'general_harms' } });
  expect(await stream()).toMatchObject({ stop_reason: 'end_turn', content: [] });
  const cut = await stream();
  expect([cut.stop_reason, (cut.content[0] as any).input]).toEqual(['max_tokens', { path: 'a.ts' }]);
});

test('a pre-warm fails on demand', async () => {
  api.failNext('prewarm', { fault: 'billing' });
  await expect(client.messages.create({ ...body, max_tokens: 0 })).rejects.toMatchObject({ status: 402 });
});

test('an error in a responder comes out of close', async () => {
  const other = await StandIn.start();
  other.respond(() => {
    throw new Error('wrong request');
  });
  await expect(new Anthropic({ apiKey: other.key, baseURL: other.url }).messages.create(body)).rejects.toThrow(
    'script',
  );
  await expect(other.close()).rejects.toThrow('wrong request');
});
