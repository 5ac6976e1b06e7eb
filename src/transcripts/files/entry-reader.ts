// Reads the entries of a file that another program is appending to.

import type { Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { explain } from '../../storage/errors';
import { type Line, type Position, readLines, statFile } from '../../storage/lines';
import type { Entry } from '../lines/entry';
import { parseLine, type Problem } from '../lines/line';

const MAX_DAMAGED_LINES = 10_000;
/** A transcript has a linked entry long before either of these. */
const MAX_PREAMBLE_LINES = 2_000;
const MAX_PREAMBLE_BYTES = 2 ** 24;
const FINGERPRINT_BYTES = 512;

export function notTranscript(path: string): Error {
  return new Error(
    `${path} is not a Claude Code transcript: none of its lines is a prompt or a reply in UTF-8 JSON. Choose a .jsonl file under ~/.claude/projects.`,
  );
}

export class EntryReader {
  readonly problems: Problem[] = [];
  private position: Position = { offset: 0, line: 0 };
  /** Entries already taken from a last line that had no newline. */
  private taken = 0;
  private hasLinkedEntry = false;
  private seen: { stats: Stats; ending: Buffer } | undefined;

  constructor(private readonly path: string) {}

  /** Hands over each entry that is new. False, with nothing read, if the file changed other than by growing. */
  async read(take: (entry: Entry, line: number) => void): Promise<boolean> {
    try {
      if (this.seen) {
        const { size, mtimeMs, ino } = await statFile(this.path);
        const { stats, ending } = this.seen;
        if (ino !== stats.ino) return false;
        if (size === stats.size) return mtimeMs === stats.mtimeMs;
        if (!ending.equals(await this.endingAt(stats.size))) return false;
      }
      const { next, stats } = await readLines(this.path, (line) => this.takeLine(line, take), this.position);
      this.position = next;
      this.seen = { stats, ending: await this.endingAt(stats.size) };
      return true;
    } catch (error) {
      throw explain(error, 'read', this.path);
    }
  }

  private takeLine({ bytes, number, end, terminated }: Line, take: (entry: Entry, line: number) => void): void {
    const { entries, isDamaged } = parseLine(bytes.toString(), terminated);
    if (isDamaged && terminated) this.problems.push({ line: number, reason: 'It is not a complete JSON object.' });
    for (const entry of entries.slice(this.taken)) {
      this.hasLinkedEntry ||= 'uuid' in entry && 'parentUuid' in entry;
      take(entry, number);
    }
    this.taken = terminated ? 0 : entries.length;
    if (!this.hasLinkedEntry && (number > MAX_PREAMBLE_LINES || end > MAX_PREAMBLE_BYTES))
      throw notTranscript(this.path);
    if (this.problems.length > MAX_DAMAGED_LINES) {
      const first = this.problems[0]!.line;
      throw new Error(`${this.path} has over 10,000 damaged lines, from line ${first} on. Open an undamaged copy.`);
    }
  }

  private endingAt(size: number): Promise<Buffer> {
    return readRange(this.path, Math.max(0, size - FINGERPRINT_BYTES), size);
  }
}

export async function readRange(path: string, from: number, to: number): Promise<Buffer> {
  const file = await open(path);
  const { buffer, bytesRead } = await file
    .read(Buffer.allocUnsafe(to - from), 0, to - from, from)
    .finally(() => file.close());
  return buffer.subarray(0, bytesRead);
}
