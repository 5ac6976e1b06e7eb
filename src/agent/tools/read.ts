// The read tool.

import { createReadStream } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import imageSize from 'buffer-image-size';
import type { ImageBlock } from '../../conversation/blocks';
import { clip, plural } from '../../conversation/format';
import type { ToolOutput } from '../../recording';
import { cutOutput, linesOf, textOutput } from './output';
import type { Place } from './places';
import { redact } from './secrets';
import { hashText, MAX_TEXT_BYTES, statOf, withoutBom } from './text-files';
import type { Workspace } from './types';

const MAX_LINES = 2_000;
const MAX_CHARACTERS = 60_000;
const LINE_LENGTH = 2_000;
const MAX_ENTRIES = 5_000;
/** The API refuses a larger image, and with it every later request of the conversation. */
const MAX_IMAGE_BYTES = 3_750_000;
const MAX_IMAGE_SIDE = 8_000;
const IMAGE_TYPES: Record<string, ImageBlock['source']['media_type']> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

export interface Lines {
  offset?: number;
  limit?: number;
}

export async function read(workspace: Workspace, place: Place, lines: Lines, signal: AbortSignal): Promise<ToolOutput> {
  const stats = await statOf(place.real);
  if (stats?.isDirectory()) return readFolder(place);
  if (stats && !stats.isFile()) throw new Error(`${place.path} is a device, a pipe or a socket. Name a regular file.`);
  if (stats && /\.(png|jpe?g|gif|webp)$/i.test(place.real)) return readImage(place, stats.size);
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
  const shown: string[] = [];
  let length = 0;
  let n = 0;
  for await (const lines of linesOf(chunks)) {
    for (const line of lines) {
      if (line.includes('\0'))
        throw new Error('The file is binary, or text that is not UTF-8. Inspect it with a command.');
      if (++n < offset) continue;
      if (shown.length >= Math.min(limit, MAX_LINES) || length > MAX_CHARACTERS)
        return `${shown.join('\n')}\n[The file goes on. Read on with offset ${n}.]`;
      const text = redact(line, secrets).replace(/\r$/, '');
      shown.push(`${n}\t${clip(text, LINE_LENGTH)}${text.length > LINE_LENGTH ? ' [line cut]' : ''}`);
      length += shown.at(-1)!.length;
    }
  }
  if (n === 0) return '(empty file)';
  if (n < offset) throw new Error(`The file has ${plural(n, 'line')}, so offset ${offset} is past its end.`);
  return shown.join('\n');
}

async function readFolder(place: Place): Promise<ToolOutput> {
  const entries = await readdir(place.real, { withFileTypes: true });
  const names = entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).sort();
  const more = names.length > MAX_ENTRIES ? [`[And ${names.length - MAX_ENTRIES} more. Use glob.]`] : [];
  return cutOutput([...names.slice(0, MAX_ENTRIES), ...more].join('\n') || '(empty folder)');
}

async function readImage({ path, real }: Place, bytes: number): Promise<ToolOutput> {
  const tooLarge = `${path} is over ${MAX_IMAGE_BYTES / 1e6} MB or ${MAX_IMAGE_SIDE} pixels a side. Read a smaller copy.`;
  if (bytes > MAX_IMAGE_BYTES) throw new Error(tooLarge);
  const data = await readFile(real);
  const { type = '', width = 0, height = 0 } = measure(data) ?? {};
  const mediaType = IMAGE_TYPES[type];
  if (!mediaType || !width || !height)
    throw new Error(`${path} is not a PNG, JPEG, GIF or WebP image. Inspect it with a command.`);
  if (Math.max(width, height) > MAX_IMAGE_SIDE) throw new Error(tooLarge);
  const output = textOutput(`${path}: an image of ${width}×${height} pixels.`);
  output.content.push({
    type: 'image',
    source: { type: 'base64', media_type: mediaType, data: data.toString('base64') },
  });
  return output;
}

function measure(data: Buffer): ReturnType<typeof imageSize> | undefined {
  try {
    return imageSize(data);
  } catch {
    return undefined;
  }
}
