// Kills the real command line at seeded points. Each later run continues the same log, under the stand-in's rules.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import type { Conversation } from '../../src/conversation/conversation';
import { unansweredCalls } from '../../src/conversation/turn';
import { readLog } from '../../src/storage/log-file';
import { type Reply, StandIn } from '../support/api/stand-in';

const LOGS = 20;
const KILLS_PER_LOG = 10;
const KINDS = ['streaming', 'tool', 'squash', 'write'] as const;
const REPLIES = 5;
/** One run stores at least this many appends. */
const APPENDS = 18;
const TOOL_MS = 40;

interface Point {
  kind: (typeof KINDS)[number];
  /** Both from 0 to 1: which reply, tool or append, and how far into it. */
  which: number;
  depth: number;
}

const share = fc.noBias(fc.nat(999)).map((n) => n / 1_000);
const points: Point[] = fc
  .sample(fc.tuple(share, share), { seed: 8, numRuns: LOGS * KILLS_PER_LOG })
  .map(([which, depth], index) => ({ kind: KINDS[index % KINDS.length]!, which, depth }));

/** A signal from outside almost never lands inside a write, so this preload sends it from there. */
const CUT_A_WRITE = `
const fs = require('node:fs');
const { holding, skip, depth } = JSON.parse(process.env.CUT);
const write = fs.writeSync;
let seen = 0;
fs.writeSync = (fd, bytes, ...rest) => {
  if (!bytes.includes(holding) || seen++ < skip) return write(fd, bytes, ...rest);
  write(fd, bytes, 0, Math.min(bytes.length, Math.max(0, Math.round(bytes.length * (depth * 1.4 - 0.2)))));
  process.kill(process.pid, 'SIGKILL');
};`;

let root: string;

beforeAll(async () => {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'squashline-kill-')));
  fs.mkdirSync(join(root, 'home'));
  fs.writeFileSync(join(root, 'cut.cjs'), CUT_A_WRITE);
  const entry = join(import.meta.dirname, '../../src/cli/main.ts');
  await build({ entryPoints: [entry], bundle: true, platform: 'node', outfile: join(root, 'cli.cjs') });
});

afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

/** Reads, runs a command, squashes, runs another, answers. Each command leaves its own mark in ran.txt. */
function task(run: number, promptTurn: number): Reply[] {
  const bash = (mark: string) => ({
    name: 'bash',
    input: { command: `echo ${mark} >> ran.txt; sleep ${TOOL_MS / 1_000}` },
  });
  const read = (name: string) => ({ name: 'read', input: { path: `${name}${run}.txt` } });
  const squash = {
    name: 'compact_scope',
    input: { summary: `Run ${run} found nothing.`, discard_from: promptTurn + 1 },
  };
  return [
    { thinking: 'Both files matter.', text: 'I will read both files first.', calls: [read('a'), read('b')] },
    { thinking: 'Now try it.', calls: [bash(`run${run}-0`)] },
    { text: 'That settles it.', calls: run % 2 ? [squash] : [squash, bash(`run${run}-beside`)] },
    { thinking: 'Once more.', calls: [bash(`run${run}-1`)] },
    { thinking: 'Say so.', text: 'Nothing was wrong in either file, and both commands ran.' },
  ];
}

function marksIn(project: string) {
  return fs.readFileSync(join(project, 'ran.txt'), 'utf8').split('\n').filter(Boolean);
}

