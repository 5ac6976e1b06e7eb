// What the token estimate counts. The fit and the estimate share this file, so they cannot drift apart.

import type { Block } from '../conversation/blocks';

/** Each character counts as one of these, by its own kind and the characters just before it. */
const CHARACTER_FEATURES = [
  'wordStart',
  'wordAfterSpace',
  'letter2',
  'letter3',
  'letter4',
  'letter5',
  'letter6',
  'lateLetter',
  'capital',
  'capitalInWord',
  'capitalRun',
  'letterAfterDigit',
  'digit',
  'digitRun',
  'space',
  'spaceRun',
  'tab',
  'tabRun',
  'newline',
  'newlineRun',
  'mark',
  'mark2',
  'mark3',
  'markRun',
  'otherLetter',
  'symbol',
  'symbolRun',
  'ideograph',
  'surrogate',
] as const;

export const FEATURES = [
  ...CHARACTER_FEATURES,
  'textBlock',
  'call',
  'parameter',
  'result',
  'signatureCharacter',
] as const;

export type Feature = (typeof FEATURES)[number];

const KINDS = [
  ['lower', /[a-z]/],
  ['upper', /[A-Z]/],
  ['digit', /\d/],
  ['space', / /],
  ['tab', /\t/],
  ['newline', /[\r\n]/],
  ['mark', /[!-~]/],
] as const;

type Kind = (typeof KINDS)[number][0] | 'otherLetter' | 'symbol' | 'ideograph' | 'surrogate';

const KIND_NAMES: Kind[] = ['symbol', 'otherLetter', 'ideograph', 'surrogate', ...KINDS.map(([kind]) => kind)];
const KIND_BITS = 4;
const PIECE = 128;

/** The opening of a signature is a header of fixed size; the encrypted reasoning follows. */
const SIGNATURE_HEADER = 280;

function featureOf(kind: Kind, previous: Feature): Feature {
  const inWord = /^(word|letter\d|lateLetter)/.test(previous);
  const following = (...run: Feature[]): Feature => run[Math.min(run.indexOf(previous) + 1, run.length - 1)]!;
  if ((kind === 'lower' || kind === 'upper') && previous.startsWith('digit')) return 'letterAfterDigit';
  switch (kind) {
    case 'lower':
      if (previous === 'space') return 'wordAfterSpace';
      if (!inWord && !/^(capital|letter)/.test(previous)) return 'wordStart';
      return following('letter2', 'letter3', 'letter4', 'letter5', 'letter6', 'lateLetter');
    case 'upper':
      if (previous.startsWith('capital')) return 'capitalRun';
      return inWord ? 'capitalInWord' : 'capital';
    case 'mark':
      return following('mark', 'mark2', 'mark3', 'markRun');
    case 'digit':
    case 'space':
    case 'tab':
    case 'newline':
    case 'symbol':
      return following(kind, `${kind}Run`);
    default:
      return kind;
  }
}

function kindTable(): Uint8Array {
  const table = new Uint8Array(0x1_0000)
    .fill(KIND_NAMES.indexOf('otherLetter'), 0xc0, 0x2000)
    .fill(KIND_NAMES.indexOf('ideograph'), 0x2e80, 0xd800)
    .fill(KIND_NAMES.indexOf('surrogate'), 0xd800, 0xe000);
  for (let code = 0; code < 128; code++) {
    const kind = KINDS.find(([, pattern]) => pattern.test(String.fromCharCode(code)))?.[0];
    if (kind) table[code] = KIND_NAMES.indexOf(kind);
  }
  return table;
}

function stepTable(): Uint8Array {
  const table = new Uint8Array(CHARACTER_FEATURES.length << KIND_BITS);
  CHARACTER_FEATURES.forEach((previous, row) => {
    KIND_NAMES.forEach((kind, column) => {
      table[(row << KIND_BITS) | column] = FEATURES.indexOf(featureOf(kind, previous));
    });
  });
  return table;
}

const KIND_OF = kindTable();
const STEP = stepTable();
const AT = Object.fromEntries(FEATURES.map((name, index) => [name, index])) as Record<Feature, number>;

/**
 * Adds to `counts`, which is indexed like FEATURES. Two table look-ups a character, and no branch.
 * With a `stride` above 1, one piece of a long text stands for that many.
 */
export function countText(text: string, counts: Int32Array, stride = 1): void {
  let feature = AT.newline;
  for (let start = 0; start < text.length;) {
    const weight = Math.max(1, Math.min(stride, Math.floor((text.length - start) / PIECE)));
    for (let index = start, end = Math.min(start + PIECE, text.length); index < end; index++) {
      feature = STEP[(feature << KIND_BITS) | KIND_OF[text.charCodeAt(index)]!]!;
      counts[feature]! += weight;
    }
    start += weight * PIECE;
  }
}

/** Images are not counted by features, so each one's data is handed to `onImage`. */
export function countBlocks(
  blocks: readonly Block[],
  counts: Int32Array,
  onImage: (data: string) => void,
  stride = 1,
): void {
  for (const block of blocks) {
    switch (block.type) {
      case 'text':
        counts[AT.textBlock]!++;
        countText(block.text, counts, stride);
        break;
      case 'image':
        onImage(block.source.data);
        break;
      case 'thinking':
        countThinking(block.thinking, block.signature, counts);
        break;
      case 'redacted_thinking':
        countThinking('', block.data, counts);
        break;
      case 'tool_use':
        counts[AT.call]!++;
        countText(block.name, counts);
        for (const [name, value] of Object.entries(block.input)) {
          counts[AT.parameter]!++;
          countText(name, counts);
          countText(typeof value === 'string' ? value : (JSON.stringify(value) ?? ''), counts, stride);
        }
        break;
      case 'tool_result':
        counts[AT.result]!++;
        countBlocks(block.content, counts, onImage, stride);
        break;
    }
  }
}

/** The text may be a summary or empty. What is billed is the reasoning inside the signature. */
function countThinking(text: string, signature: string, counts: Int32Array): void {
  if (signature.length > text.length)
    counts[AT.signatureCharacter]! += Math.max(signature.length - SIGNATURE_HEADER, 8);
  else countText(text, counts);
}
