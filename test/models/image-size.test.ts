import { expect, test } from 'vitest';
import { imageTokens, measureImage } from '../../src/models/image-tokens';

const webp = (chunk: string) => `5249464600000000${Buffer.from(`WEBP${chunk}`).toString('hex')}00000000`;

test.each([
  ['png', '89504e470d0a1a0a0000000d49484452' + '00000230' + '00000118'],
  ['gif', '474946383961' + '3002' + '1801'],
  ['jpg', 'ffd8' + 'ffe000040000' + 'ffffc400040000' + 'ffc2001108' + '0118' + '0230'],
  ['webp', webp('VP8X') + '00000000' + '2f0200' + '170100'],
  ['webp', webp('VP8 ') + '0000009d012a' + '3042' + '1801'],
  ['webp', webp('VP8L') + '2f' + '2fc24500'],
])('the header of a %s gives its size, unless it is cut short', (type, hex) => {
  const bytes = Buffer.from(hex, 'hex');
  expect(measureImage(bytes)).toEqual({ type, width: 560, height: 280 });
  expect(imageTokens(bytes.toString('base64'), 1000)).toBe(200);
  expect(measureImage(bytes.subarray(0, -1))).toBeUndefined();
  expect(imageTokens(bytes.subarray(0, -1).toString('base64'), 1000)).toBe(1000);
});
