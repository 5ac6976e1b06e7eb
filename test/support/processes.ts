import { spawnSync } from 'node:child_process';
import { isWindows } from './platform';

/** A process that has ended and was not yet collected does not count. */
export function isRunning(pid: string) {
  if (!isWindows) return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout);
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}
