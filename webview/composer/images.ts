import type { ImageBlock } from '../../src/conversation/blocks';

const TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);
// The API's limits, in base64 characters and pixels. Above 20 images it lowers its pixel limit.
const LARGEST_IMAGE = 10_000_000;
const LONGEST_SIDE = 8_000;
const MOST_IMAGES = 20;
/** A request holds 32 MB, and the conversation needs its share. */
const LARGEST_TOTAL = 20_000_000;

export function sizeOf(images: readonly ImageBlock[]): number {
  return images.reduce((sum, image) => sum + image.source.data.length, 0);
}

export function dataUrl({ source }: ImageBlock): string {
  return `data:${source.media_type};base64,${source.data}`;
}

/** Throws, with what to do instead, when the API would refuse the image beside those already attached. */
export async function readImage(file: File, attached: readonly ImageBlock[]): Promise<ImageBlock> {
  const size = Math.ceil(file.size / 3) * 4;
  if (!TYPES.has(file.type)) throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image. Convert it first.`);
  if (size > LARGEST_IMAGE)
    throw new Error(`${file.name} is over 7.5 MB, the limit for an image. Scale it down first.`);
  if (attached.length >= MOST_IMAGES || sizeOf(attached) + size > LARGEST_TOTAL) {
    throw new Error(`A message holds up to ${MOST_IMAGES} images and 15 MB. Remove one first.`);
  }
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} could not be read as an image. Copy it again.`);
  });
  const side = Math.max(bitmap.width, bitmap.height);
  bitmap.close();
  if (side > LONGEST_SIDE) throw new Error(`${file.name} is over 8,000 pixels on a side. Scale it down first.`);
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
  const media_type = file.type as ImageBlock['source']['media_type'];
  return { type: 'image', source: { type: 'base64', media_type, data: url.slice(url.indexOf(',') + 1) } };
}

/** The saved state is written whole on every keystroke, so larger images are left out of it. */
export const LARGEST_SAVED = 3_000_000;
