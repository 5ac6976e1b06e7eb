// The read tool.

import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { clip, plural } from '../../../conversation/format';
import type { ToolOutput } from '../../../recording';
import { Hider } from '../secrets/hiding';
import { isImage, readImage } from './image-files';
import { cutOutput, linesOf, textOutput } from '../tool-output';
import type { Place } from '../places';
import { KEY_LINES } from '../secrets/private-keys';
import { hashText, MAX_TEXT_BYTES, withoutBom } from './text-files';
import type { Workspace } from '../workspace';
import { statOf } from './whole-write';

const MAX_LINES = 2_000;
const MAX_CHARACTERS = 60_000;
const LINE_LENGTH = 2_000;
const MAX_ENTRIES = 5_000;
/** Lines around those shown are scanned with them, since a private key is known by its first or last line. */
const LINES_AFTER = 4;

export interface Lines {
  offset?: number;
  limit?: number;
}

export async function read(workspace: Workspace, place: Place, lines: Lines, signal: AbortSignal): Promise<ToolOutput> {
  const stats = await statOf(place.real);
  if (stats?.isDirectory()) return readFolder(place);
  if (stats && !stats.isFile()) throw new Error(`${place.path} is a device, a pipe or a socket. Name a regular file.`);
  if (stats && isImage(place.real)) return readImage(place, stats.size);
  if (stats && stats.size > MAX_TEXT_BYTES) {
    const chunks = createReadStream(place.real, { encoding: 'utf8', signal });
    return textOutput(await numbered(chunks, lines, workspace.secrets()));
  }
  const text = await workspace.files.read(place.absolute);
  if (text === undefined) throw new Error(`There is no file ${place.path}. Find it with glob.`);
  const shown = await numbered([withoutBom(text)], lines, workspace.secrets());
  return { ...textOutput(shown), seen: [{ path: place.path, hash: hashText(text) }] };
}

async function numbered(
  chunks: AsyncIterable<string> | string[],
  { offset = 1, limit = MAX_LINES }: Lines,
  secrets: string[],
): Promise<string> {
  const count = Math.min(limit, MAX_LINES);
  const first = Math.max(1, offset - KEY_LINES);
  const taken: string[] = [];
  let end = offset + count;
  let length = 0;
  let n = 0;
  reading: for await (const lines of linesOf(chunks)) {
    for (const line of lines) {
      if (++n <= end && line.includes('\0'))
        throw new Error('The file is binary, or text that is not UTF-8. Inspect it with a command.');
      if (n >= first) taken.push(line);
      if (n >= end + LINES_AFTER) break reading;
      if (n < offset || n >= end) continue;
      length += `${n}\t`.length + Math.min(line.length, LINE_LENGTH);
      if (length > MAX_CHARACTERS) end = n + 1;
    }
  }
  if (n === 0) return '(empty file)';
  if (n < offset) throw new Error(`The file has ${plural(n, 'line')}, so offset ${offset} is past its end.`);
  const hidden = (await Hider.load(secrets)).hide(taken.join('\n')).split('\n');
  const shown = hidden.slice(offset - first, end - first).map((line, index) => {
    const text = line.replace(/\r$/, '');
    return `${offset + index}\t${clip(text, LINE_LENGTH)}${text.length > LINE_LENGTH ? ' [line cut]' : ''}`;
  });
  return [...shown, ...(n >= end ? [`[The file goes on. Read on with offset ${end}.]`] : [])].join('\n');
}

async function readFolder(place: Place): Promise<ToolOutput> {
  const entries = await readdir(place.real, { withFileTypes: true });
  const names = entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).sort();
  const more = names.length > MAX_ENTRIES ? [`[And ${names.length - MAX_ENTRIES} more. Use glob.]`] : [];
  return cutOutput([...names.slice(0, MAX_ENTRIES), ...more].join('\n') || '(empty folder)');
}
