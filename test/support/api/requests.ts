// Small requests for the stand-in's own tests.
import type { Json } from './wire';

export const text = (words: string, ttl?: '5m' | '1h'): Json => ({
  type: 'text',
  text: words,
  ...(ttl && { cache_control: { type: 'ephemeral', ttl } }),
});
export const call = (id: string, input: unknown = {}): Json => ({ type: 'tool_use', id, name: 'read', input });
export const result = (id: string, extra: Json = {}): Json => ({
  type: 'tool_result',
  tool_use_id: id,
  content: 'ok',
  ...extra,
});
export const user = (...content: Json[]): Json => ({ role: 'user', content });
export const assistant = (...content: Json[]): Json => ({ role: 'assistant', content });
export const tool = (name: string, schema: Json = {}): Json => ({ name, input_schema: { type: 'object', ...schema } });
export const request = (messages: Json[], extra: Json = {}): Json => ({
  model: 'claude-opus-5-6',
  max_tokens: 4000,
  messages,
  ...extra,
});
