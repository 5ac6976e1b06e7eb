// One request to the Messages API. Retries are ours (see retries.ts), so that they can be shown and stopped.

import Anthropic from '@anthropic-ai/sdk';
import type { Catalog } from '../cache/catalog';
import { estimatorFor } from '../cache/estimate';
import { type ReplyBlock, textBlock } from '../conversation/blocks';
import { type Context, ORIGIN, totalsOf } from '../conversation/context';
import type { Conversation } from '../conversation/conversation';
import type { Marker, RequestEvent, Usage } from '../conversation/events';
import { appendMessage, messagesOf } from '../conversation/messages';
import { failureOf } from './failures';

export const DEFAULT_BASE_URL = 'https://api.anthropic.com';
/** Room for long thinking and then a long file. Only what is used is billed. */
const MAX_OUTPUT_TOKENS = 64_000;

export interface ClientOptions {
  apiKey: string;
  baseUrl: string;
  catalog: Catalog;
  now: () => number;
  /** Milliseconds without data after which a stream counts as stalled. */
  idleTimeout?: number;
}

export interface ModelRequest {
  purpose: RequestEvent['purpose'];
  context: Context;
  markers: Marker[];
  /** Follows the context, past the last marker, so that it leaves the cache as it was. */
  instruction?: string;
}

export interface RequestListener {
  signal?: AbortSignal;
  onText?: (text: string) => void;
  onThinking?: (text: string) => void;
  /** Also called for a stream that broke off: its input was billed all the same. */
  onBilled: (request: RequestEvent) => void;
}

export interface ModelReply {
  content: ReplyBlock[];
  stopReason: Anthropic.StopReason | null;
  refusalCategory?: string;
  thinkingTokens?: number;
}

export class ModelClient {
  private readonly sdk: Anthropic;

  constructor(private readonly options: ClientOptions) {
    if (!/^https?:\/\//i.test(options.baseUrl) || !URL.canParse(options.baseUrl)) {
      throw new Error(`The base URL "${options.baseUrl}" is not an http or https address. Correct it, then retry.`);
    }
    // Everything is explicit, or the SDK would look in the environment and in profiles on disk.
    this.sdk = new Anthropic({
      apiKey: options.apiKey,
      authToken: null,
      baseURL: options.baseUrl,
      maxRetries: 0,
      streamIdleTimeout: options.idleTimeout,
      fetchOptions: { redirect: 'error' },
      openTelemetry: false,
      logLevel: 'off',
    });
  }

  /** Throws an `ApiFailure`. */
  async send(conversation: Conversation, request: ModelRequest, listener: RequestListener): Promise<ModelReply> {
    const { purpose, markers } = request;
    const { model, effort } = conversation;
    const sent = { at: this.options.now(), purpose, model, effort, key: totalsOf(request.context).key, markers };
    const params = this.paramsFor(conversation, request);
    const { signal } = listener;
    let message: Anthropic.Message | undefined;
    try {
      if (purpose === 'keepWarm') {
        message = await this.sdk.messages.create({ ...params, max_tokens: 0 }, { signal });
      } else {
        const stream = this.sdk.messages.stream(params, { signal });
        stream.on('streamEvent', (_event, snapshot) => (message = snapshot));
        stream.on('text', (text) => listener.onText?.(text));
        stream.on('thinking', (text) => listener.onThinking?.(text));
        message = await stream.finalMessage();
      }
      return replyOf(message);
    } catch (error) {
      throw failureOf(error, this.options);
    } finally {
      if (message) listener.onBilled({ type: 'request', ...sent, usage: usageOf(message, model) });
    }
  }

  /** Updates the catalog's limits and capabilities. Gateways often lack this endpoint, and the built-in ones then stand. */
  async learnModels(): Promise<void> {
    const page = await this.sdk.models.list({ limit: 100 }, { timeout: 5_000 }).catch(() => undefined);
    if (page) this.options.catalog.learn(page.data);
  }

  private paramsFor(conversation: Conversation, request: ModelRequest): Anthropic.MessageCreateParamsNonStreaming {
    const { model, effort, start } = conversation;
    const info = this.options.catalog.info(model);
    const messages = messagesOf(request.context, request.markers);
    if (request.instruction) appendMessage(messages, { role: 'user', content: [textBlock(request.instruction)] });
    const ttl = request.markers.find(({ key }) => key === ORIGIN.key)?.lifetime;
    return {
      model,
      max_tokens: Math.min(MAX_OUTPUT_TOKENS, info.maxOutput),
      tools: start.body.tools,
      system: [{ ...textBlock(start.body.system), ...(ttl && { cache_control: { type: 'ephemeral', ttl } }) }],
      messages: messages as Anthropic.MessageParam[],
      ...(info.adaptiveThinking && { thinking: { type: 'adaptive', display: 'summarized' } }),
      ...(effort && info.efforts.includes(effort) && { output_config: { effort } }),
    };
  }
}

function replyOf(message: Anthropic.Message): ModelReply {
  return {
    content: sendableBlocks(message.content),
    stopReason: message.stop_reason,
    refusalCategory: message.stop_details?.category ?? undefined,
    thinkingTokens: message.usage.output_tokens_details?.thinking_tokens,
  };
}

/** Keeps what the API will take back: no blank text, no unsigned thinking, and no thinking at the end. */
function sendableBlocks(blocks: Anthropic.ContentBlock[]): ReplyBlock[] {
  const kept = blocks.flatMap((block): ReplyBlock[] => {
    switch (block.type) {
      case 'text':
        return block.text.trim() ? [textBlock(block.text)] : [];
      case 'thinking':
        return block.signature ? [{ type: 'thinking', thinking: block.thinking, signature: block.signature }] : [];
      case 'redacted_thinking':
        return [{ type: 'redacted_thinking', data: block.data }];
      case 'tool_use':
        return [{ type: 'tool_use', id: block.id, name: block.name, input: { ...(block.input as object) } }];
      default:
        return [];
    }
  });
  return kept.slice(0, kept.findLastIndex(({ type }) => type === 'text' || type === 'tool_use') + 1);
}

function usageOf({ usage, content, stop_reason }: Anthropic.Message, model: string): Usage {
  // The count of output comes last, so for a stream that broke off there is only what was received.
  const received = stop_reason ? 0 : estimatorFor(model).blocks(content as ReplyBlock[]);
  const cacheWrite1h = usage.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  return {
    input: usage.input_tokens,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite5m: (usage.cache_creation_input_tokens ?? 0) - cacheWrite1h,
    cacheWrite1h,
    output: Math.max(usage.output_tokens, received),
    thinking: usage.output_tokens_details?.thinking_tokens,
  };
}
