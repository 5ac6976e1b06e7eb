// The client keeps a conversation in a folder named after the one that it was started in. The name cannot be decoded.

import { basename, dirname } from 'node:path';

/** The client cuts a long name short, so only this much is compared. */
const COMPARED_LENGTH = 150;
const LONGEST_NAME = 200;

/** Evens out how versions and platforms differ. Different paths can give one name. */
function nameOf(path: string): string {
  return path
    .replace(/[^a-z\d]+/gi, '-')
    .replace(/-$/, '')
    .slice(0, COMPARED_LENGTH)
    .toLowerCase();
}

/** Undefined for a path so long that the client ends the name with a hash of its own. */
export function projectName(cwd: string): string | undefined {
  return cwd.length > LONGEST_NAME ? undefined : cwd.normalize().replace(/[^a-z\d]/gi, '-');
}

export function belongsTo(transcriptPath: string, cwd: string): boolean {
  return nameOf(basename(dirname(transcriptPath))) === nameOf(cwd);
}

/** False if no conversation in this project folder was started in `root` or below it. */
export function mayLieIn(project: string, root: string): boolean {
  return nameOf(project).startsWith(nameOf(root));
}

/** Where the client must be started to find a transcript. The agent may have moved below it by the first line. */
export function startFolder(transcriptPath: string, cwd: string): string {
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    if (belongsTo(transcriptPath, folder)) return folder;
  }
  return cwd;
}
