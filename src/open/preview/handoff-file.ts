import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { diskFiles } from '../../agent/tools/files/text-files';

export const HANDOFF_FILE = 'HANDOFF.md';

/** An earlier HANDOFF.md moves to the first free HANDOFF-n.md, whose name is returned. A failure changes nothing. */
export async function writeHandoff(folder: string, text: string): Promise<string | undefined> {
  const path = join(folder, HANDOFF_FILE);
  const names = new Set(await readdir(folder));
  let backup: string | undefined;
  if (names.has(HANDOFF_FILE)) {
    let n = 1;
    while (names.has((backup = `HANDOFF-${n}.md`))) n++;
    await rename(path, join(folder, backup));
  }
  await diskFiles.write(path, text).catch(async (error: unknown) => {
    if (backup) await rename(join(folder, backup), path);
    throw error;
  });
  return backup;
}
