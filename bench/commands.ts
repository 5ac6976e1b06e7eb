// What a shell command costs beyond its own time, in workspaces of two sizes. Most of it is finding what changed.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startEvent } from '../src/agent/start';
import { findRipgrep } from '../src/agent/tools/search/ripgrep';
import { Toolbox } from '../src/agent/tools/toolbox';
import { Conversation } from '../src/conversation/conversation';
import { DEFAULT_MODEL } from '../src/models/catalog';
import { quantile, rounded, time } from './measure';

const COMMANDS = { 'only reads': 'cat 0/0.ts', 'may write': 'date >> 0/0.ts' };
const RUNS = 9;

async function measure(files: number): Promise<Record<string, number>> {
  const cwd = mkdtempSync(join(tmpdir(), 'squashline-bench-'));
  try {
    for (let file = 0; file < files; file++) {
      const folder = join(cwd, `${file % 400}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `${file}.ts`), `export const value = ${file};\n`.repeat(60));
    }
    const env = { PATH: process.env.PATH, HOME: cwd };
    const toolbox = new Toolbox({ cwd, env, ripgrep: findRipgrep(), secrets: () => [] });
    const conversation = new Conversation(startEvent({ at: 0, cwd, model: DEFAULT_MODEL, rules: '' }));
    const row: Record<string, number> = { files };
    for (const [name, command] of Object.entries(COMMANDS)) {
      const run = async (): Promise<void> => {
        const call = await toolbox.prepare(
          { type: 'tool_use', id: 'call', name: 'bash', input: { command } },
          conversation,
        );
        await call.run(new AbortController().signal, () => {});
      };
      const times: number[] = [];
      while (times.length < RUNS) times.push(await time(run));
      row[`${name}: first, ms`] = rounded(times[0]!);
      row[`${name}: median, ms`] = rounded(quantile(times, 0.5));
    }
    return row;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

async function main(): Promise<void> {
  console.table([await measure(1_000), await measure(40_000)]);
}

void main();
