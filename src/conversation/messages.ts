// The blocks that a context puts on the wire.

import {
  type Block,
  COMPACT_SCOPE,
  isThinking,
  saidBlock,
  textBlock,
  type TextBlock,
  type ToolResultBlock,
} from './blocks';
import type { Context, Segment, TurnSegment } from './context';
import type { Squash } from './cuts';
import type { NoteEvent } from './events';
import type { Lifetime, Marker } from './parts';
import { resultOf } from './turn';

type MarkedBlock = Block & { cache_control?: { type: 'ephemeral'; ttl: Lifetime } };

export interface Message {
  role: 'user' | 'assistant';
  content: MarkedBlock[];
}

const MISSING_START = textBlock('[The earlier part of this conversation is not available.]');

/** Every call in the context must have its result. */
export function messagesOf(context: Context, markers: readonly Marker[] = []): Message[] {
  const messages: Message[] = [];
  for (const segment of context) {
    for (const part of partsOf(segment)) appendMessage(messages, part);
    const marker = markers.find(({ key }) => key === segment.key);
    const content = messages.at(-1)?.content;
    if (marker && content)
      content.push({ ...content.pop()!, cache_control: { type: 'ephemeral', ttl: marker.lifetime } });
  }
  if (messages[0]?.role === 'assistant') messages.unshift({ role: 'user', content: [MISSING_START] });
  return messages;
}

/** Joins neighbours of one role, as the API would. */
export function appendMessage(messages: Message[], { role, content }: Message): void {
  const last = messages.at(-1);
  if (last?.role === role) last.content.push(...content);
  else if (content.length > 0) messages.push({ role, content: [...content] });
}

export function conclusionMessages(
  { from, to, body }: Pick<Squash, 'from' | 'to' | 'body'>,
  notes: readonly NoteEvent[] = [],
): Message[] {
  const { inside, after } = aroundResult(body.ledger, notes);
  const given = (body.given ?? []).map((text) => textBlock(text));
  const input = { summary: body.summary, discard_from: from, discard_to: to };
  return [
    { role: 'user', content: body.prompts },
    { role: 'assistant', content: [{ type: 'tool_use', id: body.callId, name: COMPACT_SCOPE, input }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: body.callId, content: inside }, ...given, ...after] },
  ];
}

function partsOf(segment: Segment): Message[] {
  return segment.kind === 'turn'
    ? turnMessages(segment)
    : conclusionMessages(segment.conclusion.squash, segment.conclusion.notes);
}

function turnMessages({ turn, thinking, absorbed }: TurnSegment): Message[] {
  const { inside, after } = aroundResult(turn.event.label || undefined, turn.notes);
  const remarks = [...inside, ...after];
  if (turn.kind === 'prompt') return [{ role: 'user', content: [...turn.event.body.content, ...remarks] }];

  const content = turn.event.body.content.filter((block) =>
    isThinking(block) ? thinking : block.type !== 'tool_use' || block.id !== absorbed,
  );
  const results = turn.event.calls.flatMap(({ id }): ToolResultBlock[] => {
    const body = id === absorbed ? undefined : resultOf(turn, id)?.body;
    if (!body) return [];
    return [{ type: 'tool_result', tool_use_id: id, content: body.content, ...(body.isError && { is_error: true }) }];
  });
  const said = turn.results.flatMap(({ body }) => body.said?.map(saidBlock) ?? []);
  const last = results.at(-1);
  if (last) last.content = [...last.content, ...inside];
  return [
    { role: 'assistant', content },
    { role: 'user', content: last ? [...results, ...said, ...after] : remarks },
  ];
}

/** Text after every result would invite empty replies, so a label goes inside the last one. A rare note follows it. */
function aroundResult(first: string | undefined, notes: readonly NoteEvent[]): Record<'inside' | 'after', TextBlock[]> {
  const split = notes.findIndex(({ apart }) => apart);
  const blocks = notes.map((note) => textBlock(note.body.text));
  const after = split < 0 ? [] : blocks.splice(split);
  return { inside: first === undefined ? blocks : [textBlock(first), ...blocks], after };
}
