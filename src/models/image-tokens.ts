// An image's type, dimensions and tokens, from its header.

/** In a request with more, the API refuses any image over about 2,000 pixels a side, as most screenshots are. */
export const MAX_IMAGES = 20;

const PATCH_PIXELS = 28;
const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
/** The markers in the range of a JPEG's frame headers that are something else. */
const NOT_FRAMES = [0xc4, 0xc8, 0xcc];

interface ImageSize {
  type: 'png' | 'gif' | 'webp' | 'jpg';
  width: number;
  height: number;
}

/** Undefined for what is no image, or is cut short. */
export function measureImage(bytes: Uint8Array): ImageSize | undefined {
  return measured((offset) => bytes[offset] ?? NaN);
}

/** The API scales an image down until it fits `limit` tokens. One whose header cannot be read counts as that many. */
export function imageTokens(base64: string, limit: number): number {
  const size = measured((offset) => byteIn(base64, offset));
  return size ? Math.min(Math.ceil(size.width / PATCH_PIXELS) * Math.ceil(size.height / PATCH_PIXELS), limit) : limit;
}

function byteIn(base64: string, offset: number): number {
  const first = Math.floor((offset * 4) / 3);
  const [high, low] = [first, first + 1].map((index) => BASE64.indexOf(base64[index] ?? '=')) as [number, number];
  return high < 0 || low < 0 ? NaN : ((high * 64 + low) >> (4 - 2 * (offset % 3))) & 0xff;
}

function measured(byteAt: (offset: number) => number): ImageSize | undefined {
  const size = headerOf(byteAt);
  return size && size.width > 0 && size.height > 0 ? size : undefined;
}

/** The libraries for this need Node's `Buffer`, which the plugin lacks. A byte past the end is NaN. */
function headerOf(byteAt: (offset: number) => number): ImageSize | undefined {
  const bytes = (from: number, length: number): number[] => Array.from({ length }, (_, index) => byteAt(from + index));
  const big = (from: number, length: number): number => bytes(from, length).reduce((sum, byte) => sum * 256 + byte);
  const little = (from: number, length: number): number =>
    bytes(from, length).reduceRight((sum, byte) => sum * 256 + byte);
  const has = (from: number, text: string): boolean => String.fromCharCode(...bytes(from, text.length)) === text;

  if (has(1, 'PNG') && has(12, 'IHDR')) return { type: 'png', width: big(16, 4), height: big(20, 4) };
  if (has(0, 'GIF8')) return { type: 'gif', width: little(6, 2), height: little(8, 2) };
  if (has(8, 'WEBPVP8X')) return { type: 'webp', width: little(24, 3) + 1, height: little(27, 3) + 1 };
  if (has(8, 'WEBPVP8 ')) return { type: 'webp', width: little(26, 2) % 2 ** 14, height: little(28, 2) % 2 ** 14 };
  if (has(8, 'WEBPVP8L')) {
    const bits = little(21, 4);
    return { type: 'webp', width: (bits % 2 ** 14) + 1, height: (Math.floor(bits / 2 ** 14) % 2 ** 14) + 1 };
  }
  if (big(0, 2) !== 0xffd8) return undefined;
  for (let at = 2; byteAt(at) === 0xff; at += byteAt(at + 1) === 0xff ? 1 : 2 + big(at + 2, 2)) {
    const marker = byteAt(at + 1);
    if (marker >> 4 === 0xc && !NOT_FRAMES.includes(marker))
      return { type: 'jpg', width: big(at + 7, 2), height: big(at + 5, 2) };
  }
  return undefined;
}
