// Writes a changed conversation as a new file, in the format of the original.

import type { Squash } from '../conversation/cuts';
import type { Log } from '../conversation/log';
import { createLog } from '../storage/log-file';
import { writeSquashed } from '../transcripts/copy/writer';
import { isTranscript } from '../transcripts/transcript';

interface Copy {
  path: string;
  sessionId?: string;
  /** Our conclusions as the copy has them. */
  squashes: Squash[];
}

export async function writeCopy(log: Log, out: string | undefined): Promise<Copy> {
  if (isTranscript(log)) {
    const { path, sessionId, squashes } = await writeSquashed(log, out);
    return { path, sessionId, squashes };
  }
  if (!out) throw new Error('--out is missing. Name the new log to write.');
  const { events, conclusions } = log.conversation;
  return { path: createLog(out, events).path, squashes: conclusions.map(({ squash }) => squash) };
}

/** The client finds a copy only beside the original. */
export function resumeHint({ sessionId }: Pick<Copy, 'sessionId'>, out: string | undefined): string[] {
  return sessionId && !out ? [`Leave the original in Claude Code, and run: claude --resume ${sessionId}`] : [];
}
