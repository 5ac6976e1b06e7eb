// The readable text of a turn, piece by piece, with who wrote each piece. Thinking is never read.

import { roleOf } from '../../activity/roles';
import { COMPACT_SCOPE, proseOf, textOf } from '../../conversation/blocks';
import type { ToolResultEvent } from '../../conversation/events';
import type { Call } from '../../conversation/parts';
import { resultOf, type Turn } from '../../conversation/turn';

export interface Passage {
  source: 'prompt' | 'prose' | 'input' | 'output' | 'note';
  text: string;
  call?: Call;
}

/** A call with its result, from heads alone. */
export interface CallRecord {
  turn: Turn;
  call: Call;
  result: ToolResultEvent | undefined;
}

/** These only echo other turns, and would vouch for a name that a summary or a query made up. */
const ECHOING_TOOLS = new Set([COMPACT_SCOPE, 'recall']);

export function callsOf(turn: Turn): CallRecord[] {
  if (turn.kind === 'prompt') return [];
  return turn.event.calls.map((call) => ({ turn, call, result: resultOf(turn, call.id) }));
}

/** What the user or the model said in the turn. */
export function wordsOf(turn: Turn): string {
  return proseOf(turn.event.body.content);
}

export function inputOf({ turn, call }: CallRecord): Record<string, unknown> {
  for (const block of turn.event.body.content) {
    if (block.type === 'tool_use' && block.id === call.id) return block.input;
  }
  return {};
}

/** What an edit took out of its file and put in. `before` is absent when it wrote the whole file. */
export function editsOf(step: CallRecord): { path: string; before: string | undefined; after: string }[] {
  const role = roleOf(step.call.tool);
  const path = step.call.writes?.[0];
  if ((role !== 'edit' && role !== 'write') || !path || step.result?.outcome !== 'ok') return [];
  const input = inputOf(step);
  return (Array.isArray(input['edits']) ? input['edits'] : [input]).map((edit: Record<string, unknown> | null) => {
    const field = (name: RegExp): string =>
      valuesOf(Object.entries(edit ?? {}).find(([key]) => name.test(key))?.[1]).join('');
    return { path, before: role === 'edit' ? field(/^old/) : undefined, after: field(/^new|^content$/) };
  });
}

/** The output as the model saw it. */
export function outputOf({ result }: CallRecord): string {
  return result ? textOf(result.body.content) : '';
}

/** With `uncut`, output that was too long to send is given whole. */
export function passagesOf(turn: Turn, uncut = false): Passage[] {
  const passages: Passage[] = [{ source: turn.kind === 'prompt' ? 'prompt' : 'prose', text: wordsOf(turn) }];
  for (const step of callsOf(turn)) {
    const { call, result } = step;
    if (ECHOING_TOOLS.has(call.tool)) continue;
    passages.push(
      { source: 'input', text: valuesOf(inputOf(step)).join('\n'), call },
      { source: 'output', text: (uncut && result?.body.whole) || outputOf(step), call },
      ...(result?.body.said ?? []).map(({ words }): Passage => ({ source: 'prompt', text: words })),
    );
  }
  for (const note of turn.notes) passages.push({ source: 'note', text: note.body.text });
  return passages.filter(({ text }) => text !== '');
}

/** Every string in a call's input. */
export function valuesOf(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(valuesOf) : [];
}

/** The last turns that hold this many tokens, and at least one. */
export function newest(turns: readonly Turn[], tokens: number): Turn[] {
  let left = tokens;
  return turns.slice(
    Math.max(
      0,
      turns.findLastIndex((turn) => (left -= turn.tokens) < 0),
    ),
  );
}
