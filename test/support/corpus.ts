// Recorded conversations are not part of the repository. Tests and benchmarks use them where they are at hand.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';

const root = resolve(import.meta.dirname, '../..');

/** `name` is its folder in .cache. */
function unpacked(archiveName: string, name: string): string | undefined {
  const [archive, folder] = [join(root, '../shared/corpus', archiveName), join(root, '.cache', name)];
  if (!existsSync(folder) && existsSync(archive)) {
    mkdirSync(join(root, '.cache'), { recursive: true });
    // Test files run side by side, so the folder must appear whole.
    const partial = mkdtempSync(`${folder}-`);
    execFileSync('tar', ['-xJf', archive, '-C', partial]);
    try {
      renameSync(partial, folder);
    } catch {
      rmSync(partial, { recursive: true });
    }
  }
  return existsSync(folder) ? folder : undefined;
}

export function corpusFolder(): string | undefined {
  return unpacked('transcripts.tar.xz', 'corpus');
}

export function corpusFiles(kind: 'claude-code' | 'claude-code-edge' | 'claude-code-more' = 'claude-code'): string[] {
  const folder = kind === 'claude-code-more' ? unpacked('more.tar.xz', 'corpus-more') : corpusFolder();
  if (!folder) return [];
  return readdirSync(join(folder, kind))
    .toSorted()
    .map((name) => join(folder, kind, name));
}
