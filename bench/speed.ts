// Every operation through the host's messages and through the command line, at three sizes and on real transcripts.

import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Library } from '../src/storage/library';
import { listTranscripts } from '../src/transcripts/finding/transcript-listing';
import { corpusFiles } from '../test/support/corpus';
import { Bench } from './host-speed';
import { generateInputs, type Input } from './inputs';
import { printBySize, quantile, rounded, time } from './measure';

const CLI = join(import.meta.dirname, '../dist/cli.js');
const CLI_ROUNDS = 3;
const LISTED = 1_000;

async function throughHost(bench: Bench, { log, transcript }: Input): Promise<Record<string, number>> {
  const recorded = await bench.open(transcript);
  const searchAtOnce = await bench.search('timeout');
  const ours = await bench.open(log);
  const stallOpening = bench.takeStall();
  return {
    'log, MB': statSync(log).size / 1e6,
    'transcript: all rows': recorded.all,
    'transcript: against parsing': recorded.all / recorded.parse,
    'log: first rows': ours.first,
    'log: against parsing': ours.first / ours.parse,
    'log: all rows': ours.all,
    'search, the moment that the rows show': searchAtOnce,
    ...(await bench.operations()),
    'longest stall, opening': stallOpening,
    'longest stall, otherwise': bench.takeStall(),
  };
}

async function throughCommandLine(folder: string, { log, transcript }: Input): Promise<Record<string, number>> {
  const preload = join(folder, 'memory.cjs');
  writeFileSync(
    preload,
    "process.on('exit', () => require('fs').writeFileSync(`${__filename}.bytes`, `${process.memoryUsage.rss()}`));",
  );
  const newCopy = (): string => join(folder, `${randomUUID()}.jsonl`);
  const squash = (file: string) => (): string[] => ['squash', file, '--from', '2', '--to', '90', '--out', newCopy()];
  const commands: Record<string, () => string[]> = {
    'log, transcript': () => ['log', transcript],
    'log, our log': () => ['log', log],
    'squash, transcript': squash(transcript),
    'squash, our log': squash(log),
    'log --oneline, transcript': () => ['log', transcript, '--oneline'],
    'rebase, transcript': () => ['rebase', transcript, '--target', '80k', '--out', newCopy()],
    recall: () => ['recall', transcript, 'refresh session'],
    replay: () => ['replay', transcript],
  };
  const row: Record<string, number> = {};
  for (const [name, args] of Object.entries(commands)) {
    const times: number[] = [];
    const run = (): unknown =>
      execFileSync(process.execPath, ['-r', preload, CLI, ...args()], {
        env: { HOME: folder },
        maxBuffer: 2 ** 28,
      });
    for (let round = 0; round < CLI_ROUNDS; round++) times.push(await time(run));
    row[name] = quantile(times, 0.5);
    row[`${name}: MB`] = Number(readFileSync(`${preload}.bytes`, 'utf8')) / 1e6;
  }
  return row;
}

async function listings(folder: string, { log, transcript }: Input): Promise<Record<string, number>> {
  const library = new Library(join(folder, 'library'));
  const project = join(folder, 'claude/projects/-project');
  for (const each of [project, join(folder, 'library')]) mkdirSync(each, { recursive: true });
  for (let n = 0; n < LISTED; n++) {
    copyFileSync(log, library.newPath());
    copyFileSync(transcript, join(project, `${randomUUID()}.jsonl`));
  }
  return {
    'our logs, first time': rounded(await time(() => library.list())),
    'our logs, later': rounded(await time(() => library.list())),
    transcripts: rounded(await time(() => listTranscripts(join(folder, 'claude'), '/project', 'workspace'))),
  };
}

async function main(): Promise<void> {
  const { folder, inputs } = generateInputs([100, 1_000, 10_000]);
  const bench = new Bench(folder);
  const ratios: number[] = [];
  for (const path of corpusFiles()) ratios.push(await bench.open(path).then(({ all, parse }) => all / parse));
  if (ratios.length > 0) {
    console.log(
      `${ratios.length} real transcripts, all rows against parsing: median ${rounded(quantile(ratios, 0.5))}, most ${rounded(Math.max(...ratios))}`,
    );
  }
  bench.takeStall();

  const [byCommand, byMessage] = [new Map(), new Map()];
  for (const input of process.argv.includes('host') ? [] : inputs)
    byCommand.set(input.turns, await throughCommandLine(folder, input));
  for (const input of inputs) byMessage.set(input.turns, await throughHost(bench, input));
  await bench.host.close();
  printBySize('Through the host, in ms', byMessage);
  if (byCommand.size === 0) return;
  printBySize('Through the command line, in ms, and MB resident at exit', byCommand);
  console.log(`Listing ${LISTED} conversations of 100 turns, in ms`, await listings(folder, inputs[0]!));
}

void main();
