import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Builder } from '../support/builder';

export const VERSION_1 = join(import.meta.dirname, '../fixtures/log-v1.jsonl');

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'squashline-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const scratchPath = () => join(scratchFolder(), 'log.jsonl');

/** Five events, one a line: start, prompt, reply, result, reply. */
export function shortEvents() {
  return new Builder()
    .prompt('Why does «café» 😀 print ,"body": here?\r\n\u2028')
    .read('a.ts', 'export const body = {"a":1,"body":2};')
    .answer('It is quoted.', { thinking: 'Look at the quotes.' }).conversation.events;
}

export const titled = (title: string) => ({ type: 'settings' as const, at: 1, title });
