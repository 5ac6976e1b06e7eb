// `squashline run` with nobody at the terminal: what it answers, and that it leaves nothing running.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { StandIn } from '../support/api/stand-in';
import { answer, call } from '../support/harness';
import { isRunning } from '../support/processes';
import { scratchFolder } from '../support/transcript-builder';
import { isWindows } from '../support/platform';

const home = mkdtempSync(join(tmpdir(), 'squashline-'));
const cli = join(home, 'cli.js');

beforeAll(() => build({ entryPoints: ['src/cli/main.ts'], outfile: cli, bundle: true, platform: 'node' }));
afterAll(() => rmSync(home, { recursive: true }));

async function run(flags: string[], ...replies: Parameters<StandIn['script']>) {
  const api = await StandIn.start({ clock: Date.now });
  onTestFinished(() => api.close());
  api.script(...replies);
  const cwd = scratchFolder();
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ANTHROPIC_API_KEY: api.key };
  const child = spawn(process.execPath, [cli, 'run', 'Go.', '--base-url', api.url, ...flags], {
    cwd,
    env,
    stdio: 'ignore',
  });
  return { child, cwd, ended: once(child, 'exit'), lastSent: () => JSON.stringify(api.requests.at(-1)!.body.messages) };
}

test.each([
  [[], 'Do not carry it out'],
  [['--yes'], 'The user approved the plan'],
])('with %j a question is left to the agent, and a plan is decided', async (flags, told) => {
  const ask = call('ask', { questions: [{ question: 'Which?', options: [{ label: 'A' }] }] });
  const { ended, lastSent } = await run(flags, ask, call('plan', { plan: '# Do it' }), answer());
  expect((await ended)[0]).toBe(0);
  expect(lastSent()).toContain('Nobody is there to answer. Choose what is most sensible');
  expect(lastSent()).toContain(told);
});

/** A child that ignores SIGTERM, one in a group of its own, and the shell. */
const tree = `(trap '' TERM; exec sleep 600) & echo $! >> pids; set -m; sleep 600 & echo $! $$ >> pids; wait`;

test.skipIf(isWindows).each(['its answer', 'SIGTERM', 'SIGKILL'] as const)(
  'no process of a job or a command outlives a run that ends by %s',
  { timeout: 90_000 },
  async (end) => {
    const last = end === 'its answer' ? 'while [ "$(wc -w < pids)" -lt 3 ]; do sleep 0.1; done' : tree;
    const replies = [call('bash', { command: tree, background: true }), call('bash', { command: last }), answer()];
    const { child, cwd, ended } = await run(['--yes'], ...replies);
    const pids = () => readFileSync(join(cwd, 'pids'), { encoding: 'utf8', flag: 'a+' }).match(/\d+/g) ?? [];
    await vi.waitUntil(() => pids().length === (end === 'its answer' ? 3 : 6), 40_000);
    if (end !== 'its answer') child.kill(end);
    await ended;
    await expect.poll(() => pids().filter(isRunning), { timeout: 30_000 }).toEqual([]);
  },
);
