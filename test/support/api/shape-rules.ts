// What each value of a request must look like, whatever stands around it.
import { reject } from './failure';
import { EFFORTS } from './models';
import { BINDING_BETA, isObject, type Json } from './wire';

type Rule = (value: any, path: string) => void;

const anything: Rule = () => {};
const is =
  (what: string, test: (value: any) => boolean): Rule =>
  (value, path) => {
    if (!test(value)) reject(path, `Input should be ${what}`);
  };
const string = is('a valid string', (value) => typeof value === 'string');
const boolean = is('a valid boolean', (value) => typeof value === 'boolean');
const count = is('an integer greater than or equal to 0', (value) => Number.isInteger(value) && value >= 0);
const anyObject = is('an object', isObject);
const anyList = is('a valid list', Array.isArray);
const oneOf = (...values: string[]) => is(`'${values.join("' or '")}'`, (value) => values.includes(value));
const nullable =
  (rule: Rule): Rule =>
  (value, path) =>
    value === null ? undefined : rule(value, path);
const matching =
  (pattern: RegExp): Rule =>
  (value, path) => {
    string(value, path);
    if (!pattern.test(value)) reject(path, `String should match pattern '${pattern.source}'`);
  };
const list =
  (rule: Rule): Rule =>
  (value, path) => {
    anyList(value, path);
    value.forEach((item: unknown, index: number) => rule(item, `${path}.${index}`));
  };
const stringOr =
  (rule: Rule): Rule =>
  (value, path) =>
    typeof value === 'string' ? undefined : rule(value, path);

function object(required: Record<string, Rule>, optional: Record<string, Rule> = {}): Rule {
  const rules = new Map(Object.entries({ ...required, ...optional }));
  return (value, path) => {
    anyObject(value, path);
    const at = (key: string) => (path ? `${path}.${key}` : key);
    for (const key in required) if (!(key in value)) reject(at(key), 'Field required');
    for (const key in value) (rules.get(key) ?? reject(at(key), 'Extra inputs are not permitted'))(value[key], at(key));
  };
}

function tagged(variants: Record<string, Rule>): Rule {
  const tag = oneOf(...Object.keys(variants));
  return (value, path) => {
    anyObject(value, path);
    tag(value.type, `${path}.type`);
    variants[value.type]!(value, `${path}.${value.type}`);
  };
}

const type = anything;
const cache_control = nullable(object({ type: oneOf('ephemeral') }, { ttl: oneOf('5m', '1h') }));
const text = object({ type, text: string }, { cache_control, citations: nullable(anyList) });
const media_type = oneOf('image/jpeg', 'image/png', 'image/gif', 'image/webp');
const image = object({ type, source: object({ type: oneOf('base64'), media_type, data: string }) }, { cache_control });
const callId = matching(/^[a-zA-Z0-9_-]+$/);
const toolName = matching(/^[a-zA-Z0-9_-]{1,128}$/);

const block = tagged({
  text,
  image,
  thinking: object({ type, thinking: string, signature: string }),
  redacted_thinking: object({ type, data: string }),
  tool_use: object({ type, id: callId, name: toolName, input: anyObject }, { cache_control, caller: anyObject }),
  tool_result: object(
    { type, tool_use_id: callId },
    { cache_control, is_error: boolean, content: stringOr(list(tagged({ text, image }))) },
  ),
});

const tool = object(
  { name: toolName, input_schema: anyObject },
  {
    type: nullable(oneOf('custom')),
    description: string,
    cache_control,
    strict: boolean,
    defer_loading: boolean,
    eager_input_streaming: nullable(boolean),
    input_examples: list(anyObject),
  },
);

function thinking(betas: string[]): Rule {
  const displays = [
    'summarized',
    'omitted',
    ...(betas.includes('thinking-display-updates-2026-08-18') ? ['updates'] : []),
  ];
  const options: Record<string, Rule> = { display: nullable(oneOf(...displays)) };
  if (betas.includes(BINDING_BETA)) {
    options.block_binding = object({}, { prefix_mismatch_behavior: oneOf('error', 'drop_block') });
  }
  return tagged({
    adaptive: object({ type }, options),
    between_tools: object({ type }, options),
    enabled: object({ type, budget_tokens: count }, options),
    disabled: object({ type }),
  });
}

const parallel = { disable_parallel_tool_use: boolean };
const PROMPT = {
  model: string,
  messages: list(object({ role: oneOf('user', 'assistant', 'system'), content: stringOr(list(block)) })),
};
const PROMPT_OPTIONS = {
  cache_control,
  system: stringOr(list(tagged({ text }))),
  tools: list(tool),
  tool_choice: tagged({
    auto: object({ type }, parallel),
    any: object({ type }, parallel),
    tool: object({ type, name: string }, parallel),
    none: object({ type }),
  }),
  output_config: object({}, { effort: nullable(oneOf(...EFFORTS)), format: nullable(anyObject) }),
  speed: nullable(oneOf('standard', 'fast')),
};
const REPLY_OPTIONS = {
  stream: boolean,
  stop_sequences: list(string),
  metadata: object({}, { user_id: nullable(string) }),
  diagnostics: nullable(object({}, { previous_message_id: nullable(string) })),
  inference_geo: nullable(string),
  service_tier: oneOf('auto', 'standard_only'),
};

/** Fields that the stand-in does not simulate, such as server-side compaction, are refused as unknown. */
export function checkShape(body: unknown, betas: string[], countOnly: boolean): asserts body is Json {
  const options = { ...PROMPT_OPTIONS, thinking: thinking(betas) };
  if (countOnly) object(PROMPT, options)(body, '');
  else object({ ...PROMPT, max_tokens: count }, { ...options, ...REPLY_OPTIONS })(body, '');
}

/** `JSON.parse` takes half a surrogate pair; the API's parser does not. */
export function parseBody(json: string): unknown {
  const suspect = /\\ud[89a-f]/i.test(json);
  const refuseHalves = (key: string, value: unknown) => {
    if (!key.isWellFormed() || (typeof value === 'string' && !value.isWellFormed())) {
      throw new Error(`no low surrogate in string: field ${JSON.stringify(key)}`);
    }
    return value;
  };
  try {
    return JSON.parse(json, suspect ? refuseHalves : undefined);
  } catch (error) {
    reject('', `The request body is not valid JSON: ${(error as Error).message}`);
  }
}
