// Turns a scripted reply into the message that the API would send.
import { randomUUID } from 'node:crypto';
import { digest } from './content';
import { Failure } from './failure';
import { thinkingType } from './parameter-rules';
import { extendFingerprint, type Prompt } from './prompt';
import { sign } from './signature';
import { BINDING_BETA, isThinking, type Json, type Usage } from './wire';

const STATUS_FAULTS = {
  badRequest: [400, 'The request is invalid.'],
  badKey: [401, 'invalid API key'],
  billing: [402, 'Your credit balance is too low to access the API.'],
  permission: [403, 'Your API key does not have permission to use the specified resource.'],
  notFound: [404, 'The requested resource could not be found.'],
  tooLarge: [413, 'Request exceeds the maximum allowed number of bytes.'],
  rateLimit: [429, 'This request would exceed your rate limit.'],
  /** The cap of the account's tier, and a limit that its owner set. */
  spendCap: [429, 'You have reached your API usage limits.', 'enforced_spend_limit_reached'],
  spendLimit: [400, 'You have reached your specified workspace API usage limits.'],
  redirect: [307, 'Moved'],
  serverError: [500, 'Internal server error'],
  timeout: [504, 'Request timed out'],
  overloaded: [529, 'Overloaded'],
} as const;

type Fault =
  | keyof typeof STATUS_FAULTS
  /** Before any answer: the connection is reset, or nothing ever comes. */
  | ('reset' | 'hang')
  /** Inside the reply: an `error` event, a lost connection, silence, or an end without `message_stop`. */
  | ('streamError' | 'drop' | 'stall' | 'cleanClose')
  /** A complete 200: a refusal, no content, or a last call that `max_tokens` cut inside its last field. */
  | ('refusal' | 'empty' | 'cutCall');

export interface Reply {
  /** One block for each string. Left out when the request has thinking off; blank unless it asks for a display. */
  thinking?: string | string[];
  /** What each thinking block is billed as, now and as later input. By default the size of its text. */
  thinkingTokens?: number;
  text?: string;
  /** `json` is streamed in place of `input`. Only a tool with `eager_input_streaming` gets input that nobody checked. */
  calls?: { name: string; input: Json; id?: string; json?: string }[];
  /** The blocks in any order, in place of `thinking`, `text` and `calls`. Signatures and missing ids are filled in. */
  content?: Json[];
  /** By default `tool_use` when there are calls, else `end_turn`. */
  stop?: string;
  /** Real time between two events of the stream. */
  chunkDelayMs?: number;
  fault?: Fault;
  /** How many events precede a fault inside the reply. By default all before the last block's end. */
  afterEvents?: number;
  /** Replaces the text of an error. */
  message?: string;
  /** The `error_code` of an error, and more headers for it. */
  code?: string;
  headers?: Record<string, string>;
  /** The `retry-after` of an error. Without it, the SDK is told to retry after a millisecond, which keeps tests quick. */
  retryAfterSeconds?: number;
}

export function statusFailure({ fault, message, retryAfterSeconds, ...reply }: Reply): Failure | undefined {
  if (!fault || !(fault in STATUS_FAULTS)) return undefined;
  const [status, text, code] = STATUS_FAULTS[fault as keyof typeof STATUS_FAULTS];
  const headers: Record<string, string> = { ...reply.headers };
  if (retryAfterSeconds !== undefined) headers['retry-after'] = String(retryAfterSeconds);
  else headers['retry-after-ms'] = '1';
  return new Failure(status, message ?? text, headers, reply.code ?? code);
}

export const newId = (kind: string) => `${kind}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;

export function composeMessage(prompt: Prompt, reply: Reply, input: Usage): Json {
  const { body, model } = prompt;
  const thinks = thinkingType(body, model) !== 'disabled';
  const silent = body.max_tokens === 0 || reply.fault === 'empty';
  const blocks = silent ? [] : scriptedBlocks(reply).filter((block) => thinks || !isThinking(block));
  const sizes = blocks.map((block) => (isThinking(block) ? reply.thinkingTokens : undefined) ?? prompt.count(block));
  const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
  for (const { name, json } of reply.calls ?? []) {
    if (json !== undefined && !body.tools.find((tool: Json) => tool.name === name)?.eager_input_streaming)
      throw new Error(`The API checks the input of ${name}, which does not stream eagerly.`);
  }
  const refused = reply.fault === 'refusal';
  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model: model.id,
    content: completeBlocks(prompt, blocks, sizes),
    stop_reason: stopReason(body, reply, blocks),
    stop_details: refused ? { type: 'refusal', category: 'general_harms', explanation: reply.message ?? null } : null,
    stop_sequence: null,
    container: null,
    usage: {
      ...input,
      output_tokens: sum(sizes),
      output_tokens_details: { thinking_tokens: sum(sizes.filter((_, index) => isThinking(blocks[index]))) },
    },
    ...(prompt.betas.includes(BINDING_BETA) && { input_transformations: prompt.transformations }),
  };
}

function scriptedBlocks(reply: Reply): Json[] {
  const blocks: Json[] = reply.content ?? [
    ...[reply.thinking ?? []].flat().map((thinking) => ({ type: 'thinking', thinking })),
    ...(reply.text === undefined ? [] : [{ type: 'text', text: reply.text }]),
    ...(reply.calls ?? []).map(({ json: _streamed, ...call }) => ({ type: 'tool_use', ...call })),
  ];
  if (reply.fault === 'cutCall') {
    const call = blocks.at(-1);
    if (call?.type !== 'tool_use') throw new Error('The fault cutCall needs a reply that ends in a call.');
    return blocks.with(-1, { ...call, input: Object.fromEntries(Object.entries(call.input).slice(0, -1)) });
  }
  return reply.fault && blocks.length === 0 ? [{ type: 'text', text: 'This reply is cut sh' }] : blocks;
}

function stopReason(body: Json, reply: Reply, blocks: Json[]): string {
  if (body.max_tokens === 0 || reply.fault === 'cutCall') return 'max_tokens';
  if (reply.fault === 'refusal') return 'refusal';
  return reply.stop ?? (blocks.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn');
}

function completeBlocks(prompt: Prompt, blocks: Json[], sizes: number[]): Json[] {
  const { body, model } = prompt;
  const shown = (body.thinking?.display ?? (model.thinksByDefault ? 'omitted' : 'summarized')) !== 'omitted';
  const ids = blocks.map((block) => (isThinking(block) ? newId('thinking') : undefined));
  let { fingerprint: prefix, lastThinking: previous } = prompt;
  return blocks.map((block, index) => {
    const id = ids[index];
    if (!id) {
      const extra =
        block.type === 'tool_use'
          ? { id: block.id ?? newId('toolu'), caller: { type: 'direct' } }
          : { citations: null };
      const complete = { ...block, ...extra };
      prefix = extendFingerprint(prefix, 'assistant', complete);
      return complete;
    }
    const thinking = shown && block.type === 'thinking' ? block.thinking : '';
    const neighbours = { previous, left: ids[index - 1], right: ids[index + 1] };
    const signature = sign({
      id,
      prefix,
      ...neighbours,
      text: digest(thinking),
      line: model.line,
      tokens: sizes[index]!,
    });
    previous = id;
    return block.type === 'thinking'
      ? { type: 'thinking', thinking, signature }
      : { type: block.type, data: signature };
  });
}
