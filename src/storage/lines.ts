// Reads a file line by line, a chunk at a time, so that the event loop runs between chunks.

import type { Stats } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { explain, StorageError } from './errors';

export const MAX_FILE_BYTES = 2 ** 30;
export const MAX_LINE_BYTES = 2 ** 27;
const CHUNK_BYTES = 2 ** 20;
const NEWLINE = 0x0a;
const BOM = Buffer.from('\uFEFF');

/** Just after a newline, or the start of the file. */
export interface Position {
  offset: number;
  /** Lines before it. */
  line: number;
}

export interface Line {
  /** Without a byte order mark or trailing white space. Never empty, and never overwritten. */
  bytes: Buffer;
  number: number;
  /** The offset just after it and its newline. */
  end: number;
  /** False for a last line with no newline, which may still be being written. */
  terminated: boolean;
}

/** Refuses a folder, and a pipe or device, which could block for ever. */
export async function statFile(path: string): Promise<Stats> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new StorageError(`${path} is not a file. Choose a .jsonl file.`);
  return stats;
}

/**
 * Visits each line that is not blank, up to the size that the file had at the start.
 * Passing `next` back as `from` reads what was added since, and an unterminated line again.
 */
export async function readLines(
  path: string,
  visit: (line: Line) => void,
  from: Position = { offset: 0, line: 0 },
): Promise<{ next: Position; stats: Stats }> {
  try {
    const stats = await statFile(path);
    if (stats.size > MAX_FILE_BYTES) {
      throw new StorageError(`${path} is larger than the limit of 1 GB. Choose a smaller file.`);
    }
    const next = { ...from };
    let pieces: Buffer[] = [];
    let pieceBytes = 0;

    const emit = (whole: Buffer, terminated: boolean): void => {
      const bytes = trim(whole, next.offset === 0);
      const end = next.offset + whole.length + (terminated ? 1 : 0);
      if (bytes.length > 0) visit({ bytes, number: next.line + 1, end, terminated });
      if (!terminated) return;
      next.offset = end;
      next.line++;
    };

    for await (const chunk of chunksOf(path, from.offset, stats.size)) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        const piece = chunk.subarray(start, end);
        emit(pieceBytes > 0 ? Buffer.concat([...pieces, piece]) : piece, true);
        if (pieceBytes > 0) [pieces, pieceBytes] = [[], 0];
        start = end + 1;
      }
      if (start < chunk.length) pieces.push(chunk.subarray(start));
      pieceBytes += chunk.length - start;
      if (pieceBytes > MAX_LINE_BYTES) {
        throw new StorageError(
          `Line ${next.line + 1} of ${path} is longer than the limit of 128 MB. Check that it is the right file.`,
        );
      }
    }
    emit(Buffer.concat(pieces), false);
    return { next, stats };
  } catch (error) {
    throw explain(error, 'read', path);
  }
}

/** The next chunk is on its way while the caller works on this one. */
async function* chunksOf(path: string, from: number, to: number): AsyncGenerator<Buffer> {
  const file = await open(path);
  const read = async (offset: number): Promise<Buffer> => {
    const chunk = Buffer.allocUnsafe(Math.max(0, Math.min(CHUNK_BYTES, to - offset)));
    return chunk.subarray(0, (await file.read(chunk, 0, chunk.length, offset)).bytesRead);
  };
  let offset = from;
  let ahead = read(offset);
  try {
    for (let chunk = await ahead; chunk.length > 0; chunk = await ahead) {
      offset += chunk.length;
      ahead = read(offset);
      yield chunk;
    }
  } finally {
    await Promise.allSettled([ahead]);
    await file.close();
  }
}

function trim(line: Buffer, isFirst: boolean): Buffer {
  const start = isFirst && line.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0;
  let end = line.length;
  while (end > start && (line[end - 1] === 0x0d || line[end - 1] === 0x20 || line[end - 1] === 0x09)) end--;
  return start === 0 && end === line.length ? line : line.subarray(start, end);
}
