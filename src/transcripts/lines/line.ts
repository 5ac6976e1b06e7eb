// Finds the entries in one line of a transcript.

import { isObject } from '../../storage/record';
import type { Entry } from './entry';

export interface Problem {
  line: number;
  reason: string;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN = 0x7b;
const CLOSE = 0x7d;
/** How the client begins every linked entry. */
const ENTRY_OPENING = '{"parentUuid":';

/** A line that is not `complete` may still be being written, so nothing after its damage is taken. */
export function parseLine(line: Buffer, complete: boolean): { entries: Entry[]; isDamaged?: true } {
  const entry = parseEntry(line);
  if (entry) return { entries: [entry] };

  const entries: Entry[] = [];
  let position = 0;
  for (let open = line.indexOf(OPEN); open !== -1; open = line.indexOf(OPEN, position)) {
    const end = isBlank(line.subarray(position, open)) ? endOfObject(line, open) : undefined;
    const next = end === undefined ? undefined : parseEntry(line.subarray(open, end));
    if (!next) break;
    entries.push(next);
    position = end!;
  }
  if (isBlank(line.subarray(position))) return { entries };

  // A client that was killed in mid-line writes its next entry straight after the stump.
  const restart = complete ? line.lastIndexOf(ENTRY_OPENING) : -1;
  const rescued = restart > position ? parseEntry(line.subarray(restart)) : undefined;
  return { entries: rescued ? [...entries, rescued] : entries, isDamaged: true };
}

function parseEntry(bytes: Buffer): Entry | undefined {
  if (bytes[0] !== OPEN) return undefined;
  try {
    const value: unknown = JSON.parse(bytes.toString());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isBlank(bytes: Buffer): boolean {
  return bytes.toString().trim() === '';
}

function endOfObject(line: Buffer, open: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let index = open; index < line.length; index++) {
    const byte = line[index];
    if (byte === QUOTE) inString = !inString;
    else if (inString) index += byte === BACKSLASH ? 1 : 0;
    else if (byte === OPEN) depth++;
    else if (byte === CLOSE && --depth === 0) return index + 1;
  }
  return undefined;
}
