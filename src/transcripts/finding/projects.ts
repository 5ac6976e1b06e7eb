// The client keeps a conversation in a folder named after the one that it was started in. The name cannot be decoded.

import { basename, dirname } from 'node:path';

/** The client cuts a long name short, so only this much is compared. */
const COMPARED_LENGTH = 150;

/** Evens out how versions and platforms differ. Different paths can give one name. */
function nameOf(path: string): string {
  return path
    .replace(/[^a-z\d]+/gi, '-')
    .replace(/-$/, '')
    .slice(0, COMPARED_LENGTH)
    .toLowerCase();
}

/** False if no conversation in this project folder was started in `root` or below it. */
export function mayLieIn(project: string, root: string): boolean {
  return nameOf(project).startsWith(nameOf(root));
}

/** Where the client must be started to find a transcript. The agent may have moved below it by the first line. */
export function startFolder(transcriptPath: string, cwd: string): string {
  const project = nameOf(basename(dirname(transcriptPath)));
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    if (nameOf(folder) === project) return folder;
  }
  return cwd;
}
