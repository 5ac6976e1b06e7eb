// Writes HANDOFF.md without losing an earlier one.

export const HANDOFF_FILE = 'HANDOFF.md';

/** The files of one folder, by name. */
interface Folder {
  names: readonly string[];
  exists(name: string): Promise<boolean>;
  rename(from: string, to: string): Promise<void>;
  write(name: string, text: string): Promise<void>;
}

/** An earlier HANDOFF.md moves to the first free HANDOFF-n.md, whose name is returned. A failure changes nothing. */
export async function writeHandoffIn(folder: Folder, text: string): Promise<string | undefined> {
  const names = new Set(folder.names);
  // Only the list shows a link to nothing, and only the disk knows whether handoff.md is the same file.
  const isTaken = async (name: string): Promise<boolean> => names.has(name) || folder.exists(name);
  let backup: string | undefined;
  if (await isTaken(HANDOFF_FILE)) {
    let n = 1;
    while (await isTaken((backup = `HANDOFF-${n}.md`))) n++;
    await folder.rename(HANDOFF_FILE, backup);
  }
  await folder.write(HANDOFF_FILE, text).catch(async (error: unknown) => {
    if (backup) await folder.rename(backup, HANDOFF_FILE);
    throw error;
  });
  return backup;
}
