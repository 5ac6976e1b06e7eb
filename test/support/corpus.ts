// Recorded conversations are not part of the repository. Tests and benchmarks use them where they are at hand.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';

const root = resolve(import.meta.dirname, '../..');
const archive = join(root, '../shared/corpus/transcripts.tar.xz');
const folder = join(root, '.cache/corpus');

export function corpusFolder(): string | undefined {
  if (!existsSync(folder) && existsSync(archive)) {
    mkdirSync(join(root, '.cache'), { recursive: true });
    // Test files run side by side, so the folder must appear whole.
    const unpacked = mkdtempSync(`${folder}-`);
    execFileSync('tar', ['-xJf', archive, '-C', unpacked]);
    try {
      renameSync(unpacked, folder);
    } catch {
      rmSync(unpacked, { recursive: true });
    }
  }
  return existsSync(folder) ? folder : undefined;
}

export function corpusFiles(kind: 'claude-code' | 'claude-code-edge' = 'claude-code'): string[] {
  if (!corpusFolder()) return [];
  return readdirSync(join(folder, kind))
    .toSorted()
    .map((name) => join(folder, kind, name));
}
