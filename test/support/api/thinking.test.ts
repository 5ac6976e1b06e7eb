import { expect, test } from 'vitest';
import { assistant, call, request, result, text, tool, user } from './requests';
import { StandIn } from './stand-in';
import { BINDING_BETA, isThinking, type Json } from './wire';

const STALE = 'The block is bound to a different conversation';
const api = new StandIn();
const settings = { system: 'Be brief.', tools: [tool('read')] };
const errorOf = (messages: Json[], extra = {}) => api.judge(request(messages, { ...settings, ...extra })).error;
const withoutThinking = (messages: Json[], ...indexes: number[]) =>
  messages.map((message, index) =>
    indexes.includes(index) ? assistant(...message.content.filter((block: Json) => !isThinking(block))) : message,
  );

function grow(messages: Json[], id: string, thoughts = ['Hm.']): Json[] {
  const content = [...thoughts.map((thinking) => ({ type: 'thinking', thinking })), call(id, { a: 1, b: 2 })];
  const reply = api.answer(request(messages, settings), { content, thinkingTokens: 100 });
  return [...messages, assistant(...reply.content), user(result(id))];
}

/** Replies stand at 1, 3 and 5. */
const history = ['a', 'b', 'c'].reduce((messages, id) => grow(messages, id), [user(text('hi'))]);
const edited = history.with(2, user(result('a', { content: 'changed' })));

test('an edit invalidates the thinking after it, and only that', () => {
  expect(errorOf(edited)).toMatch(/^messages\.3\.content\.0: .*bound to a different conversation.*requires the/);
  expect(errorOf(withoutThinking(edited, 3))).toContain('messages.5.content.0');
  expect(errorOf(grow(withoutThinking(edited, 3, 5), 'd'))).toBeUndefined();
});

test('the system prompt and the tools are bound too', () => {
  expect(errorOf(history, { system: 'Be long.' })).toContain(STALE);
  expect(errorOf(history, { tools: [tool('grep')] })).toContain(STALE);
});

test('markers, key order, spelling and other parameters are not', () => {
  const respelled = history
    .with(0, { role: 'user', content: 'hi' })
    .with(1, assistant(history[1]!.content[0], call('a', { b: 2, a: 1 })))
    .with(2, user(result('a', { content: [text('ok')], cache_control: { type: 'ephemeral' } })));
  const tools = [tool('read'), { ...tool('later'), defer_loading: true }];
  expect(errorOf(respelled, { tools, output_config: { effort: 'low' } })).toBeUndefined();
});

test('the oldest, the newest or all may be left out, but no gap', () => {
  for (const indexes of [[1], [5], [1, 5], [1, 3, 5]])
    expect(errorOf(withoutThinking(history, ...indexes))).toBeUndefined();
  expect(errorOf(withoutThinking(history, 3))).toContain(STALE);
});

test('restoring a block invalidates what was generated without it', () => {
  const newer = grow(withoutThinking(history, 5), 'd').slice(-2);
  expect(errorOf([...history, ...newer])).toContain('messages.7.content.0');
  expect(errorOf(withoutThinking([...history, ...newer], 7))).toBeUndefined();
});

test('another stand-in accepts the signatures, and none accepts a damaged one', () => {
  expect(new StandIn().judge(request(history, settings)).status).toBe(200);
  const [thought, use] = history[1]!.content;
  expect(errorOf(history.with(1, assistant({ ...thought, signature: thought.signature.slice(0, -4) }, use)))).toBe(
    'messages.1.content.0: Invalid `signature` in `thinking` block',
  );
});

test('adjacent blocks stay or go together, unaltered', () => {
  const pair = grow([user(text('hi'))], 'a', ['One.', 'Two.']);
  const [one, two, use] = pair[1]!.content;
  expect(errorOf(pair)).toBeUndefined();
  for (const thoughts of [[one], [two], [two, one], [one, { ...two, thinking: 'Three.' }]]) {
    expect(errorOf(pair.with(1, assistant(...thoughts, use)))).toContain('cannot be modified');
  }
});

test('drop_block discards stale blocks unbilled, and names them', () => {
  const thinking = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };
  const reply = api.answer(request(edited, { ...settings, thinking }), undefined, [BINDING_BETA]);
  expect(reply.input_transformations.map(({ path }: Json) => path)).toEqual([
    'messages.3.content.0',
    'messages.5.content.0',
  ]);
  expect(reply.usage.input_tokens).toBe(
    api.judge(request(withoutThinking(edited, 3, 5), settings)).usage!.input_tokens,
  );
});

test('old thinking is billed at its hidden size, unless the model cannot read it', () => {
  const size = (messages: Json[], extra = {}) =>
    api.judge(request(messages, { ...settings, ...extra })).usage!.input_tokens;
  const bare = size(withoutThinking(history, 1, 3, 5));
  expect(size(history)).toBe(bare + 300);
  expect(size(history, { model: 'claude-sonnet-5-6' })).toBe(bare);
});

test('an older model does not check the prefix', () => {
  expect(errorOf(edited, { model: 'claude-opus-5' })).toBeUndefined();
});
