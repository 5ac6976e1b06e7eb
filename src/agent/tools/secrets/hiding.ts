// Puts a placeholder where text holds the API key, a well-known token or a private key.

import type { Span } from './private-keys';
import { REDACTED } from './api-key-redaction';

const HIDDEN = '[redacted secret]';
export const PLACEHOLDER = /\[redacted (?:secret|API key)\]/g;
/** How much text on either side it can take to recognise a secret. */
export const REACH = 16_000;

export class Hider {
  private constructor(
    private readonly scan: (text: string) => Span[],
    private readonly keys: string[],
  ) {}

  /** `keys` are the API keys in use. The scanner is loaded with the first of these. */
  static async load(keys: string[]): Promise<Hider> {
    return new Hider((await import('./secret-scanner')).secretSpans, keys);
  }

  /** Lines keep their numbers. With `from` and `to` it gives that part, and a secret that they cut is still hidden. */
  hide(whole: string, from = 0, to = whole.length): string {
    const offset = Math.max(0, from - REACH);
    const text = whole.slice(offset, to + REACH);
    let position = from - offset;
    let shown = '';
    for (const [start, end] of this.spansIn(text)) {
      if (end <= position || start >= to - offset) continue;
      shown += text.slice(position, start) + (this.keys.includes(text.slice(start, end)) ? REDACTED : HIDDEN);
      position = end;
    }
    return shown + text.slice(position, to - offset);
  }

  secretsIn(text: string): string[] {
    return this.spansIn(text).map((span) => text.slice(...span));
  }

  /** In order, with those that overlap joined. */
  private spansIn(text: string): Span[] {
    const found = this.scan(text);
    for (const key of this.keys) {
      for (let at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + key.length))
        found.push([at, at + key.length]);
    }
    const spans: Span[] = [];
    for (const span of found.sort((a, b) => a[0] - b[0])) {
      const last = spans.at(-1);
      if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
      else spans.push(span);
    }
    return spans;
  }
}

/** For secrets of no known form, whose values we know. */
export function withoutValues(text: string, secrets: string[]): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}

export function countPlaceholders(text: string): number {
  return text.match(PLACEHOLDER)?.length ?? 0;
}
