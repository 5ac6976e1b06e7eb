// What pointing at repeated lines and leaving out noise would have saved on the recorded transcripts' tool output.

import { stripVTControlCharacters } from 'node:util';
import { describeOutcome } from '../src/activity/outcomes';
import { roleOf } from '../src/activity/roles';
import { type EarlierRead, pointingAt } from '../src/agent/tools/files/repeated-lines';
import { printsFiles } from '../src/agent/tools/shell/bash';
import { withoutNoise } from '../src/agent/tools/shell/noise';
import { callsOf, inputOf, outputOf } from '../src/compaction/text/passages';
import { openAnyLog } from '../src/host/open-any-log';
import { corpusFiles } from '../test/support/corpus';
import { generateInputs } from './inputs';

const tally = (): Record<'results' | 'shortened' | 'characters' | 'saved', number> => ({
  results: 0,
  shortened: 0,
  characters: 0,
  saved: 0,
});
const totals = { reads: tally(), commands: tally(), 'checks among them': tally(), 'all tool output': tally() };
const { folder } = generateInputs([]);
let changedVerdicts = 0;

function count(kind: keyof typeof totals, before: string, after: string): void {
  const total = totals[kind];
  total.results++;
  total.shortened += Number(after !== before);
  total.characters += before.length;
  total.saved += before.length - after.length;
}

async function measure(path: string): Promise<void> {
  const { conversation } = await openAnyLog(path, folder);
  const compactedAt = new Set(conversation.conclusions.map(({ to }) => to));
  const reads = new Map<string, EarlierRead[]>();
  for (const turn of conversation.turns.filter(({ abandoned }) => !abandoned)) {
    for (const step of callsOf(turn)) {
      const { call, result } = step;
      const role = roleOf(call.tool);
      // Our own tools take colours out anyway.
      let before = stripVTControlCharacters(outputOf(step));
      let after = before;
      if (role === 'read' && result?.outcome === 'ok') {
        // As our own tool numbers lines.
        before = before.replace(/^ *(\d+)[→\t]/gm, '$1\t');
        const earlier = reads.get(call.target) ?? [];
        after = pointingAt(earlier, before);
        reads.set(call.target, [...earlier, { turn: turn.n, text: after }]);
        count('reads', before, after);
      } else if (role === 'shell' && result) {
        if (!printsFiles(String(inputOf(step)['command']), conversation.cwd)) after = withoutNoise(before);
        count('commands', before, after);
        if (call.check) count('checks among them', before, after);
        const verdict = (text: string): string => JSON.stringify(describeOutcome(call, text, result.body.isError));
        changedVerdicts += Number(verdict(before) !== verdict(after));
      }
      count('all tool output', before, after);
    }
    if (compactedAt.has(turn.n)) reads.clear();
  }
}

async function main(): Promise<void> {
  const files = corpusFiles();
  if (files.length === 0) return console.log('Skipped: the recorded transcripts are not here.');
  for (const path of files) await measure(path);
  const rows = Object.entries(totals).map(([kind, total]) => [
    kind,
    { ...total, share: `${((100 * total.saved) / total.characters).toFixed(1)}%` },
  ]);
  console.table(Object.fromEntries(rows));
  console.log(
    `${files.length} transcripts. Commands whose outcome reads otherwise without the noise: ${changedVerdicts}.`,
  );
}

void main();