async function runOnce(api: StandIn, project: string, run: number, point?: Point) {
  for (const name of ['a', 'b']) {
    const lines = Array.from({ length: 300 }, (_, n) => `line ${n} of a file that says very little`);
    fs.writeFileSync(join(project, `${name}${run}.txt`), lines.join('\n'));
  }
  const cut = {
    squash: { holding: '"type":"squash"', skip: 0 },
    write: { holding: '{"seq":', skip: 1 + Math.floor((point?.which ?? 0) * APPENDS) },
  }[point?.kind as string];
  const args = ['run', `Task ${run}`, '--yes', '--base-url', api.url, '--log', `${project}.jsonl`];
  const child = spawn(
    process.execPath,
    [...(cut ? ['-r', join(root, 'cut.cjs')] : []), join(root, 'cli.cjs'), ...args],
    {
      cwd: project,
      env: {
        PATH: '/usr/bin:/bin',
        HOME: join(root, 'home'),
        ANTHROPIC_API_KEY: api.key,
        CUT: JSON.stringify({ ...cut, depth: point?.depth }),
      },
    },
  );
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  const killAfter = (ms: number) => void sleep(ms).then(() => child.kill('SIGKILL'));

  let replies: Reply[] | undefined;
  let step = 0;
  api.respond(({ body }) => {
    replies ??= task(run, Number([...JSON.stringify(body.messages).matchAll(/\[end of turn (\d+)\]/g)].at(-1)![1]));
    const index = step++;
    const reply = replies[index]!;
    if (point?.kind !== 'streaming' || index !== Math.floor(point.which * REPLIES)) return reply;
    killAfter(point.depth * 40);
    return { ...reply, chunkDelayMs: 3, fault: 'stall', afterEvents: -1 };
  });
  const mark = point?.kind === 'tool' ? `run${run}-${Math.floor(point.which * 2)}` : undefined;
  const watcher = fs.watch(join(project, 'ran.txt'), () => {
    if (mark && marksIn(project).includes(mark)) killAfter(point!.depth * TOOL_MS * 0.8);
  });

  const [code, signal] = await once(child, 'close');
  watcher.close();
  return { output, end: signal ?? code };
}

function expectPrintedTurnsKept(conversation: Conversation, output: string) {
  for (const [, n] of output.matchAll(/^\s*[│○]\s+(\d+)\s/gm)) {
    expect(conversation.turn(Number(n)), `turn ${n}`).toBeDefined();
    expect(unansweredCalls(conversation.turn(Number(n)))).toEqual([]);
  }
  for (const [, from] of output.matchAll(/^\s*▣\s+(\d+)/gm))
    expect(conversation.conclusionAt(Number(from))).toBeDefined();
}

function startedMarks({ turns }: Conversation) {
  return turns.flatMap((turn) =>
    turn.kind === 'reply'
      ? turn.event.calls.filter(({ id }) => turn.started.includes(id)).map(({ target }) => target.split(' ')[1])
      : [],
  );
}

it.skipIf(process.platform === 'win32').each(Array.from({ length: LOGS }, (_, log) => log))(
  `survives ${KILLS_PER_LOG} kills, and then finishes a task (log %d)`,
  async (log) => {
    const api = await StandIn.start();
    onTestFinished(() => api.close());
    const project = join(root, `project-${log}`);
    fs.mkdirSync(project);
    fs.writeFileSync(join(project, 'ran.txt'), '');
    let earlier: unknown[] = [];

    const own = points.slice(log * KILLS_PER_LOG, (log + 1) * KILLS_PER_LOG);
    for (const [run, point] of [...own, undefined].entries()) {
      const { output, end } = await runOnce(api, project, run, point);
      expect(api.rejected.map(({ error }) => error)).toEqual([]);
      expect(end, `${JSON.stringify(point)}\n${output}`).toBe(point ? 'SIGKILL' : 0);

      const conversation = await readLog(`${project}.jsonl`);
      expect(conversation.events.slice(0, earlier.length)).toEqual(earlier);
      earlier = conversation.events;
      expectPrintedTurnsKept(conversation, output);
      const marks = marksIn(project);
      expect(marks).toEqual([...new Set(marks)]);
      expect(startedMarks(conversation)).toEqual(expect.arrayContaining(marks));
      if (point) continue;

      expect(output.match(/^\s*[│○]\s+\d+\s/gm)!.length).toBeGreaterThanOrEqual(REPLIES);
      expect(output).toMatch(/^\s*▣\s+\d+/m);
      expect(conversation.turns.flatMap(unansweredCalls)).toEqual([]);
    }
  },
);
