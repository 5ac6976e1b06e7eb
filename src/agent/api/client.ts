// One request to the Messages API. Retries are ours (see retries.ts), so that they can be shown and stopped.

import type Anthropic from '@anthropic-ai/sdk';
import type { Catalog } from '../../models/catalog';
import { type ModelInfo, MODEST_OUTPUT } from '../../models/known-models';
import { textBlock } from '../../conversation/blocks';
import { type Context, ORIGIN, totalsOf } from '../../conversation/context';
import type { Conversation } from '../../conversation/conversation';
import type { RequestEvent } from '../../conversation/events';
import { messageOf } from '../../conversation/format';
import { appendMessage, messagesOf } from '../../conversation/messages';
import type { Marker } from '../../conversation/parts';
import type { Credentials } from './address';
import type { ApiFailure } from './api-failure';
import { failureOf } from './failures';
import { IncomingReply, type ModelReply, type ReplyListener } from './incoming-reply';
import { sdkFor } from './sdk';

export type { ModelReply };

/** How far the size of a prompt may be above its estimate. */
const ESTIMATE_MARGIN = 1.1;
const NAMES_OUTPUT_LIMIT = /max[_ ]?(output|completion)?[_ ]?tokens|maximum tokens you requested/i;

export interface ClientOptions extends Credentials {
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

export interface RequestListener extends ReplyListener {
  signal?: AbortSignal;
  /** Also called for a stream that broke off: its input was billed all the same. */
  onBilled: (request: RequestEvent) => void;
}

type Params = Anthropic.MessageCreateParamsNonStreaming;

export class ModelClient {
  private readonly sdk: Anthropic;
  /** What this address has refused, though Anthropic's own API takes it. */
  private readonly refuses = { fullOutput: false, eagerInput: false };

  constructor(private readonly options: ClientOptions) {
    this.sdk = sdkFor(options);
  }

  /** Throws an `ApiFailure`. */
  async send(conversation: Conversation, request: ModelRequest, listener: RequestListener): Promise<ModelReply> {
    const { purpose, markers } = request;
    const { model, effort } = conversation;
    const sent = { at: this.options.now(), purpose, model, effort, key: totalsOf(request.context).key, markers };
    const params = this.paramsFor(conversation, request);
    const { signal } = listener;
    const reply = new IncomingReply(listener);
    try {
      if (purpose === 'keepWarm')
        return reply.finish((reply.message = await this.sdk.messages.create(params, { signal })));
      const stream = this.sdk.messages.stream(params, { signal });
      stream.on('streamEvent', (event, snapshot) => reply.take(event, snapshot));
      return reply.finish(await stream.finalMessage());
    } catch (error) {
      const failure = failureOf(error, this.options, this.options.now());
      // A rate limit can name the output too, but it passes.
      if (reply.message || failure.kind === 'passing' || !this.concede(messageOf(error), params)) throw failure;
      return await this.send(conversation, request, listener);
    } finally {
      if (reply.message) listener.onBilled({ type: 'request', ...sent, usage: reply.usage(reply.message, model) });
    }
  }

  /**
   * Updates the catalog's limits and capabilities. It is free, so it also serves to check a key. Resolves to its
   * failure, if any: gateways often lack this endpoint, and the built-in limits then stand.
   */
  async learnModels(): Promise<ApiFailure | undefined> {
    try {
      this.options.catalog.learn((await this.sdk.models.list({ limit: 100 }, { timeout: 5_000 })).data);
      return undefined;
    } catch (error) {
      return failureOf(error, this.options, this.options.now());
    }
  }

  /** Gives up what a refusal blames, if the request can do without it. */
  private concede(said: string, { max_tokens, tools = [] }: Params): boolean {
    if (max_tokens > MODEST_OUTPUT && (NAMES_OUTPUT_LIMIT.test(said) || said.split(/\D+/).includes(`${max_tokens}`)))
      return (this.refuses.fullOutput = true);
    if (said.includes('eager_input_streaming') && tools.some((tool) => 'eager_input_streaming' in tool))
      return (this.refuses.eagerInput = true);
    return false;
  }

  private paramsFor(conversation: Conversation, request: ModelRequest): Params {
    const { model, effort, start } = conversation;
    const { tools, system } = start.body;
    const info = this.options.catalog.info(model);
    const messages = messagesOf(request.context, request.markers);
    if (request.instruction) appendMessage(messages, { role: 'user', content: [textBlock(request.instruction)] });
    const ttl = request.markers.find(({ key }) => key === ORIGIN.key)?.lifetime;
    return {
      model,
      max_tokens: request.purpose === 'keepWarm' ? 0 : this.outputLimit(info, conversation.contextTokens),
      tools: this.refuses.eagerInput ? tools.map(({ eager_input_streaming: _refused, ...tool }) => tool) : tools,
      system: [{ ...textBlock(system), ...(ttl && { cache_control: { type: 'ephemeral', ttl } }) }],
      messages: messages as Anthropic.MessageParam[],
      ...(info.adaptiveThinking && { thinking: { type: 'adaptive', display: 'summarized' } }),
      ...(effort && info.efforts.includes(effort) && { output_config: { effort } }),
    };
  }

  /** The model's own limit, as only what is used is billed. Some gateways want it to fit the window beside the prompt. */
  private outputLimit({ maxOutput, window }: ModelInfo, promptTokens: number): number {
    const room = this.refuses.fullOutput ? 0 : Math.floor(window - promptTokens * ESTIMATE_MARGIN);
    return Math.min(maxOutput, Math.max(room, MODEST_OUTPUT));
  }
}
