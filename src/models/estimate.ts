// Token counts without a tokenizer: a weighted sum of features, fitted per tokenizer by scripts/fit-tokens.ts.

import type { Block } from '../conversation/blocks';
import { countBlocks, countText, type Feature, FEATURES } from './text-features';
import { imageTokens } from './image-tokens';
import WEIGHTS from './token-weights.json';

export interface Estimator {
  text(text: string): number;
  blocks(blocks: readonly Block[]): number;
}

/** `newer` came with Opus 4.7, and makes about 30% more tokens of the same text. */
export type Tokenizer = 'older' | 'newer';

export const IMAGE_LIMITS: Record<Tokenizer, number> = { older: 1_568, newer: 4_784 };

const VECTORS: Record<Tokenizer, Float64Array> = { older: vectorOf(WEIGHTS.older), newer: vectorOf(WEIGHTS.newer) };
const counts = new Int32Array(FEATURES.length);

export function tokenizerOf(model: string): Tokenizer {
  return /claude-(3|[a-z]+-4(?![-.][7-9]\b))/.test(model) ? 'older' : 'newer';
}

/** `calibration` scales the fitted part; an image's size is a rule, and is left alone. `stride` trades accuracy for speed. */
export function estimatorFor(model: string, calibration = 1, stride = 1): Estimator {
  const tokenizer = tokenizerOf(model);
  const weights = VECTORS[tokenizer];
  const weigh = (): number => {
    let sum = 0;
    for (let index = 0; index < counts.length; index++) sum += counts[index]! * weights[index]!;
    return Math.ceil(sum * calibration);
  };
  return {
    text(text) {
      countText(text, counts.fill(0), stride);
      return weigh();
    },
    blocks(blocks) {
      let images = 0;
      countBlocks(blocks, counts.fill(0), (data) => (images += imageTokens(data, IMAGE_LIMITS[tokenizer])), stride);
      return weigh() + images;
    },
  };
}

function vectorOf(weights: Record<Feature, number>): Float64Array {
  return Float64Array.from(FEATURES, (feature) => weights[feature]);
}
