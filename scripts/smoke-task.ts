// A small made-up job for a real model, which it can finish only if its own squash kept what it had found.

import { randomInt } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { wordsOf } from '../src/compaction/text/passages';
import type { Conversation } from '../src/conversation/conversation';
import { oneLine } from '../src/conversation/format';
import { formatRange } from '../src/conversation/range';
import { isAnswer } from '../src/conversation/turn';
import type { Check } from './smoke-checks';

const LOGS = ['monday.log', 'tuesday.log', 'wednesday.log'];

export const TASK = `Read ${LOGS.join(', ')} whole, one in each reply, and find the one job that failed. Then squash those reads with compact_scope. After that, and with no further read, tell me the job's error code.`;

export interface Outcome {
  checks: Check[];
  dollars?: number;
}

export interface Trial {
  /** Temporary, with `project` inside it. */
  folder: string;
  project: string;
  /** New in each run, so that it can only come from the logs. */
  code: string;
}

export async function inTrial(work: (trial: Trial) => Promise<Outcome>): Promise<Outcome> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'squashline-smoke-')));
  try {
    const project = join(folder, 'project');
    const code = `E${randomInt(100_000, 1_000_000)}`;
    mkdirSync(project);
    for (const [day, name] of LOGS.entries()) {
      const lines = Array.from({ length: 150 }, (_, n) =>
        day === 1 && n === 97
          ? `job ${day}-${n} failed with error code ${code}`
          : `job ${day}-${n} copied ${n * 37} records to the archive in ${n % 9} seconds`,
      );
      writeFileSync(join(project, name), `${lines.join('\n')}\n`);
    }
    return await work({ folder, project, code });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function judgeTrial(conversation: Conversation, { code }: Trial): Check[] {
  const own = conversation.conclusions.filter(({ squash }) => squash.author === 'agent');
  const last = conversation.turns.at(-1);
  const answer = last && isAnswer(last) ? wordsOf(last) : '';
  return [
    {
      name: 'The model squashes with compact_scope',
      passed: own.length > 0,
      remark:
        own.length > 0
          ? `turns ${own.map(formatRange).join(', ')}`
          : `its last words: ${oneLine(answer, 200) || 'none'}`,
    },
    { name: 'Its summary keeps the finding', passed: own.some(({ squash }) => squash.body.summary.includes(code)) },
    { name: 'It finishes the job afterwards', passed: own.length > 0 && answer.includes(code) },
  ];
}
