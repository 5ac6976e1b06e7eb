// How quickly a rebase opens and answers, and what a target of 80K does to recorded conversations.

import { basename, join } from 'node:path';
import { inOneGo } from '../src/conversation/long-work';
import { Engine } from '../src/engine';
import { openAnyLog } from '../src/host/open-any-log';
import { Catalog } from '../src/models/catalog';
import { commit } from '../src/rewrite/commit';
import { Rebase } from '../src/rewrite/rebase/rebase';
import { Episodes } from '../src/strategy/episodes/episodes';
import { writeSquashed } from '../src/transcripts/copy/writer';
import { Transcript } from '../src/transcripts/transcript';
import { corpusFiles } from '../test/support/corpus';
import { generateInputs } from './inputs';
import { quantile, rounded, time } from './measure';

const TARGET = 80_000;
const LARGE = 150_000;
const MOVES = 50;

const { folder, inputs } = generateInputs(process.argv.includes('corpus') ? [] : [500, 10_000]);

async function opened(engine: Engine): Promise<{ rebase: Rebase; times: Record<string, number> }> {
  const { conversation } = engine;
  let rebase!: Rebase;
  const open = await time(() => {
    rebase = inOneGo(Rebase.open(engine, conversation.reader(Episodes).all));
    rebase.plan();
  });
  const moves: number[] = [];
  for (let move = 0; move < MOVES; move++)
    moves.push(await time(() => rebase.plan(conversation.contextTokens * 0.9 ** move)));
  const times = {
    'open ms': rounded(open),
    'move ms': rounded(quantile(moves, 0.5)),
    worst: rounded(Math.max(...moves)),
  };
  return { rebase, times: { turns: conversation.turns.length, rows: rebase.rows.length, ...times } };
}

const options = { catalog: new Catalog(), now: Date.now };

async function onRecorded(): Promise<void> {
  const recorded: Record<string, object> = {};
  for (const path of [...corpusFiles(), ...corpusFiles('claude-code-edge')]) {
    const transcript = await Transcript.open(path).catch(() => undefined);
    if (!transcript || transcript.conversation.contextTokens <= LARGE) continue;
    const engine = new Engine(transcript, options);
    const before = engine.conversation.contextTokens;
    const { rebase, times } = await opened(engine);
    const start = performance.now();
    const { prepared, tokensAfter, choices, cuts } = inOneGo(rebase.previewTarget(TARGET));
    const preview = rounded(performance.now() - start);
    if (prepared) commit(engine, prepared);
    const copy = await writeSquashed(transcript, join(folder, basename(path)));
    recorded[basename(path, '.jsonl')] = {
      ...times,
      'preview ms': preview,
      before,
      previewed: tokensAfter,
      reopened: (await Transcript.open(copy.path)).conversation.contextTokens,
      'squash/trim/pick': ['squash', 'trim', 'pick']
        .map((wanted) => choices.filter(({ action }) => action === wanted).length)
        .join('/'),
      'open cut': cuts.filter(({ last }) => !rebase.rows[last]!.concluded).length,
    };
  }
  console.log(`Recorded conversations over ${LARGE} tokens, to a target of ${TARGET}`);
  console.table(recorded);
}

async function onGenerated(): Promise<void> {
  const generated: Record<string, object> = {};
  for (const input of inputs) {
    for (const kind of ['log', 'transcript'] as const)
      generated[`${kind} of ${input.turns}`] = (await opened(new Engine(await openAnyLog(input[kind]), options))).times;
  }
  if (inputs.length === 0) return;
  console.log('Generated conversations');
  console.table(generated);
}

void onRecorded().then(onGenerated);
