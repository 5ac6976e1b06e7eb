// A server's standard streams. The client's own transport ends only the process that it started, and most servers run
// under a launcher such as npx. This one ends them all, as for any command, also when we are killed.

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { ReadBuffer, serializeMessage, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import { endProcessTree } from '../tools/shell/process-tree';
import { endWithUs } from '../tools/shell/watchdog';
import type { Target } from './server-launch';

/** A daemon that left the tree can hold the pipes open for ever. */
const DRAIN_MS = 500;

export class ProcessTransport implements Transport {
  readonly stderr = new PassThrough();
  onclose: Transport['onclose'];
  onmessage: Transport['onmessage'];
  private child: ChildProcessWithoutNullStreams | undefined;
  private ended: Promise<void> | undefined;
  private callOffWatch: (() => void) | undefined;

  constructor(private readonly target: Target & { type: 'stdio' }) {}

  async start(): Promise<void> {
    if (this.ended) throw new Error('it was stopped');
    const { command, args, cwd, env } = this.target;
    const child = (this.child = spawn(command, args, { cwd, env, detached: true }));
    if (child.pid) this.callOffWatch = endWithUs(child.pid);
    await once(child, 'spawn');
    const lines = new ReadBuffer();
    // A server that has gone is reported by its exit.
    child.stdin.on('error', () => undefined);
    child.stderr.pipe(this.stderr);
    child.stdout.on('data', (chunk: Buffer) => this.read(lines, chunk));
    child.once('exit', () => void this.close());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    return (this.ended ??= this.end());
  }

  private read(lines: ReadBuffer, chunk: Buffer): void {
    try {
      lines.append(chunk);
    } catch {
      this.stderr.write('\n[It sent a message that was too large, and was stopped.]');
      return void this.close();
    }
    for (;;) {
      try {
        const message = lines.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Some servers also log to their output.
      }
    }
  }

  private async end(): Promise<void> {
    const { child } = this;
    if (child?.pid) {
      const drained = once(child, 'close', { signal: AbortSignal.timeout(DRAIN_MS) }).catch(() => undefined);
      child.stdin.end();
      await Promise.all([endProcessTree(child.pid, this.target.env), drained]);
      child.stdout.destroy();
      child.stderr.destroy();
    }
    this.callOffWatch?.();
    this.onclose?.();
  }
}
