// A non-negative linear fit of relative error. It is robust, because clients add text that transcripts do not record.

import type { Tokenizer } from '../src/models/estimate';
import { type Feature, FEATURES } from '../src/models/text-features';
import type { Sample } from './token-samples';

export type Weights = Record<Feature, number>;

const ROUNDS = 30;
const SWEEPS = 200;
/** Added to a turn's size, so that tiny turns do not rule the fit. */
const SIZE_FLOOR = 500;
/** An error counts for less and less beyond this share. */
const TYPICAL_ERROR = 0.04;
/** How firmly a weight is held near its guess. It decides only the features that the samples hardly have. */
const PULL = 0.02;

/** Rough tokens per feature for the older tokenizer. Any feature not named starts at LATER_CHARACTER. */
const GUESSES: Partial<Weights> = {
  wordStart: 1,
  wordAfterSpace: 0.8,
  capital: 1,
  capitalInWord: 1,
  letterAfterDigit: 1,
  digit: 1,
  tab: 1,
  newline: 1,
  mark: 1,
  otherLetter: 0.5,
  symbol: 1.3,
  symbolRun: 0.5,
  ideograph: 1,
  surrogate: 1.3,
  textBlock: 3,
  call: 25,
  parameter: 12,
  result: 20,
};
const LATER_CHARACTER = 0.15;

export function predict(weights: Weights, sample: Sample): number {
  return FEATURES.reduce((sum, name, index) => sum + weights[name] * sample.counts[index]!, sample.imageTokens);
}

/** Iteratively reweighted least squares, with Cauchy weights. */
export function fitWeights(all: readonly Sample[], tokenizer: Tokenizer): Weights {
  const samples = all.filter((sample) => sample.tokenizer === tokenizer);
  const guesses = FEATURES.map((name) => GUESSES[name] ?? LATER_CHARACTER);
  const weights = [...guesses];
  for (let round = 0; round < ROUNDS; round++) {
    const pulls = guesses.map((guess) => PULL / Math.max(guess, 1) ** 2);
    const products = pulls.map((pull, row) => Float64Array.from(pulls, (_, column) => (row === column ? pull : 0)));
    const targets = pulls.map((pull, row) => pull * guesses[row]!);
    for (const { counts, tokens, imageTokens } of samples) {
      const scale = tokens + SIZE_FLOOR;
      const error = (dot(weights, counts) + imageTokens - tokens) / scale;
      const trust = 1 / (1 + (error / TYPICAL_ERROR) ** 2) / scale ** 2;
      products.forEach((product, row) => {
        const factor = trust * counts[row]!;
        targets[row]! += factor * (tokens - imageTokens);
        for (let column = 0; column < counts.length; column++) product[column]! += factor * counts[column]!;
      });
    }
    descend(weights, products, targets);
  }
  return Object.fromEntries(FEATURES.map((name, index) => [name, Number(weights[index]!.toFixed(3))])) as Weights;
}

/** Solves the normal equations one weight at a time, keeping each at zero or above. */
function descend(weights: number[], products: Float64Array[], targets: number[]): void {
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    products.forEach((product, row) => {
      weights[row] = Math.max(0, weights[row]! + (targets[row]! - dot(weights, product)) / product[row]!);
    });
  }
}

function dot(weights: number[], values: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < weights.length; index++) sum += weights[index]! * values[index]!;
  return sum;
}
