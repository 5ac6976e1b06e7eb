// What the plugin adds to a tool call and to the prompt, in the real client against a loopback server.

import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ClaudeCode, type WireRequest } from '../test/interop/claude-code';
import { buildPlugin } from '../test/interop/plugin-client';
import { read } from '../test/interop/plugin-wire';
import { generateTranscript } from './generate';
import { parseAll, quantile, rounded } from './measure';

const TURNS = 1_000;
const HUGE_TURNS = 4_000;
/** So that every turn fits into the window. */
const LONGEST_TEXT = 500;
const USAGE_SHARE = 1 / 8;
const CALLS = 30;
const ROUNDS = 2;

async function session(
  client: ClaudeCode,
  original: string,
  flags: string[],
): Promise<{ gaps: number[]; first: WireRequest }> {
  const id = randomUUID();
  mkdirSync(dirname(client.transcriptPath(id)), { recursive: true });
  copyFileSync(original, client.transcriptPath(id));
  const times: number[] = [];
  for (let n = 0; n < CALLS; n++) {
    const call = read(client, `file${n}`, 200);
    client.script.push(() => (times.push(performance.now()), [call]));
  }
  const [first] = await client.run(...flags, '--resume', id, '-p', 'Go on.');
  return { gaps: times.slice(1).map((time, index) => time - times[index]!), first: first! };
}

function lighten(path: string): void {
  const light = (key: string, value: unknown): unknown => {
    if (typeof value === 'string') return value.slice(0, LONGEST_TEXT);
    return key.endsWith('_tokens') ? Math.round(Number(value) * USAGE_SHARE) : value;
  };
  writeFileSync(
    path,
    parseAll(path)
      .map((entry) => `${JSON.stringify(entry, light)}\n`)
      .join(''),
  );
}

/** The plugin starts cold, reads the whole file, rebases it and hands the client its rows. */
async function hugeRebase(client: ClaudeCode, plugin: string, debug: string): Promise<Record<string, number>> {
  const id = randomUUID();
  const path = client.transcriptPath(id);
  generateTranscript(path, HUGE_TURNS, 2);
  const { size } = statSync(path);
  await client.run('--plugin-dir', plugin, '--debug-file', debug, '--resume', id, '-p', '/squash 400k');
  if (!readFileSync(path, 'utf8').includes('compact_boundary')) throw new Error(`No rebase: ${client.output}`);
  return {
    'huge transcript, MB': rounded(size / 1e6),
    '/squash on it, reading included, ms': hookTimes(debug, 'command.run')[0]!,
    'its compaction hook, ms': hookTimes(debug, 'session.compact')[0]!,
  };
}

/** As the client logs them. */
function hookTimes(debug: string, event: string): number[] {
  const times = readFileSync(debug, 'utf8').matchAll(
    new RegExp(`squashline@inline ${event} settled in ([\\d.]+)ms`, 'g'),
  );
  return [...times].map(([, milliseconds]) => Number(milliseconds));
}

async function main(): Promise<void> {
  const plugin = await buildPlugin();
  const client = await ClaudeCode.start();
  try {
    const [original, debug] = [join(client.home, 'generated.jsonl'), join(client.home, 'debug.log')];
    generateTranscript(original, TURNS, 1);
    lighten(original);
    const gaps = { without: [] as number[], with: [] as number[] };
    let added = 0;
    for (let round = 0; round < ROUNDS; round++) {
      const bare = await session(client, original, []);
      const plugged = await session(client, original, ['--plugin-dir', plugin]);
      gaps.without.push(...bare.gaps);
      gaps.with.push(...plugged.gaps);
      const size = ({ system, tools, messages }: WireRequest): number =>
        JSON.stringify([system, tools, messages]).length;
      added = size(plugged.first) - size(bare.first);
    }
    await session(client, original, ['--plugin-dir', plugin, '--debug-file', debug]);
    const hooks = hookTimes(debug, 'classic.PostToolBatch');
    console.table({
      turns: TURNS,
      'transcript, MB': rounded(statSync(original).size / 1e6),
      'our hook after a call, median ms': rounded(quantile(hooks, 0.5)),
      'our hook after a call, 90th percentile ms': rounded(quantile(hooks, 0.9)),
      'our hook after the first call, ms': rounded(hooks[0]!),
      'request to request without the plugin, median ms': rounded(quantile(gaps.without, 0.5)),
      'request to request with it, median ms': rounded(quantile(gaps.with, 0.5)),
      'characters added to the prompt': added,
    });
    console.table(await hugeRebase(client, plugin, join(client.home, 'huge.log')));
  } finally {
    client.stop();
  }
}

void main();
