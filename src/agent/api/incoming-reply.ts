// A reply while it arrives, and what can be stored and billed of it.

import type Anthropic from '@anthropic-ai/sdk';
import { estimatorFor } from '../../models/estimate';
import { type ReplyBlock, textBlock } from '../../conversation/blocks';
import type { Usage } from '../../conversation/parts';
import { CallInput } from './call-input';

export interface ReplyListener {
  onText?: (text: string) => void;
  onThinking?: (text: string) => void;
  /** A call as it is written, for a user to watch: the tool, then each of its strings on a line of its own. */
  onToolInput?: (text: string) => void;
}

export interface ModelReply {
  content: ReplyBlock[];
  stopReason: Anthropic.StopReason | null;
  /** The tool of a call whose input is not a whole JSON object. Such a call holds only a part, and must not run. */
  malformedCall?: string;
  endsInThinking: boolean;
  refusalCategory?: string;
  thinkingTokens?: number;
}

export class IncomingReply {
  /** Undefined until the API has begun to answer, and so to bill. */
  message: Anthropic.Message | undefined;
  private readonly calls = new Map<number, { block: Anthropic.ToolUseBlock; input: CallInput }>();

  constructor(private readonly listener: ReplyListener) {}

  take(event: Anthropic.MessageStreamEvent, snapshot: Anthropic.Message): void {
    this.message = snapshot;
    if (event.type === 'content_block_start' && event.content_block.type === 'tool_use') {
      this.calls.set(event.index, { block: event.content_block, input: new CallInput() });
      this.listener.onToolInput?.(`${event.content_block.name} `);
    }
    if (event.type !== 'content_block_delta') return;
    const { delta, index } = event;
    const call = this.calls.get(index);
    if (delta.type === 'text_delta') this.listener.onText?.(delta.text);
    else if (delta.type === 'thinking_delta') this.listener.onThinking?.(delta.thinking);
    else if (delta.type === 'input_json_delta' && call) {
      // Kept from the SDK, which completes some broken JSON by guessing and fails the whole stream on the rest.
      snapshot.content[index] = call.block;
      const readable = call.input.add(delta.partial_json);
      if (readable) this.listener.onToolInput?.(readable);
    }
  }

  /** Keeps what the API will take back: no blank text, no unsigned thinking, and no thinking at the end. */
  finish(message: Anthropic.Message): ModelReply {
    let malformedCall: string | undefined;
    const kept = message.content.flatMap((block, index): ReplyBlock[] => {
      switch (block.type) {
        case 'text':
          return block.text.trim() ? [textBlock(block.text)] : [];
        case 'thinking':
          return block.signature ? [{ type: 'thinking', thinking: block.thinking, signature: block.signature }] : [];
        case 'redacted_thinking':
          return [{ type: 'redacted_thinking', data: block.data }];
        case 'tool_use': {
          const streamed = this.calls.get(index)?.input;
          const input = streamed?.json ? streamed.parse() : { ...(block.input as object) };
          if (!input) malformedCall ??= block.name;
          return [{ type: 'tool_use', id: block.id, name: block.name, input: input ?? streamed!.remains() }];
        }
        default:
          return [];
      }
    });
    return {
      content: kept.slice(0, kept.findLastIndex(({ type }) => type === 'text' || type === 'tool_use') + 1),
      stopReason: message.stop_reason,
      malformedCall,
      endsInThinking: message.content.at(-1)?.type.endsWith('thinking') ?? false,
      refusalCategory: message.stop_details?.category ?? undefined,
      thinkingTokens: message.usage.output_tokens_details?.thinking_tokens,
    };
  }

  usage({ usage, content, stop_reason }: Anthropic.Message, model: string): Usage {
    const inputs = [...this.calls.values()].map(({ input }) => textBlock(input.json));
    // The count of output comes last, so for a stream that broke off there is only what was received.
    const received = stop_reason ? 0 : estimatorFor(model).blocks([...(content as ReplyBlock[]), ...inputs]);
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
}
