// The token estimate against the API's counts, on transcripts that the fit has not seen.

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fitWeights, predict } from '../scripts/token-fit';
import { type Sample, samplesOf } from '../scripts/token-samples';
import { estimatorFor } from '../src/models/estimate';
import type { Block } from '../src/conversation/blocks';
import { corpusFiles } from '../test/support/corpus';

const LARGE_TURN = 1_000;

interface Result {
  sample: Sample;
  error: number;
}

function resultOf(sample: Sample, estimate: number): Result {
  return { sample, error: Math.abs(estimate / sample.tokens - 1) };
}

/** Each group is estimated with weights fitted on all the others. */
function heldOut(samples: Sample[], groupOf: (sample: Sample) => string): Result[] {
  const parts = new Set(samples.map((sample) => `${sample.tokenizer} ${groupOf(sample)}`));
  return [...parts].flatMap((part) => {
    const hidden = samples.filter((sample) => `${sample.tokenizer} ${groupOf(sample)}` === part);
    const { tokenizer } = hidden[0]!;
    const others = samples.filter(
      (sample) => sample.tokenizer === tokenizer && groupOf(sample) !== groupOf(hidden[0]!),
    );
    if (others.length === 0) return [];
    const weights = fitWeights(others, tokenizer);
    return hidden.map((sample) => resultOf(sample, predict(weights, sample)));
  });
}

function charactersOf(block: Block): number {
  if (block.type === 'tool_result') return block.content.reduce((sum, inner) => sum + charactersOf(inner), 0);
  if (block.type === 'tool_use') return JSON.stringify(block.input).length;
  if (block.type === 'thinking') return block.thinking.length;
  return block.type === 'text' ? block.text.length : 0;
}

function row(results: Result[], isIn = ({ tokens }: Sample): boolean => tokens > LARGE_TURN): Record<string, unknown> {
  const errors = results.flatMap(({ sample, error }) => (isIn(sample) ? [error] : [])).toSorted((a, b) => a - b);
  const at = (share: number): string => `${(errors[Math.floor(errors.length * share)]! * 100).toFixed(1)}%`;
  return { turns: errors.length, 'median error': at(0.5), '90th percentile': at(0.9) };
}

function isJson(line: string): boolean {
  try {
    JSON.parse(line);
    return true;
  } catch {
    return false;
  }
}

/** The least of several runs, in CPU time. */
function milliseconds(work: () => void): number {
  const runs = Array.from({ length: 5 }, () => {
    const start = process.cpuUsage();
    work();
    return process.cpuUsage(start).user / 1_000;
  });
  return Math.min(...runs);
}

async function main(): Promise<void> {
  const files = corpusFiles();
  if (files.length === 0) throw new Error('This benchmark needs recorded conversations in .cache/corpus/claude-code.');
  const samples = await samplesOf(files);
  const results = heldOut(samples, ({ file }) => file);
  const large = (tokenizer: string) => (sample: Sample) => sample.tokens > LARGE_TURN && sample.tokenizer === tokenizer;
  console.log(`Turns over ${LARGE_TURN} tokens, unless the row says otherwise.`);
  console.table({
    'transcript left out': row(results),
    '  older tokenizer': row(results, large('older')),
    '  newer tokenizer': row(results, large('newer')),
    '  smaller turns': row(results, ({ tokens }) => tokens <= LARGE_TURN),
    'owner left out': row(heldOut(samples, ({ file }) => basename(file).split('--')[0]!)),
    'characters ÷ 4': row(
      samples.map((sample) =>
        resultOf(
          sample,
          sample.blocks.reduce((sum, block) => sum + charactersOf(block) / 4, 0),
        ),
      ),
    ),
  });

  const lines = files.flatMap((file) => readFileSync(file, 'utf8').split('\n')).filter(isJson);
  const estimator = estimatorFor('claude-sonnet-5-6');
  const estimating = milliseconds(() => samples.forEach(({ blocks }) => estimator.blocks(blocks)));
  const parsing = milliseconds(() => lines.forEach((line) => JSON.parse(line)));
  console.log(
    `Estimating takes ${estimating.toFixed(0)} ms, and JSON.parse of the same files ${parsing.toFixed(0)} ms.`,
  );
}

void main();
