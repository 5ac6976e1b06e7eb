// A progress bar redraws its line after each carriage return. As on a terminal, only the last drawing stays.

import { stripVTControlCharacters } from 'node:util';

/** A longer line is passed on in pieces, so that memory stays bounded. */
const LONGEST_HELD = 100_000;

export class ProgressLines {
  private held = '';

  constructor(private readonly print: (text: string) => void) {}

  add(text: string): void {
    const lines = (this.held + text).split('\n');
    this.held = lastDrawing(lines.pop()!);
    if (lines.length > 0) this.print(`${lines.map(lastDrawing).join('\n')}\n`);
    if (this.held.length > LONGEST_HELD) this.flush();
  }

  flush(): void {
    this.print(this.held);
    this.held = '';
  }
}

/** A final carriage return is kept: it is half of a Windows line ending, or the start of the next drawing. */
function lastDrawing(line: string): string {
  if (!line.includes('\r')) return line;
  const drawings = line.split('\r');
  const last = drawings.findLastIndex((drawing) => stripVTControlCharacters(drawing).trim() !== '');
  if (last < 0) return line.slice(line.lastIndexOf('\r'));
  return last === drawings.length - 1 ? drawings[last]! : `${drawings[last]}\r${drawings.at(-1)}`;
}
