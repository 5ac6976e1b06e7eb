import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { generateLog, generateTranscript } from './generate';

export interface Input {
  turns: number;
  log: string;
  transcript: string;
}

/** Generated conversations in a folder that goes when the process ends. `SEED` picks other ones. */
export function generateInputs(sizes: number[]): { folder: string; inputs: Input[] } {
  const folder = mkdtempSync(join(tmpdir(), 'squashline-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const seed = Number(process.env.SEED ?? 1);
  const inputs = sizes.map((turns) => {
    const [log, transcript] = [join(folder, `log-${turns}.jsonl`), join(folder, `transcript-${turns}.jsonl`)];
    generateLog(log, turns, seed);
    generateTranscript(transcript, turns, seed);
    return { turns, log, transcript };
  });
  return { folder, inputs };
}
