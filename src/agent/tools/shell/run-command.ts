// Runs one command line in a shell of its own, and leaves no process behind.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../../conversation/format';
import { redactChunks } from '../secrets/api-key-redaction';
import type { Workspace } from '../workspace';
import { endProcessTree } from './process-tree';
import { ProgressLines } from './progress-lines';
import type { Launch } from './shell-choice';
import { endWithUs } from './watchdog';

/** A daemon that left the tree can hold the pipes open for ever. */
const DRAIN_MS = 500;

/** `live` gets the output as it comes, and `kept` gets whole lines, each as it was last drawn. */
type Print = Record<'live' | 'kept', (text: string) => void>;

/** `failure` says how the command ended, unless it succeeded or the signal stopped it. */
interface Ending {
  isStopped?: true;
  failure?: string;
}

export async function runCommand(
  workspace: Workspace,
  command: string,
  signal: AbortSignal,
  print: Print,
): Promise<Ending> {
  const launch = workspace.shell.launch(command, join(tmpdir(), `squashline-${randomUUID()}`));
  const { script } = launch;
  if (!script) return runLaunch(workspace, launch, signal, print);
  try {
    await writeFile(script.path, script.text, { flag: 'wx', mode: 0o600 });
    return await runLaunch(workspace, launch, signal, print);
  } finally {
    await rm(script.path, { force: true });
  }
}

async function runLaunch(
  workspace: Workspace,
  { args, input }: Launch,
  signal: AbortSignal,
  print: Print,
): Promise<Ending> {
  const { shell, cwd } = workspace;
  const env = workspace.env();
  const isWindows = process.platform === 'win32';
  const child = spawn(shell.path, args, {
    cwd,
    // CDPATH would send `cd` to another folder than the one that was checked.
    env: { ...env, CDPATH: undefined },
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    detached: !isWindows,
    windowsHide: true,
    windowsVerbatimArguments: shell.name === 'cmd',
  });
  await once(child, 'spawn').catch((error: unknown) => {
    throw new Error(
      `The shell ${shell.path} did not start in ${cwd} (${messageOf(error)}). Ask the user to check both.`,
    );
  });
  const pid = child.pid!;
  const callOffWatch = endWithUs(pid);
  // A shell that ends before it has read its input is reported by its exit.
  child.stdin?.on('error', () => undefined).end(input);
  const streams = [child.stdout!, child.stderr!];
  const drained = Promise.allSettled(
    streams.map(async (stream) => {
      const lines = new ProgressLines(print.kept);
      try {
        for await (const text of redactChunks(stream.setEncoding('utf8'), workspace.secrets())) {
          lines.add(text);
          print.live(text);
        }
      } finally {
        lines.flush();
      }
    }),
  );
  const ending: Ending = await once(child, 'exit', { signal }).then(
    ([code, killer]) => (code === 0 ? {} : { failure: killer ? `Ended by ${killer}` : `Exit code ${code}` }),
    () => ({ isStopped: true }),
  );
  // Windows has no groups, and may already have given a finished shell's id to another process.
  if (!isWindows || child.exitCode === null) await endProcessTree(pid, env);
  callOffWatch();
  const giveUp = setTimeout(() => streams.forEach((stream) => stream.destroy()), DRAIN_MS);
  await drained;
  clearTimeout(giveUp);
  return ending;
}
