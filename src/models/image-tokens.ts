// An image's type, dimensions and tokens, from its header.

import imageSize from 'buffer-image-size';

/** In a request with more, the API refuses any image over about 2,000 pixels a side, as most screenshots are. */
export const MAX_IMAGES = 20;

const PATCH_PIXELS = 28;

/** Undefined for what is no image, or is cut short. */
export function measureImage(bytes: Buffer): ReturnType<typeof imageSize> | undefined {
  try {
    const size = imageSize(bytes);
    return size.width > 0 && size.height > 0 ? size : undefined;
  } catch {
    return undefined;
  }
}

/** The API scales an image down until it fits `limit` tokens. One whose header cannot be read counts as that many. */
export function imageTokens(base64: string, limit: number): number {
  const size = measureImage(Buffer.from(base64, 'base64'));
  return size ? Math.min(Math.ceil(size.width / PATCH_PIXELS) * Math.ceil(size.height / PATCH_PIXELS), limit) : limit;
}
