import { spawnSync } from 'node:child_process';

/** A process that has ended and was not yet collected does not count. */
export function isRunning(pid: string) {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout);
}
