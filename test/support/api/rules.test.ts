import { expect, test } from 'vitest';
import { assistant, call, request, result, text, tool, user } from './requests';
import { StandIn } from './stand-in';

const api = new StandIn({ window: 1000 });
const hi = user(text('hi'));
const ok = assistant(text('ok'));
const system = { role: 'system', content: 'note' };
const marked = text('x', '5m');
const after = (...answers: object[]) => request([hi, assistant(call('a')), user(...answers)]);
const given = (extra: object) => request([hi], extra);
const haiku = { model: 'claude-haiku-4-5' };
const budget = (budget_tokens: number) => ({ ...haiku, thinking: { type: 'enabled', budget_tokens } });

test.each([
  ['messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: a.', after(text('no'))],
  ['immediately after: a.', after(text('first'), result('a'))],
  ['messages.2.content.1: unexpected `tool_use_id` found in `tool_result` blocks: b.', after(result('a'), result('b'))],
  ['multiple `tool_result` blocks with id: a', after(result('a'), result('a'))],
  ['ids must be unique', request([...after(result('a')).messages, assistant(call('a')), user(result('a'))])],
  ["tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'", request([hi, assistant(call('a.b')), hi])],
  ['tool_use.input: Input should be an object', request([hi, assistant(call('a', [])), user(result('a'))])],
  ['content cannot be empty if `is_error` is true', after(result('a', { is_error: true, content: [] }))],
  ['must be non-empty', request([user(text(''))])],
  ['must be non-empty', after(result('a', { content: [text('')] }))],
  ['must contain non-whitespace text', given({ system: ' \n' })],
  ['user messages must have non-empty content', request([user()])],
  ['all messages must have non-empty content', request([hi, assistant(), hi])],
  ['at least one message is required', request([])],
  ['first message must use the "user" role', request([ok, hi])],
  ['does not support assistant message prefill', request([hi, ok])],
  ['cannot be `thinking`', request([hi, assistant({ type: 'thinking', thinking: '', signature: 's' }), hi])],
  ['cannot be in `user` messages', request([user(call('a'))])],
  ["role 'system' must follow", request([system, hi])],
  ["role 'system' must precede", request([hi, system, hi])],
  ["role 'system' is not supported", request([hi, system], { model: 'claude-sonnet-5' })],
  ['"thinking.type.disabled" is not supported', given({ thinking: { type: 'disabled' } })],
  ['adaptive thinking is not supported', given({ ...haiku, thinking: { type: 'adaptive' } })],
  [
    'at effort "max"',
    given({ model: 'claude-opus-5', thinking: { type: 'disabled' }, output_config: { effort: 'max' } }),
  ],
  ['greater than or equal to 1024', given(budget(1023))],
  ['must be greater than `thinking.budget_tokens`', given(budget(4000))],
  ['block_binding: Extra inputs are not permitted', given({ thinking: { type: 'adaptive', block_binding: {} } })],
  ['tool_choice: type "tool" and "any" are not supported', given({ tool_choice: { type: 'any' } })],
  ['temperature: Extra inputs are not permitted', given({ temperature: 1 })],
  ['messages.0.content.0.text.turn: Extra inputs', request([user({ ...text('x'), turn: 1 })])],
  [
    'cache_control: Extra inputs',
    request([hi, assistant({ type: 'redacted_thinking', data: 'd', cache_control: {} })]),
  ],
  ['max_tokens: Field required', given({ max_tokens: undefined })],
  ['Found 5.', request([user(marked, marked, marked, marked, marked)])],
  ['Found 5.', request([user(marked, marked, marked, marked)], { cache_control: { type: 'ephemeral' } })],
  ['ttl differs', request([user(text('x', '1h'))], { cache_control: { type: 'ephemeral' } })],
  ["a ttl='1h' cache_control block must not come after", request([user(text('x', '1h'))], { system: [marked] })],
  ['cache_control cannot be set for empty text blocks', request([user(text('', '5m'))])],
  ['within `tool_result.content`', after(result('a', { content: [marked] }))],
  ['tools.0.name: String should match pattern', given({ tools: [tool('a b')] })],
  ['Tool names must be unique.', given({ tools: [tool('a'), tool('a')] })],
  ["input_schema.type: Input should be 'object'", given({ tools: [tool('a', { type: 'string' })] })],
  ['oneOf, allOf, or anyOf at the top level', given({ tools: [tool('a', { anyOf: [] })] })],
  ['x.nullable: not a JSON Schema keyword', given({ tools: [tool('a', { properties: { x: { nullable: true } } })] })],
  ['prompt is too long: 1003 tokens > 1000 maximum', request([user(text('x'.repeat(2500)))])],
  ['max_tokens: 128001 > 128000', given({ max_tokens: 128_001 })],
  ['0 cannot be used with stream', given({ max_tokens: 0, stream: true })],
  ['no low surrogate', request([user(text('🙂'.slice(0, 1)))])],
])('refuses with: %s', (message, body) => {
  expect(api.judge(body)).toEqual({ status: 400, error: expect.stringContaining(message) });
});

test.each([
  [
    'neighbours of one role',
    request([hi, hi, assistant(call('a')), assistant(call('b')), user(result('a')), user(result('b'))]),
  ],
  [
    'results in any order, then text',
    request([hi, assistant(call('a'), call('b')), user(result('b'), result('a'), text('x'))]),
  ],
  ['an empty result', after(result('a', { content: [] }))],
  ['a system message after the user', request([hi, system, ok, hi, system])],
  ['a whole surrogate pair, and the spelling of half of one', request([user(text('🙂 \\ud83d'))])],
  ['a property named like a keyword', given({ tools: [tool('a', { properties: { nullable: { type: 'string' } } })] })],
  ['a thinking budget on an older model', given(budget(1024))],
])('accepts %s', (_name, body) => {
  expect(api.judge(body)).toMatchObject({ status: 200 });
});
