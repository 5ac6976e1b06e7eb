// An append-only JSON Lines file that survives crashes and rival writers without a lock.
//
// Each append is one write, and its lines carry the next `seq`. A writer first checks that the file is as it left it.
// If two pass that check at once, both writes land whole, and the first in the file counts: readers skip the second
// for its used `seq`, and its writer sees that it was not first. So no killed or sleeping process can block another.

import fs from 'node:fs';
import { createPrivately, PRIVATE_FILE, syncSoon } from './disk';
import { ChangedElsewhereError, damage, explain, StorageError } from './errors';
import { MAX_FILE_BYTES, MAX_LINE_BYTES, readLines } from './lines';
import { decode, encode, type Fields, type Source } from './record';

interface Tail {
  /** Of the last whole append. */
  seq: number;
  end: number;
  terminated: boolean;
  /** What a crash left after `end`, as it was when read. */
  torn?: { size: number; mtimeMs: number };
}

export class RecordFile {
  private constructor(
    readonly path: string,
    /** Undefined until the file exists. */
    private tail: Tail | undefined,
  ) {}

  /** The file appears whole or not at all, and never replaces another. */
  static create(path: string, records: readonly object[]): RecordFile {
    const file = new RecordFile(path, undefined);
    file.append(records);
    return file;
  }

  /** Visits the records of every whole append, and changes nothing. */
  static async read(source: Source, visit: (record: Fields, line: number) => void): Promise<RecordFile> {
    const { path } = source;
    const tail: Tail = { seq: 0, end: 0, terminated: true };
    let pending: { record: Fields; line: number }[] = [];
    let lastEnd = 0;
    const { stats } = await readLines(path, (line) => {
      lastEnd = line.end;
      const decoded = decode(line, source);
      if (!decoded) {
        if (line.terminated) throw damage(path, line.number, 'it is not valid JSON');
        return;
      }
      const { seq, more, record } = decoded;
      const lostRace = seq <= tail.seq;
      if (seq > tail.seq + 1 || (lostRace && pending.length > 0)) {
        throw damage(path, line.number, 'a line before it is missing');
      }
      if (lostRace && seq === 1) throw damage(path, line.number, 'a second file begins here');
      if (!lostRace) {
        pending.push({ record, line: line.number });
        if (more) return;
        for (const each of pending) visit(each.record, each.line);
        pending = [];
        tail.seq = seq;
      }
      tail.end = line.end;
      tail.terminated = line.terminated;
    });
    if (lastEnd > tail.end) tail.torn = stats;
    else if (stats.size > tail.end) Object.assign(tail, { end: stats.size, terminated: false });
    return new RecordFile(path, tail);
  }

  /** Like `read`, for a file that the first append creates. */
  static async readIfPresent(source: Source, visit: (record: Fields, line: number) => void): Promise<RecordFile> {
    return fs.existsSync(source.path) ? RecordFile.read(source, visit) : new RecordFile(source.path, undefined);
  }

  get hasGrownElsewhere(): boolean {
    const size = fs.statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    return size > (this.tail?.torn?.size ?? this.tail?.end ?? 0);
  }

  /** Throws what an append would, had the file been changed or deleted. */
  requireUnchanged(): void {
    try {
      if (this.tail) this.compare(this.tail, fs.statSync(this.path));
    } catch (error) {
      throw explain(error, 'save', this.path);
    }
  }

  /** Stores all or none. `seq` and `more` are the file's own keys. */
  append(records: readonly object[]): void {
    if (records.length === 0) return;
    try {
      this.tail = this.tail ? this.extend(this.tail, records) : this.begin(records);
    } catch (error) {
      throw explain(error, 'save', this.path);
    }
    syncSoon(this.path);
  }

  private begin(records: readonly object[]): Tail {
    const lines = records.map((record, index) => encode(record, { seq: index + 1, more: false }));
    const end = this.sizeWith(0, lines);
    createPrivately(this.path, lines);
    return { seq: records.length, end, terminated: true };
  }

  private extend(tail: Tail, records: readonly object[]): Tail {
    const seq = tail.seq + 1;
    const lines = records.map((record, index) => encode(record, { seq, more: index < records.length - 1 }));
    if (!tail.terminated) lines.unshift(Buffer.from('\n'));
    const end = this.sizeWith(tail.end, lines);
    const bytes = Buffer.concat(lines);

    // Opened anew each time, so that a deleted or replaced file is noticed.
    const fd = fs.openSync(this.path, fs.constants.O_RDWR | fs.constants.O_APPEND);
    try {
      const stats = fs.fstatSync(fd);
      this.compare(tail, stats);
      if (tail.torn) this.setAside(tail, readAt(fd, tail.end, stats.size - tail.end));
      this.write(fd, bytes, tail.end);
      const isFirst = fs.fstatSync(fd).size === end || readAt(fd, tail.end, bytes.length).equals(bytes);
      if (!isFirst) throw new ChangedElsewhereError(this.path);
    } finally {
      fs.closeSync(fd);
    }
    return { seq, end, terminated: true };
  }

  private compare({ torn, end }: Tail, { size, mtimeMs }: fs.Stats): void {
    if (torn ? size !== torn.size || mtimeMs !== torn.mtimeMs : size !== end)
      throw new ChangedElsewhereError(this.path);
  }

  /** Waits for the first append: on opening, a torn end may be another window's write in progress. */
  private setAside(tail: Tail, torn: Buffer): void {
    fs.appendFileSync(tornPath(this.path), Buffer.concat([torn, Buffer.from('\n')]), { mode: PRIVATE_FILE });
    fs.truncateSync(this.path, tail.end);
    tail.torn = undefined;
  }

  private write(fd: number, bytes: Buffer, start: number): void {
    let written = 0;
    try {
      while (written < bytes.length) written += fs.writeSync(fd, bytes, written);
    } catch (error) {
      if (written > 0 && fs.fstatSync(fd).size === start + written) fs.truncateSync(this.path, start);
      throw error;
    }
  }

  /** Nothing is written that could not be read back. */
  private sizeWith(size: number, lines: readonly Buffer[]): number {
    if (lines.some((line) => line.length > MAX_LINE_BYTES)) {
      throw new StorageError(`Could not save ${this.path}: an event is over the limit of 128 MB. Send less at once.`);
    }
    const total = lines.reduce((sum, line) => sum + line.length, size);
    if (total > MAX_FILE_BYTES) {
      throw new StorageError(`Could not save ${this.path}: it is at the limit of 1 GB. Start a new conversation.`);
    }
    return total;
  }
}

/** Where the torn ends of a file are kept. */
export function tornPath(path: string): string {
  return `${path}.torn`;
}

function readAt(fd: number, offset: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  return bytes.subarray(0, fs.readSync(fd, bytes, 0, length, offset));
}
