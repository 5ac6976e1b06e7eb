// Finds the entries in one line of a transcript.

import { isObject } from '../../conversation/format';
import type { Entry } from './entry';

export interface Problem {
  line: number;
  reason: string;
}

const QUOTE = '"';
const BACKSLASH = '\\';
const OPEN = '{';
const CLOSE = '}';
/** How the client begins every linked entry. */
const ENTRY_OPENING = '{"parentUuid":';

/** A line that is not `complete` may still be being written, so nothing after its damage is taken. */
export function parseLine(line: string, complete: boolean): { entries: Entry[]; isDamaged?: true } {
  const entry = parseEntry(line);
  if (entry) return { entries: [entry] };

  const entries: Entry[] = [];
  let position = 0;
  for (let open = line.indexOf(OPEN); open !== -1; open = line.indexOf(OPEN, position)) {
    const end = isBlank(line.slice(position, open)) ? endOfObject(line, open) : undefined;
    const next = end === undefined ? undefined : parseEntry(line.slice(open, end));
    if (!next) break;
    entries.push(next);
    position = end!;
  }
  if (isBlank(line.slice(position))) return { entries };

  // A client that was killed in mid-line writes its next entry straight after the stump.
  const restart = complete ? line.lastIndexOf(ENTRY_OPENING) : -1;
  const rescued = restart > position ? parseEntry(line.slice(restart)) : undefined;
  return { entries: rescued ? [...entries, rescued] : entries, isDamaged: true };
}

function parseEntry(text: string): Entry | undefined {
  if (text[0] !== OPEN) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isBlank(text: string): boolean {
  return text.trim() === '';
}

function endOfObject(line: string, open: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let index = open; index < line.length; index++) {
    const character = line[index];
    if (character === QUOTE) inString = !inString;
    else if (inString) index += character === BACKSLASH ? 1 : 0;
    else if (character === OPEN) depth++;
    else if (character === CLOSE && --depth === 0) return index + 1;
  }
  return undefined;
}
