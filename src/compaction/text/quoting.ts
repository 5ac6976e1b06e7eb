// Keeps copied text from passing as part of the page around it.

import { oneLine } from '../../conversation/format';

/** Word for word, inside a fence that nothing in the text can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** A list item that cannot start a line of its own. */
export function item(text: string): string {
  return `- ${text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ')}`;
}

/** Nothing, when there are no lines. */
export function section(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [[heading, ...lines].join('\n')] : [];
}

/** The opening of a text, cut between words so that no half of a name is left. */
export function opening(text: string, length: number): string {
  if (text.length <= length) return text;
  const space = Math.max(text.lastIndexOf(' ', length), text.lastIndexOf('\n', length));
  const kept = space > length / 2 ? text.slice(0, space) : text.slice(0, length).replace(/(?<=[^\w./-])[\w./-]+$/, '');
  return `${kept.toWellFormed()} …`;
}

export function shortened(text: string, length: number): string {
  return opening(oneLine(text, length * 2), length);
}

/** The point of a long text is mostly before or after what was pasted into it. */
export function bothEnds(words: string, length: number): string {
  const end = words.slice(-length / 4);
  return `${opening(words, (length * 3) / 4)}\n[…]\n${end.replace(/^\S{0,80}\s/, '')}`;
}
