// One JSON object of a transcript. Any field may be missing or of another type, so each is read through a guard.

import type { Usage } from '../../conversation/parts';
import { isObject } from '../../conversation/format';

export type Entry = Record<string, unknown>;

const NOTHING: Entry = Object.freeze({});

export function objectOf(value: unknown): Entry {
  return isObject(value) ? value : NOTHING;
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function countOf(value: unknown): number {
  return Number.isSafeInteger(value) ? Math.max(value as number, 0) : 0;
}

/** The model that answered; undefined for a line that the client made up. */
export function modelOf(message: Entry): string | undefined {
  return message.model === '<synthetic>' ? undefined : stringOf(message.model);
}

export function usageOf(message: Entry): Usage {
  const usage = objectOf(message.usage);
  const written = countOf(usage.cache_creation_input_tokens);
  const cacheWrite1h = Math.min(written, countOf(objectOf(usage.cache_creation).ephemeral_1h_input_tokens));
  return {
    input: countOf(usage.input_tokens),
    cacheRead: countOf(usage.cache_read_input_tokens),
    cacheWrite5m: written - cacheWrite1h,
    cacheWrite1h,
    output: countOf(usage.output_tokens),
    thinking: countOf(objectOf(usage.output_tokens_details).thinking_tokens) || undefined,
  };
}
