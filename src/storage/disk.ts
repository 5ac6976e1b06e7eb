import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;
const SYNC_DELAY_MS = 200;

/** Makes a file that only the user can read, whole or not at all. It replaces nothing but an empty file. */
export function createPrivately(path: string, parts: readonly Buffer[]): void {
  writePrivately(path, parts, publishNew);
}

export function replacePrivately(path: string, parts: readonly Buffer[]): void {
  writePrivately(path, parts, fs.renameSync);
}

function writePrivately(path: string, parts: readonly Buffer[], publish: (draft: string, path: string) => void): void {
  const folder = dirname(path);
  if (!fs.existsSync(folder)) fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const draft = join(folder, `.${randomUUID()}.tmp`);
  const fd = fs.openSync(draft, 'wx', PRIVATE_FILE);
  try {
    try {
      for (const part of parts) fs.writeFileSync(fd, part);
    } finally {
      fs.closeSync(fd);
    }
    publish(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function publishNew(draft: string, path: string): void {
  const existing = fs.lstatSync(path, { throwIfNoEntry: false });
  if (existing?.isFile() && existing.size === 0) return fs.renameSync(draft, path);
  try {
    fs.linkSync(draft, path);
  } catch {
    // Some file systems have no hard links. A copy refuses to overwrite too.
    fs.copyFileSync(draft, path, fs.constants.COPYFILE_EXCL);
  }
}

const unsynced = new Set<string>();

/** A write already outlives its process. This narrows what a power cut can take, without blocking on the disk. */
export function syncSoon(path: string): void {
  if (unsynced.has(path)) return;
  unsynced.add(path);
  setTimeout(() => {
    unsynced.delete(path);
    // If the file is gone or the disk has failed, the next append says so.
    sync(path).catch(() => {});
  }, SYNC_DELAY_MS).unref();
}

async function sync(path: string): Promise<void> {
  const file = await open(path, 'r+');
  await file.datasync().finally(() => file.close());
}
