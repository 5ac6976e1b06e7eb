import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { ifMissing, statOf, writeWhole } from './whole-write';

/** Takes absolute paths. The editor supplies its own, which goes through open buffers and their encodings. */
export interface TextFiles {
  /** Undefined when there is no such file. */
  read(path: string): Promise<string | undefined>;
  /** Lands whole or not at all, and creates missing folders. */
  write(path: string, text: string): Promise<void>;
  remove(path: string): Promise<void>;
}

/** A larger file is read in parts, and not edited. */
export const MAX_TEXT_BYTES = 5_000_000;

export const diskFiles: TextFiles = {
  read: (path) => readFile(path, 'utf8').catch(ifMissing),
  write: (path, text) => writeWhole(path, Buffer.from(text)),
  remove: (path) => rm(path, { force: true }),
};

/** The editor's text has no byte order mark and the disk's has, so it does not count. */
export function hashText(text: string): string {
  return createHash('sha256').update(withoutBom(text)).digest('base64url').slice(0, 16);
}

export function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, '');
}

/** The text of a file that can be written back with no byte lost, or undefined when there is no such file. */
export async function readEditable(files: TextFiles, path: string): Promise<string | undefined> {
  const stats = await statOf(path);
  if (stats && !stats.isFile()) throw new Error('The path is not a regular file. Name a file.');
  if (stats && stats.size > MAX_TEXT_BYTES)
    throw new Error(`The file is over ${MAX_TEXT_BYTES / 1e6} MB, too large to edit. Change it with a command.`);
  const text = await files.read(path);
  if (text?.includes('\0') || (stats && text?.includes('\uFFFD') && !isUtf8(await readFile(path)))) {
    throw new Error(
      'The file is not UTF-8 text, and saving it would corrupt it. Convert it, or change it with a command that keeps its encoding.',
    );
  }
  return text;
}
