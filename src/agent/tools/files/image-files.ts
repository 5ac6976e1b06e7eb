// Images that the agent reads. One that the API refuses would fail every later request of the conversation.

import { readFile } from 'node:fs/promises';
import { MAX_IMAGES, measureImage } from '../../../models/image-tokens';
import type { ImageBlock } from '../../../conversation/blocks';
import type { Conversation } from '../../../conversation/conversation';
import { type Turn, unansweredCalls } from '../../../conversation/turn';
import type { ToolOutput } from '../../../recording';
import { textOutput } from '../tool-output';
import type { Place } from '../places';

const MAX_IMAGE_BYTES = 3_750_000;
const MAX_IMAGE_SIDE = 8_000;
const IMAGE_TYPES: Record<string, ImageBlock['source']['media_type']> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

export function isImage(path: string): boolean {
  return /\.(png|jpe?g|gif|webp)$/i.test(path);
}

export function roomForImages({ context }: Conversation): number {
  return context.reduce((room, segment) => room - (segment.kind === 'turn' ? imagesIn(segment.turn) : 0), MAX_IMAGES);
}

export function requireRoomForImage(conversation: Conversation): void {
  const turn = conversation.turns.at(-1);
  // Reads of one reply run side by side, so those that have started count too.
  const started = turn?.kind === 'reply' ? turn.started : [];
  const coming = unansweredCalls(turn).filter(({ id, reads }) => started.includes(id) && reads?.some(isImage));
  if (roomForImages(conversation) > coming.length) return;
  throw new Error(
    `The context already holds ${MAX_IMAGES} images, which is the limit. Squash the turns whose images you no longer need with compact_scope, then read this one.`,
  );
}

function imagesIn(turn: Turn): number {
  if (turn.kind === 'prompt') return turn.event.images ?? 0;
  return turn.results.flatMap(({ body }) => body.content.filter(({ type }) => type === 'image')).length;
}

export async function readImage({ path, real }: Place, bytes: number): Promise<ToolOutput> {
  if (bytes > MAX_IMAGE_BYTES) throw tooLarge(path);
  const { block, width, height } = imageOf(path, await readFile(real));
  const output = textOutput(`${path}: an image of ${width}×${height} pixels.`);
  output.content.push(block);
  return output;
}

/** Throws for one that the API would refuse. */
export function imageOf(name: string, data: Buffer): { block: ImageBlock; width: number; height: number } {
  const { type = '', width = 0, height = 0 } = measureImage(data) ?? {};
  const media_type = IMAGE_TYPES[type];
  if (!media_type) throw new Error(`${name} is not a PNG, JPEG, GIF or WebP image. Inspect it with a command.`);
  if (data.length > MAX_IMAGE_BYTES || Math.max(width, height) > MAX_IMAGE_SIDE) throw tooLarge(name);
  return {
    block: { type: 'image', source: { type: 'base64', media_type, data: data.toString('base64') } },
    width,
    height,
  };
}

function tooLarge(name: string): Error {
  return new Error(
    `${name} is over ${MAX_IMAGE_BYTES / 1e6} MB or ${MAX_IMAGE_SIDE} pixels a side. Read a smaller copy.`,
  );
}
