// How figures and long text are shown, in the sidebar, the terminal and to the model.

export function formatTokens(tokens: number): string {
  if (tokens >= 999_500) return `${Number((tokens / 1_000_000).toFixed(1))}M`;
  if (tokens >= 9_950) return `${Math.round(tokens / 1_000)}k`;
  return tokens >= 1_000 ? `${(tokens / 1_000).toFixed(1)}k` : `${Math.round(tokens)}`;
}

export function formatShare(tokens: number, window: number): string {
  const percent = (100 * tokens) / window;
  return percent > 0 && percent < 0.5 ? '<1%' : `${Math.round(percent)}%`;
}

export function formatDollars(dollars: number | undefined): string {
  if (dollars === undefined) return 'unknown';
  if (dollars > 0 && dollars < 0.0005) return '<$0.001';
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.0995 ? 3 : 2)}`;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function clip(text: string, length: number): string {
  return text.length <= length
    ? text
    : `${text
        .slice(0, length - 1)
        .toWellFormed()
        .replace(/\uFFFD$/, '')
        // The text may have been cut before, and one mark says so.
        .replace(/…{1,2} ?$/, '')}…`;
}

export function oneLine(text: string, length: number): string {
  return clip(
    text
      .trimStart()
      .slice(0, length * 2)
      .replace(/\s+/g, ' ')
      .trimEnd(),
    length,
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What tells the model a turn's number. It follows the turn, so it must not read as the heading of the next one. */
export function turnLabel(turn: number, remark = ''): string {
  return `[end of turn ${turn}${remark}]`;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Shows as escapes the characters that could hide or reorder part of a command. */
export function visible(subject: string): string {
  return subject.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const AGE_UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export function formatAge(milliseconds: number): string {
  const [unit, length] = AGE_UNITS.find(([, each]) => milliseconds >= each) ?? [];
  return unit ? new Intl.RelativeTimeFormat('en').format(-Math.floor(milliseconds / length), unit) : 'just now';
}
