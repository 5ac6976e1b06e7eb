// Puts a message on the wire, whole or as server-sent events, and breaks off where the script says.
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from './failure';
import type { Reply } from './reply';
import type { Json } from './wire';

const BREAKING_FAULTS = ['streamError', 'drop', 'stall', 'cleanClose'];
const MIN_CHUNK = 12;
const MAX_CHUNKS = 200;

export function sendJson(response: ServerResponse, status: number, body: Json, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export async function deliver(response: ServerResponse, message: Json, reply: Reply, streamed: boolean): Promise<void> {
  const breaks = BREAKING_FAULTS.includes(reply.fault ?? '');
  if (!streamed && !breaks) return sendJson(response, 200, message);
  const overloaded = new Failure(529, reply.message ?? 'Overloaded');
  if (!streamed && reply.fault === 'streamError') throw overloaded;

  response.writeHead(200, { 'content-type': streamed ? 'text/event-stream' : 'application/json' });
  const frames = streamed ? eventsOf(message, reply).map(frame) : [JSON.stringify(message).slice(0, -1)];
  const sent = breaks && streamed ? frames.slice(0, reply.afterEvents ?? -3) : frames;
  for (const text of reply.chunkDelayMs ? sent : [sent.join('')]) {
    if (response.destroyed) return;
    response.write(text);
    if (reply.chunkDelayMs) await sleep(reply.chunkDelayMs);
  }
  if (reply.fault === 'stall') return;
  // Ending the socket, not the response, sends what was written but never the last HTTP chunk.
  if (reply.fault === 'drop') response.socket?.end();
  else response.end(reply.fault === 'streamError' ? frame(overloaded.body) : undefined);
}

function frame(event: Json): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}

function eventsOf(message: Json, reply: Reply): Json[] {
  const { content, stop_reason, stop_details, stop_sequence, usage } = message;
  const { cache_creation: _onlyAtStart, ...finalUsage } = usage;
  const startUsage = { ...usage, output_tokens: 1, output_tokens_details: null };
  const calls = content.filter((block: Json) => block.type === 'tool_use');
  return [
    {
      type: 'message_start',
      message: { ...message, content: [], stop_reason: null, stop_details: null, usage: startUsage },
    },
    { type: 'ping' },
    ...content.flatMap((block: Json, index: number) => {
      const cut = reply.fault === 'cutCall' && index === content.length - 1;
      const [content_block, deltas] = splitBlock(block, cut, reply.calls?.[calls.indexOf(block)]?.json);
      return [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    }),
    { type: 'message_delta', delta: { stop_reason, stop_details, stop_sequence }, usage: finalUsage },
    { type: 'message_stop' },
  ];
}

function splitBlock(block: Json, cut: boolean, unchecked?: string): [start: Json, deltas: Json[]] {
  switch (block.type) {
    case 'text':
      return [{ ...block, text: '' }, chunks(block.text).map((text) => ({ type: 'text_delta', text }))];
    case 'thinking': {
      const deltas = chunks(block.thinking).map((thinking) => ({ type: 'thinking_delta', thinking }));
      return [
        { ...block, thinking: '', signature: '' },
        [...deltas, { type: 'signature_delta', signature: block.signature }],
      ];
    }
    case 'tool_use': {
      const json = unchecked ?? JSON.stringify(block.input).slice(0, cut ? -1 : undefined);
      return [
        { ...block, input: {} },
        chunks(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ];
    }
    default:
      return [block, []];
  }
}

function chunks(text: string): string[] {
  const size = Math.max(MIN_CHUNK, Math.ceil(text.length / MAX_CHUNKS));
  return text.match(new RegExp(`.{1,${size}}`, 'gsu')) ?? [];
}
