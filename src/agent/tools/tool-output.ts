// Keeps what a tool prints within bounds.

import { textBlock } from '../../conversation/blocks';
import { plural } from '../../conversation/format';
import type { ToolOutput } from '../../recording';

/** Characters that are sent to the model. */
const SENT_LENGTH = 24_000;
/** Characters that are kept for recall. */
const WHOLE_LENGTH = 1_000_000;
const LONGEST_WORD = 2_000;
const LONGEST_LINE = 100_000;

export function textOutput(text: string, isError = false): ToolOutput {
  return { content: [textBlock(text.trim() ? text : '(no output)')], isError };
}

/** Sends the start and the end of a long text, and keeps the whole for recall. */
export function cutOutput(text: string, isError = false, length = SENT_LENGTH): ToolOutput {
  if (text.length <= length) return textOutput(text, isError);
  const half = length >> 1;
  const headEnd = text.lastIndexOf('\n', half);
  const tailStart = text.indexOf('\n', text.length - half) + 1;
  const head = text.slice(0, headEnd > half / 2 ? headEnd : half);
  const tail = text.slice(tailStart > 0 && text.length - tailStart > half / 2 ? tailStart : -half);
  const cut = plural(text.length - head.length - tail.length, 'character');
  const sent = `${head}\n[${cut} cut here. recall with this turn's number has them.]\n${tail}`;
  return { ...textOutput(sent, isError), whole: text.toWellFormed() };
}

/** The start and the end of a stream of any length. */
export class BoundedText {
  private head = '';
  private tail = '';
  private length = 0;

  add(text: string): void {
    const half = WHOLE_LENGTH / 2;
    const room = half - this.head.length;
    this.length += text.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > WHOLE_LENGTH) this.tail = this.tail.slice(-half);
  }

  toString(): string {
    if (this.length <= WHOLE_LENGTH) return this.head + this.tail;
    // The cuts must not leave part of a secret, which nothing could recognise.
    const head = this.head.slice(0, -LONGEST_WORD) + this.head.slice(-LONGEST_WORD).replace(/(?<=\s)\S+$|^\S+$/, '');
    const tail = this.tail.slice(-WHOLE_LENGTH / 2).replace(new RegExp(`^\\S{0,${LONGEST_WORD}}`), '');
    return `${head}\n[${plural(this.length - head.length - tail.length, 'character')} were not kept.]\n${tail}`;
  }
}

/** Lines in batches. Unlike readline it drops the rest of an endless line, so memory stays bounded. */
export async function* linesOf(
  chunks: AsyncIterable<string> | Iterable<string>,
  separator = '\n',
  longest = LONGEST_LINE,
): AsyncGenerator<string[]> {
  let partial = '';
  for await (const chunk of chunks) {
    const lines = chunk.split(separator);
    lines[0] = partial + lines[0]!.slice(0, Math.max(partial ? 0 : Infinity, longest - partial.length));
    partial = lines.pop()!;
    yield lines;
  }
  if (partial) yield [partial];
}
