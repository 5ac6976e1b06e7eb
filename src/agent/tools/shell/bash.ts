// The bash tool.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { messageOf, plural } from '../../../conversation/format';
import { assessLine } from '../../permissions/assess';
import type { ChangeTracker } from './change-tracker';
import { DEFAULT_TIMEOUT_SECONDS, type ToolInput } from '../definitions';
import { BoundedText, cutOutput } from '../tool-output';
import { endProcessTree, signalGroup } from './process-tree';
import { ProgressLines } from './progress-lines';
import type { Launch } from './shell-choice';
import { redact, redactChunks } from '../secrets/api-key-redaction';
import type { PreparedCall, Workspace } from '../workspace';

/** Changes go into an event's head, which is read whenever the log is opened. */
const MAX_CHANGES = 500;
/** A daemon that left the tree can hold the pipes open for ever. */
const DRAIN_MS = 500;

export async function prepareBash(
  workspace: Workspace,
  tracker: ChangeTracker,
  input: ToolInput<'bash'>,
): Promise<PreparedCall> {
  if (!input.command.trim() || input.command.includes('\0'))
    throw new Error('The command is blank or holds a NUL character. Send it as plain text.');
  return {
    tool: 'bash',
    access: 'command',
    subject: input.command,
    ...(await assessLine(workspace, input.command)),
    async run(signal, onOutput) {
      const findChanges = await tracker.watch(input.command);
      signal.throwIfAborted();
      const printed = new BoundedText();
      const launch = workspace.shell.launch(input.command, join(tmpdir(), `squashline-${randomUUID()}`));
      const failure = await withScript(launch, () =>
        runCommand(workspace, launch, input.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS, signal, {
          live: (text) => onOutput(stripVTControlCharacters(text)),
          kept: (text) => printed.add(text),
        }),
      );
      const changes = await findChanges();
      const text = redact(stripVTControlCharacters(printed.toString()), workspace.secrets()).trimEnd();
      const unlisted =
        changes &&
        changes.length > MAX_CHANGES &&
        `[${plural(changes.length, 'file')} changed; the first ${MAX_CHANGES} are recorded.]`;
      return {
        ...cutOutput([text, unlisted, failure].filter(Boolean).join('\n'), failure !== undefined),
        changes: changes?.slice(0, MAX_CHANGES),
      };
    },
  };
}

async function withScript<Result>({ script }: Launch, run: () => Promise<Result>): Promise<Result> {
  if (!script) return run();
  try {
    await writeFile(script.path, script.text, { flag: 'wx', mode: 0o600 });
    return await run();
  } finally {
    await rm(script.path, { force: true });
  }
}

/** Gives how the command failed, or undefined when it succeeded. */
async function runCommand(
  workspace: Workspace,
  { args, input }: Launch,
  seconds: number,
  signal: AbortSignal,
  print: Record<'live' | 'kept', (text: string) => void>,
): Promise<string | undefined> {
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
  const killWithUs = (): boolean => signalGroup(pid, 'SIGKILL');
  process.once('exit', killWithUs);

  const over = new AbortController();
  const failure = await Promise.race([
    once(child, 'exit', { signal }).then(
      ([code, killer]) => (code === 0 ? undefined : killer ? `Ended by ${killer}` : `Exit code ${code}`),
      () => 'Stopped by the user. The command may have done part of its work.',
    ),
    sleep(
      seconds * 1_000,
      `Timed out after ${plural(seconds, 'second')}. Raise timeout_seconds if it needs longer.`,
      over,
    ),
  ]);
  over.abort();
  // Windows has no groups, and may already have given a finished shell's id to another process.
  if (!isWindows || child.exitCode === null) await endProcessTree(pid, env);
  process.off('exit', killWithUs);
  const giveUp = setTimeout(() => streams.forEach((stream) => stream.destroy()), DRAIN_MS);
  await drained;
  clearTimeout(giveUp);
  return failure;
}
