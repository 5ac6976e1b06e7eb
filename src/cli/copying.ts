// Writes a changed conversation as a new file, in the format of the original.

import { existsSync } from 'node:fs';
import type { Squash } from '../conversation/cuts';
import type { Log } from '../conversation/log';
import { createLog } from '../storage/log-file';
import { writeSquashed } from '../transcripts/copy/writer';
import { belongsTo } from '../transcripts/finding/projects';
import { isTranscript } from '../transcripts/transcript';

interface Copy {
  path: string;
  sessionId?: string;
  /** The folder from which Claude Code finds it, if any. */
  resumeIn?: string;
  /** Our conclusions as the copy has them. */
  squashes: Squash[];
}

export async function writeCopy(log: Log, out: string | undefined): Promise<Copy> {
  if (isTranscript(log)) {
    const { path, sessionId, cwd, squashes } = await writeSquashed(log, out);
    const isFound = !log.isSubagent && belongsTo(path, cwd) && existsSync(cwd);
    return { path, sessionId, squashes, resumeIn: isFound ? cwd : undefined };
  }
  if (!out) throw new Error('--out is missing. Name the new log to write.');
  const { events, conclusions } = log.conversation;
  return { path: createLog(out, events).path, squashes: conclusions.map(({ squash }) => squash) };
}

export function resumeHint(
  { sessionId, resumeIn }: Pick<Copy, 'sessionId' | 'resumeIn'>,
  out: string | undefined,
): string[] {
  if (!sessionId || out) return [];
  const command = `claude --resume ${sessionId}`;
  return [
    resumeIn
      ? `Leave the original in Claude Code, and run in ${resumeIn}: ${command}`
      : `Claude Code will not find the copy here. Unless it is a subagent's, move it to your project's folder under ~/.claude/projects, and run: ${command}`,
  ];
}
