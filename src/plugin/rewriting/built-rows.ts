// The rows for what the client does not have: a conclusion, or a turn that comes back.

import { COMPACT_SCOPE, proseOf, textOf, type UserBlock } from '../../conversation/blocks';
import type { Squash } from '../../conversation/cuts';
import { resultOf, type Turn } from '../../conversation/turn';
import { PLUGIN_NAME } from '../../plugin-protocol';
import type { Row } from '../client/mod-api';

const BEFORE_CONCLUSION = '[Squashline: a conclusion of squashed turns follows.]';

export function userRow(text: string): Row {
  return { role: 'user', text, toolUses: [] };
}

function promptsText({ body }: Squash): string {
  return body.prompts.map(({ text }) => text).join('\n\n');
}

/**
 * The client joins neighbours of one role, which would change the last message before the cut. So the user's
 * prompts follow the result, unless a reply or nothing at all comes before.
 */
export function conclusionRows(squash: Squash, before: Row | undefined): Row[] {
  const { from, to, body } = squash;
  const prompts = body.prompts.length > 0 ? [userRow(promptsText(squash))] : [];
  const input = { summary: body.summary, discard_from: from, discard_to: to };
  const pair: Row[] = [
    { role: 'assistant', text: '', toolUses: [{ tool_use_id: body.callId, tool: clientName(COMPACT_SCOPE), input }] },
    { ...userRow(''), toolResults: [{ tool_use_id: body.callId, text: body.ledger, isError: false }] },
  ];
  return before?.role === 'user' ? [...pair, ...prompts] : [prompts[0] ?? userRow(BEFORE_CONCLUSION), ...pair];
}

/** Whether this is the row of a conclusion that has no call to be known by. */
export function speaksFor(squash: Squash, { role, text }: Row): boolean {
  if (role !== 'user') return false;
  if (squash.author === 'client') return squash.body.summary !== '' && text.includes(squash.body.summary.trim());
  return text.trim() === (promptsText(squash).trim() || BEFORE_CONCLUSION);
}

/** A built row can hold no thinking, image or reminder. */
export function turnRows(turn: Turn): Row[] {
  const text = rowText(turn);
  if (turn.kind === 'prompt') return [userRow(text)];
  const toolUses = turn.event.body.content.flatMap((block) =>
    block.type === 'tool_use' ? [{ tool_use_id: block.id, tool: clientName(block.name), input: block.input }] : [],
  );
  const results = toolUses.map(({ tool_use_id }): Row => {
    const { content = [], isError = true } = resultOf(turn, tool_use_id)?.body ?? {};
    return { ...userRow(''), toolResults: [{ tool_use_id, text: withoutImages(content), isError }] };
  });
  return text || toolUses.length > 0 ? [{ role: 'assistant', text, toolUses }, ...results] : [];
}

export function rowText(turn: Turn): string {
  return turn.kind === 'prompt' ? withoutImages(turn.event.body.content) : proseOf(turn.event.body.content);
}

function withoutImages(content: readonly UserBlock[]): string {
  const lost = content.some(({ type }) => type === 'image') ? '[An image here could not be brought back.]' : '';
  return [textOf(content), lost].filter(Boolean).join('\n');
}

function clientName(tool: string): string {
  return tool === COMPACT_SCOPE || tool === 'recall' ? `mcp__${PLUGIN_NAME}__${tool}` : tool;
}
