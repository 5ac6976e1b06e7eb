// Has Claude write a summary. The request repeats the agent's own, so that it reads the cache.

import { COMPACT_SCOPE, textOf } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { ModelClient, ModelRequest, RequestListener } from './api/client';
import type { ModelReply } from './api/incoming-reply';
import { type Retry, withRetries } from './api/retries';

const NO_TOOLS = 'No tool can run now. Answer with the summary as plain text.';

export interface SummaryListener extends RequestListener {
  /** The text streamed so far was not the summary. */
  onRestart?: () => void;
  /** Waits before a request is repeated, and rejects on Stop. Without it, none is. */
  pause?: (retry: Retry) => Promise<void>;
}

/** Nothing that the model calls is run. Throws an error for the user if no whole summary comes back. */
export async function summarize(
  client: ModelClient,
  conversation: Conversation,
  request: Required<Omit<ModelRequest, 'purpose'>>,
  listener: SummaryListener,
): Promise<string> {
  const { pause } = listener;
  for (const instruction of [request.instruction, `${request.instruction}\n\n${NO_TOOLS}`]) {
    const send = (): Promise<ModelReply> =>
      client.send(conversation, { ...request, purpose: 'summary', instruction }, listener);
    const reply = pause
      ? withRetries(send, (retry) => {
          listener.onRestart?.();
          return pause(retry);
        })
      : send();
    const summary = summaryIn(await reply);
    if (summary !== undefined) return summary;
    listener.onRestart?.();
  }
  throw new Error('Claude called tools instead of writing the summary.');
}

/** Undefined when the model set out to use a tool. */
function summaryIn({ content, stopReason, malformedCall }: ModelReply): string | undefined {
  if (stopReason === 'refusal') throw new Error('Claude declined to write the summary.');
  if (stopReason !== 'end_turn' && stopReason !== 'tool_use')
    throw new Error('The summary was cut off before its end.');
  if (malformedCall) return undefined;
  const calls = content.filter((block) => block.type === 'tool_use');
  const summary = calls.length > 0 ? calls.find(({ name }) => name === COMPACT_SCOPE)?.input.summary : textOf(content);
  if (typeof summary !== 'string') return undefined;
  if (!summary.trim()) throw new Error('The summary came back empty.');
  return summary.trim();
}
