// A write lands whole or not at all, and the file keeps its links, its owner and its permissions.
// Not left to `atomically`, which takes a short write for a whole one and turns a file-size limit into a fatal signal.

import { randomBytes } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { access, mkdir, open, rename, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../conversation/format';
import { followLinks } from '../places';

/** The folder takes no new file, the owner cannot be given to one, or the file is mounted or held open. */
const CANNOT_REPLACE = new Set(['EACCES', 'EPERM', 'EBUSY', 'EXDEV', 'EROFS']);

/** Creates missing folders, and takes them away again if it fails. */
export async function writeWhole(path: string, bytes: Uint8Array): Promise<void> {
  const real = await followLinks(path);
  const stats = await statOf(real);
  if (!stats) return create(real, bytes).catch(unchanged);
  // A rename would get past a file that is read-only.
  await access(real, constants.W_OK).catch(unchanged);
  // A rename would also part the file from its other names.
  if (stats.nlink > 1) return overwrite(real, bytes);
  await withCopy(real, bytes, stats, (copy) => rename(copy, real)).catch((error: NodeJS.ErrnoException) =>
    CANNOT_REPLACE.has(error.code ?? '') ? overwrite(real, bytes) : unchanged(error),
  );
}

/** For a write that someone else makes: fails now if the disk or a limit would cut it short. */
export async function requireRoomFor(path: string, bytes: Uint8Array): Promise<void> {
  const real = await followLinks(path);
  await withCopy(real, bytes, await statOf(real), async () => undefined).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && !CANNOT_REPLACE.has(error.code ?? '')) unchanged(error);
  });
}

/** The folders that a new file at this path needs, outermost first. */
export async function missingFolders(path: string): Promise<string[]> {
  const folder = dirname(path);
  return folder === path || (await statOf(folder)) ? [] : [...(await missingFolders(folder)), folder];
}

export async function removeEmptyFolders(folders: string[]): Promise<void> {
  for (const folder of folders.toSorted((a, b) => b.length - a.length)) await rmdir(folder).catch(() => undefined);
}

export function statOf(path: string): Promise<Stats | undefined> {
  return stat(path).catch(ifMissing);
}

export function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
  return undefined;
}

async function create(path: string, bytes: Uint8Array): Promise<void> {
  const folders = await missingFolders(path);
  try {
    await mkdir(dirname(path), { recursive: true });
    await withCopy(path, bytes, undefined, (copy) => rename(copy, path));
  } catch (error) {
    await removeEmptyFolders(folders);
    throw error;
  }
}

/** Lends a temporary file beside `path` that holds the bytes, with the owner and permissions of `like`. */
async function withCopy(
  path: string,
  bytes: Uint8Array,
  like: Stats | undefined,
  use: (copy: string) => Promise<void>,
): Promise<void> {
  const copy = join(dirname(path), `.squashline-${randomBytes(6).toString('hex')}.tmp`);
  const file = await open(copy, 'wx', like && 0o600);
  try {
    try {
      await file.writeFile(bytes);
      const own = await file.stat();
      if (like && (own.uid !== like.uid || own.gid !== like.gid)) await file.chown(like.uid, like.gid);
      if (like && own.mode !== like.mode) await file.chmod(like.mode);
      await file.sync();
    } finally {
      await file.close();
    }
    await use(copy);
  } finally {
    await rm(copy, { force: true });
  }
}

/** Never shortens the file first, so the old bytes can go back into room that the file already has. */
async function overwrite(path: string, bytes: Uint8Array): Promise<void> {
  const file = await open(path, 'r+').catch(unchanged);
  let reached = 0;
  const put = async (data: Uint8Array): Promise<void> => {
    for (reached = 0; reached < data.length;)
      reached += (await file.write(data, reached, data.length - reached, reached)).bytesWritten;
  };
  try {
    const old = await file.readFile();
    try {
      await put(bytes);
      await file.sync();
      await file.truncate(bytes.length);
    } catch (error) {
      await file.truncate(old.length);
      await put(old.subarray(0, reached));
      unchanged(error);
    }
  } finally {
    await file.close();
  }
}

function unchanged(cause: unknown): never {
  throw new Error(`The file could not be written, so nothing was changed (${messageOf(cause)}).`, { cause });
}
