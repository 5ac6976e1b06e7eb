// Says that a window is at work on a log. Another window's append would make it fall behind and lose that work.
// A lease ends with its process, or when it is no longer renewed, so a killed or frozen window keeps nobody out.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { hostname } from 'node:os';
import { PRIVATE_FILE } from './disk';
import { codeOf, explain, StorageError } from './errors';

const RENEWAL_MS = 5_000;
const LIFETIME_MS = 30_000;

const HELD_ELSEWHERE = 'The agent is working on this conversation in another window. Wait for it, or stop it there.';

export function leasePath(path: string): string {
  return `${path}.running`;
}

export class Lease {
  private readonly path: string;
  private readonly holder = `${process.pid} ${hostname()} ${randomUUID()}`;
  private holds = 0;
  private renewal: NodeJS.Timeout | undefined;

  constructor(private readonly logPath: string) {
    this.path = leasePath(logPath);
  }

  get isHeldElsewhere(): boolean {
    const holder = this.read();
    if (!holder || holder.text === this.holder || Date.now() - holder.renewedAt > LIFETIME_MS) return false;
    const [pid, host] = holder.text.split(' ');
    return host !== undefined && (host !== hostname() || isAlive(Number(pid)));
  }

  requireFree(): void {
    if (this.isHeldElsewhere) throw new StorageError(HELD_ELSEWHERE);
  }

  /** It can be held several times over, and ends with the last release. */
  hold(): () => void {
    if (this.holds === 0) this.take();
    this.holds++;
    return () => {
      if (--this.holds > 0) return;
      clearInterval(this.renewal);
      // One that cannot be removed runs out.
      if (this.read()?.text === this.holder) attempt(() => fs.rmSync(this.path));
    };
  }

  private take(): void {
    this.requireFree();
    try {
      fs.rmSync(this.path, { force: true });
      fs.writeFileSync(this.path, this.holder, { flag: 'wx', mode: PRIVATE_FILE });
    } catch (error) {
      throw codeOf(error) === 'EEXIST' ? new StorageError(HELD_ELSEWHERE) : explain(error, 'save', this.logPath);
    }
    this.renewal = setInterval(
      () => attempt(() => fs.utimesSync(this.path, new Date(), new Date())),
      RENEWAL_MS,
    ).unref();
  }

  private read(): { text: string; renewedAt: number } | undefined {
    return attempt(() => {
      const stats = fs.statSync(this.path, { throwIfNoEntry: false });
      return stats && { text: fs.readFileSync(this.path, 'utf8'), renewedAt: stats.mtimeMs };
    });
  }
}

function isAlive(pid: number): boolean {
  return attempt(() => process.kill(pid, 0)) === true;
}

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
