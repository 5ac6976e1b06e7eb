// Reopening a log, against parsing its content once. Also the time of an append and of listing a library.

import { copyFileSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { Library } from '../src/storage/library';
import { openLog } from '../src/storage/log-file';
import { generateLog } from './generate';

const ROUNDS = 7;
const APPENDS = 200;
const LIBRARY_SIZE = 1_000;

async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]!;
}

function parseAll(path: string): unknown[] {
  const bytes = readFileSync(path);
  const parsed: unknown[] = [];
  for (let start = 0, end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start)) {
    parsed.push(JSON.parse(bytes.toString('utf8', start, end)));
  }
  return parsed;
}

async function measureLog(folder: string, turns: number): Promise<object> {
  const path = join(folder, `${turns}.jsonl`);
  generateLog(path, turns, 1);
  const parses: number[] = [];
  const opens: number[] = [];
  const stalls: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    parses.push(await time(() => parseAll(path)));
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    opens.push(await time(async () => (await openLog(path)).conversation.context));
    delay.disable();
    stalls.push(delay.max / 1e6);
  }
  const journal = await openLog(path);
  const appends: number[] = [];
  for (let n = 0; n < APPENDS; n++) {
    const note = { type: 'note', at: n, turn: turns, tokens: 2_500, body: { text: 'word '.repeat(2_000) } } as const;
    appends.push(await time(() => journal.append(note)));
  }
  const [parse, open] = [quantile(parses, 0.5), quantile(opens, 0.5)];
  return {
    turns,
    MB: Math.round(statSync(path).size / 1e6),
    'parse ms': Math.round(parse),
    'reopen ms': Math.round(open),
    ratio: Number((open / parse).toFixed(2)),
    'longest stall ms': Math.round(Math.max(...stalls)),
    'append p95 ms': Number(quantile(appends, 0.95).toFixed(2)),
  };
}

async function measureLibrary(folder: string): Promise<object> {
  const library = new Library(join(folder, 'library'));
  const first = library.newPath();
  generateLog(first, 20, 1);
  for (let n = 1; n < LIBRARY_SIZE; n++) copyFileSync(first, library.newPath());
  return {
    'logs of 20 turns': LIBRARY_SIZE,
    'first list ms': Math.round(await time(() => library.list())),
    'next list ms': Math.round(await time(() => library.list())),
  };
}

async function main(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'squashline-bench-'));
  try {
    console.table([await measureLog(folder, 1_000), await measureLog(folder, 10_000)]);
    console.table([await measureLibrary(folder)]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

void main();
