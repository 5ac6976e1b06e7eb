import { readdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export const HANDOFF_FILE = 'HANDOFF.md';

/** An earlier HANDOFF.md moves to the first free HANDOFF-n.md, whose name is returned. */
export async function writeHandoff(folder: string, text: string): Promise<string | undefined> {
  const path = join(folder, HANDOFF_FILE);
  const names = new Set(await readdir(folder));
  let backup: string | undefined;
  if (names.has(HANDOFF_FILE)) {
    let n = 1;
    while (names.has((backup = `HANDOFF-${n}.md`))) n++;
    await rename(path, join(folder, backup));
  }
  await writeFile(path, text, { flag: 'wx' });
  return backup;
}
