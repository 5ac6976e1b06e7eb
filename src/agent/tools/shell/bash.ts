// The bash tool.

import { stripVTControlCharacters } from 'node:util';
import { describeCommand } from '../../../activity/describe-command';
import { plural } from '../../../conversation/format';
import type { ToolOutput } from '../../../recording';
import { assessLine } from '../../permissions/assess';
import type { ChangeTracker } from './change-tracker';
import { DEFAULT_TIMEOUT_SECONDS, type ToolInput } from '../definitions';
import { startJob } from '../jobs/job-tool';
import { BoundedText, cutOutput } from '../tool-output';
import { withoutNoise } from './noise';
import { runCommand } from './run-command';
import { redact } from '../secrets/api-key-redaction';
import { hasTool, type ToolContext } from '../tool';
import { stoppedBy } from '../../stopping';
import type { PreparedCall, Workspace } from '../workspace';

/** Changes go into an event's head, which is read whenever the log is opened. */
const MAX_CHANGES = 500;

export async function prepareBash(
  { workspace, conversation, jobs }: ToolContext,
  tracker: ChangeTracker,
  input: ToolInput<'bash'>,
): Promise<PreparedCall> {
  const { command, background } = input;
  if (!command.trim() || command.includes('\0'))
    throw new Error('The command is blank or holds a NUL character. Send it as plain text.');
  const call = {
    tool: 'bash',
    access: 'command' as const,
    subject: command,
    ...(await assessLine(workspace, command)),
    condense: printsFiles(command, workspace.cwd) ? undefined : withoutNoise,
  };
  // A line that needs no rule is known to only read, so the workspace is not searched for its changes.
  const watcher = call.needs?.length === 0 ? undefined : tracker;
  if (!background) return { ...call, run: (signal, onOutput) => runToEnd(workspace, watcher, input, signal, onOutput) };
  if (!jobs || !hasTool(conversation, 'job'))
    throw new Error('Nothing can outlast its call in this conversation. Start and use a server in one command.');
  jobs.requireRoom();
  return { ...call, background, run: (signal) => startJob(jobs, command, workspace, signal) };
}

/** What such a command prints is what was asked for, however much it looks like noise. */
export function printsFiles(command: string, cwd: string): boolean {
  const { kind, reads } = describeCommand(command, cwd);
  return reads !== undefined || kind === 'read' || kind === 'search' || kind === 'review';
}

async function runToEnd(
  workspace: Workspace,
  tracker: ChangeTracker | undefined,
  { command, timeout_seconds: seconds = DEFAULT_TIMEOUT_SECONDS }: ToolInput<'bash'>,
  signal: AbortSignal,
  onOutput: (text: string) => void,
): Promise<ToolOutput> {
  const findChanges = await tracker?.watch(command);
  signal.throwIfAborted();
  const printed = new BoundedText();
  const timeout = AbortSignal.timeout(Math.ceil(seconds * 1_000));
  const ending = await runCommand(workspace, command, AbortSignal.any([signal, timeout]), {
    live: (text) => onOutput(stripVTControlCharacters(text)),
    kept: (text) => printed.add(text),
  });
  const timedOut = `Timed out after ${plural(seconds, 'second')}. Raise timeout_seconds if it needs longer.`;
  const stopped = `${stoppedBy(signal)} The command may have done part of its work.`;
  const failure = ending.isStopped ? (timeout.aborted && !signal.aborted ? timedOut : stopped) : ending.failure;
  const changes = findChanges ? await findChanges() : [];
  const text = redact(stripVTControlCharacters(printed.toString()), workspace.secrets()).trimEnd();
  const unlisted =
    changes &&
    changes.length > MAX_CHANGES &&
    `[${plural(changes.length, 'file')} changed; the first ${MAX_CHANGES} are recorded.]`;
  return {
    ...cutOutput([text, unlisted, failure].filter(Boolean).join('\n'), failure !== undefined),
    changes: changes?.slice(0, MAX_CHANGES),
  };
}
