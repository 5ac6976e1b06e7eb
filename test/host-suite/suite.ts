// Runs inside the extension host, of desktop VS Code or of code-server.
import { renameSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { cases } from './cases';
import { type CaseResult, REPORT_VARIABLE } from './report';

const CASE_TIMEOUT_MS = 60_000;

async function timeOut(): Promise<never> {
  await sleep(CASE_TIMEOUT_MS, undefined, { ref: false });
  throw new Error(`Not finished after ${CASE_TIMEOUT_MS / 1000} s.`);
}

export async function run(): Promise<void> {
  const results: CaseResult[] = [];
  for (const [name, body] of Object.entries(cases)) {
    try {
      await Promise.race([body(), timeOut()]);
      results.push({ name });
    } catch (error) {
      results.push({ name, error: inspect(error) });
    }
  }
  // The runner waits for this file, so it must appear whole.
  const report = process.env[REPORT_VARIABLE]!;
  writeFileSync(`${report}.part`, JSON.stringify(results));
  renameSync(`${report}.part`, report);
}
