// A signature carries all that is needed to check its block, so any stand-in accepts another one's thinking.
import { digest } from './content';
import { reject } from './failure';
import type { Json } from './wire';

export interface Claim {
  id: string;
  /** The fingerprint of everything but thinking ahead of the block. */
  prefix: string;
  /** The thinking block that the model saw last. */
  previous?: string;
  /** The thinking blocks that touch this one in its reply. */
  left?: string;
  right?: string;
  text: string;
  line: string;
  tokens: number;
}

const seal = (payload: string) => digest(`stand-in ${payload}`);

export function sign(claim: Claim): string {
  const payload = Buffer.from(JSON.stringify(claim)).toString('base64');
  return seal(payload) + payload;
}

export function readClaim(block: Json, path: string): Claim {
  const signature: string = block.signature ?? block.data;
  const payload = signature.slice(seal('').length);
  if (signature !== seal(payload) + payload) reject(path, 'Invalid `signature` in `thinking` block');
  return JSON.parse(Buffer.from(payload, 'base64').toString());
}
