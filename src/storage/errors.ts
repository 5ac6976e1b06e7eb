import { messageOf } from '../conversation/format';

/** Its message names the cause and the next step. */
export class StorageError extends Error {}

/** The file is no longer as it was read. Opening it again is the cure. */
export class ChangedElsewhereError extends StorageError {
  constructor(path: string) {
    super(`${path} was changed by another window or program, so this was not saved. Open it again to carry on.`);
  }
}

export function damage(path: string, line: number, problem: string): StorageError {
  const earlier = line > 1 ? ', or keep the earlier part by deleting that line and all after it in a copy' : '';
  return new StorageError(`${path} is damaged at line ${line}: ${problem}. Restore it from a backup${earlier}.`);
}

const DENIED = 'permission was denied. Check the permissions of the file and its folder.';
const CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full. Free some space and try again.',
  EDQUOT: 'the disk quota is used up. Free some space and try again.',
  EFBIG: 'the system allows no larger file. Start a new conversation.',
  EROFS: 'the disk is read-only. Make it writable, or use another folder.',
  EACCES: DENIED,
  EPERM: DENIED,
  ENOENT: 'there is no such file. Check that it was not moved or deleted.',
  ENOTDIR: 'part of its path is not a folder. Check the path.',
  EEXIST: 'it already exists. Choose another name.',
};

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Puts a failed system call into the user's words. Any other error passes through. */
export function explain(error: unknown, action: 'read' | 'save' | 'delete', path: string): unknown {
  if (!(error instanceof Error && 'syscall' in error)) return error;
  const cause = CAUSES[codeOf(error) ?? ''] ?? `${messageOf(error)}. Check the disk and try again.`;
  return new StorageError(`Could not ${action} ${path}: ${cause}`, { cause: error });
}
