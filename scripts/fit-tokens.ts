// Fits src/models/token-weights.json: npx tsx scripts/fit-tokens.ts [TRANSCRIPT...]

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { corpusFiles } from '../test/support/corpus';
import { fitWeights } from './token-fit';
import { samplesOf } from './token-samples';

const named = process.argv.slice(2);
const files = named.length > 0 ? named : corpusFiles();
if (files.length === 0) throw new Error('Name the Claude Code transcripts to fit on.');

void samplesOf(files).then((samples) => {
  const weights = { older: fitWeights(samples, 'older'), newer: fitWeights(samples, 'newer') };
  writeFileSync(join(import.meta.dirname, '../src/models/token-weights.json'), `${JSON.stringify(weights, null, 2)}\n`);
  console.log(`Fitted on ${samples.length} turns of ${files.length} transcripts.`);
});
