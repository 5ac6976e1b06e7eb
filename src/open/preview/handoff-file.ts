import { existsSync } from 'node:fs';
import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { diskFiles } from '../../agent/tools/files/text-files';
import { writeHandoffIn } from '../../compaction/handoff-writing';

export { HANDOFF_FILE } from '../../compaction/handoff-writing';

/** Resolves to the name that an earlier HANDOFF.md was moved to. */
export async function writeHandoff(folder: string, text: string): Promise<string | undefined> {
  return writeHandoffIn(
    {
      names: await readdir(folder),
      exists: async (name) => existsSync(join(folder, name)),
      rename: (from, to) => rename(join(folder, from), join(folder, to)),
      write: (name, content) => diskFiles.write(join(folder, name), content),
    },
    text,
  );
}
