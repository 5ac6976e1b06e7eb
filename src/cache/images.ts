// An image's tokens, from the dimensions in its header.

const PATCH_PIXELS = 28;

type Size = [width: number, height: number];

/** The API scales an image down until it fits `limit` tokens. One whose header cannot be read counts as that many. */
export function imageTokens(base64: string, limit: number): number {
  const size = sizeOf(base64);
  if (!size?.every((side) => side > 0)) return limit;
  return Math.min(Math.ceil(size[0] / PATCH_PIXELS) * Math.ceil(size[1] / PATCH_PIXELS), limit);
}

function sizeOf(base64: string): Size | undefined {
  try {
    const head = bytesAt(base64, 0, 30);
    switch (head.getUint16(0)) {
      case 0x8950:
        return [head.getUint32(16), head.getUint32(20)];
      case 0x4749:
        return [head.getUint16(6, true), head.getUint16(8, true)];
      case 0x5249:
        return webpSize(head);
      case 0xffd8:
        return jpegSize(base64);
      default:
        return undefined;
    }
  } catch {
    // Cut short, or not base64.
    return undefined;
  }
}

function webpSize(head: DataView): Size {
  const form = String.fromCharCode(head.getUint8(15));
  if (form === 'X') return [(head.getUint32(23, true) >>> 8) + 1, (head.getUint32(26, true) >>> 8) + 1];
  if (form !== 'L') return [head.getUint16(26, true) & 0x3fff, head.getUint16(28, true) & 0x3fff];
  const bits = head.getUint32(21, true);
  return [(bits & 0x3fff) + 1, ((bits >>> 14) & 0x3fff) + 1];
}

function jpegSize(base64: string): Size | undefined {
  for (let offset = 2; ;) {
    const segment = bytesAt(base64, offset, 9);
    if (segment.getUint8(0) !== 0xff) return undefined;
    const type = segment.getUint8(1);
    const isFrame = type >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(type);
    if (isFrame) return [segment.getUint16(7), segment.getUint16(5)];
    offset += type === 0xff ? 1 : 2 + segment.getUint16(2);
  }
}

/** Decodes only these bytes: an image can be megabytes long. */
function bytesAt(base64: string, offset: number, length: number): DataView {
  const text = atob(base64.slice(Math.floor(offset / 3) * 4, Math.ceil((offset + length) / 3) * 4));
  return new DataView(Uint8Array.from(text, (character) => character.charCodeAt(0)).buffer, offset % 3);
}
