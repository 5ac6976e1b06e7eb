// Requests are untrusted JSON until the rules have passed them, so they are typed loosely.
export type Json = Record<string, any>;

export interface Usage {
  input_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
  cache_creation: { ephemeral_5m_input_tokens: number; ephemeral_1h_input_tokens: number };
  output_tokens: number;
  output_tokens_details?: { thinking_tokens: number };
}

export const BINDING_BETA = 'thinking-binding-controls-2026-08-01';

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isThinking(block: Json | undefined): boolean {
  return block?.type === 'thinking' || block?.type === 'redacted_thinking';
}

/** A string is shorthand for one text block. */
export function blocksOf(content: string | Json[] | undefined): Json[] {
  if (typeof content !== 'string') return content ?? [];
  return content ? [{ type: 'text', text: content }] : [];
}

export interface Placed {
  block: Json;
  /** Where the request holds it, by true indexes. */
  path: string;
}

/** Neighbouring messages of one role, which the API reads as one. */
export interface MergedMessage {
  role: string;
  path: string;
  blocks: Placed[];
}

export function mergeMessages(messages: Json[]): MergedMessage[] {
  const merged: MergedMessage[] = [];
  messages.forEach(({ role, content }, i) => {
    if (merged.at(-1)?.role !== role) merged.push({ role, path: `messages.${i}`, blocks: [] });
    blocksOf(content).forEach((block, j) => merged.at(-1)!.blocks.push({ block, path: `messages.${i}.content.${j}` }));
  });
  return merged;
}
