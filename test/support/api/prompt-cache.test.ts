import { expect, test } from 'vitest';
import type { Renewal } from './prompt-cache';
import { assistant, call, request, result, text, user } from './requests';
import { StandIn } from './stand-in';
import type { Json } from './wire';

const MINUTE = 60_000;
const range = (length: number) => Array.from({ length }, (_, index) => index);
/** One message of numbered blocks, with a marker on the last. */
const blocks = (length: number) => [
  user(...range(length).map((n) => text(`b${n}`, n === length - 1 ? '5m' : undefined))),
];

/** Every block takes 1,000 tokens, and a bill is [read, written, plain] in blocks. */
function setUp(renewal?: Renewal) {
  const api = new StandIn({ renewal, countTokens: () => 1000 });
  const send = (messages: Json[], extra?: Json) => {
    const { usage } = api.answer(request(messages, extra));
    return [usage.cache_read_input_tokens, usage.cache_creation_input_tokens, usage.input_tokens].map((n) => n / 1000);
  };
  return { api, send };
}

test('writes at a marker and nowhere else', () => {
  const { send } = setUp();
  expect(send([...blocks(3), user(text('after'))])).toEqual([0, 3, 1]);
  expect(send(blocks(5))).toEqual([3, 2, 0]);
  expect(send(blocks(4))).toEqual([3, 1, 0]);
  expect(send(blocks(2))).toEqual([0, 2, 0]);
});

test('a marker inside the prefix that was read writes nothing', () => {
  const { send } = setUp();
  send(blocks(2));
  expect(send([user(text('b0', '5m'), text('b1', '5m'))])).toEqual([2, 0, 0]);
  expect(send(blocks(1))).toEqual([0, 1, 0]);
});

test.each([
  [20, 1],
  [21, 0],
])('a marker at position %i reads %i from the first', (length, read) => {
  const { send } = setUp();
  send(blocks(1));
  expect(send(blocks(length))[0]).toBe(read);
});

test('a run of calls or results is one position', () => {
  const { send } = setUp();
  send(blocks(1));
  const ids = range(30).map((n) => `c${n}`);
  const turn = [assistant(...ids.map((id) => call(id))), user(...ids.map((id) => result(id)))];
  expect(send([user(text('b0')), ...turn], { cache_control: { type: 'ephemeral' } })).toEqual([1, 60, 0]);
});

test('an entry lives five minutes from its last use, and judging is no use', () => {
  const { api, send } = setUp();
  send(blocks(1));
  api.advance(5 * MINUTE - 1);
  expect(send(blocks(1), { max_tokens: 0 })).toEqual([1, 0, 0]);
  api.advance(5 * MINUTE - 1);
  expect(api.judge(request(blocks(1))).usage!.cache_read_input_tokens).toBe(1000);
  api.advance(1);
  expect(send(blocks(1))).toEqual([0, 1, 0]);
});

test.each([
  ['expire', 0],
  ['stayWarm', 1],
] as const)('under %s, an entry inside a busy prefix gives %i', (renewal, read) => {
  const { api, send } = setUp(renewal);
  for (const length of [1, 2, 3, 4]) {
    send(blocks(length));
    api.advance(4 * MINUTE);
  }
  expect(send(blocks(1))[0]).toBe(read);
});

test('splits a write between the two lifetimes', () => {
  const { api, send } = setUp();
  const messages = [user(text('a'), text('b', '1h'), text('c', '5m'))];
  expect(api.answer(request(messages)).usage.cache_creation).toEqual({
    ephemeral_1h_input_tokens: 2000,
    ephemeral_5m_input_tokens: 1000,
  });
  api.advance(59 * MINUTE);
  expect(send(messages)).toEqual([2, 1, 0]);
});

test("skips a prefix below the model's minimum", () => {
  const { send } = setUp();
  expect(send(blocks(4), { model: 'claude-haiku-4-5' })).toEqual([0, 0, 4]);
});

test.each([
  [{ output_config: { effort: 'medium' }, thinking: { type: 'adaptive' }, max_tokens: 0 }, 2],
  [{ output_config: { effort: 'high' } }, 1],
  [{ tool_choice: { type: 'none' } }, 1],
  [{ speed: 'fast' }, 0],
  [{ model: 'claude-opus-5-5' }, 0],
])('after the change %j, %i blocks are read', (change, read) => {
  const { send } = setUp();
  const system = [text('system', '5m')];
  send(blocks(1), { system });
  expect(send(blocks(1), { system, ...change })[0]).toBe(read);
});

test("the key order of a call's input matters", () => {
  const { send } = setUp();
  const asking = (input: Json) => [user(text('hi')), assistant(call('a', input)), user(result('a'), text('go', '5m'))];
  send(asking({ a: 1, b: 2 }));
  expect(send(asking({ b: 2, a: 1 }))[0]).toBe(0);
});

test('diagnostics name what changed since an earlier request', () => {
  const { api } = setUp();
  const ask = (previous_message_id: string | null, messages: Json[], extra = {}) =>
    api.answer(request(messages, { diagnostics: { previous_message_id }, ...extra }));
  const { id } = ask(null, blocks(2));
  expect(ask(id, blocks(3)).diagnostics).toBeNull();
  expect(ask(id, blocks(1)).diagnostics.cache_miss_reason.type).toBe('messages_changed');
  expect(ask(id, blocks(2), { system: 'new' }).diagnostics.cache_miss_reason.type).toBe('system_changed');
  expect(ask('msg_other', blocks(2)).diagnostics.cache_miss_reason.type).toBe('previous_message_not_found');
});
