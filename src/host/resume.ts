// Resume in Claude Code: writes the squashed copy where the client will find it, and follows that copy.

import { isAbsolute, projectPath } from '../activity/project-paths';
import { plural } from '../conversation/format';
import { awaitsResult } from '../conversation/range';
import { carriedOver } from '../transcripts/copy/carry-over';
import { unsentNotes } from '../compaction/sent-pins';
import { writeSquashed } from '../transcripts/copy/writer';
import { resumePlace } from '../transcripts/finding/resume-place';
import { currentTranscript } from './actions';
import type { Host } from './host';

export interface Resumable {
  sessionId: string;
  cwd: string;
  /** The client was last run by its editor extension. */
  isFromEditor: boolean;
}

export async function resume(
  host: Host,
  claudeFolder: string,
  startClient: (copy: Resumable) => Promise<void>,
): Promise<void> {
  const original = currentTranscript(host);
  const { services } = host;
  if (!services.settings().trusted) throw new Error('This starts Claude Code. Trust the workspace first.');
  if (original.isSubagent)
    throw new Error(
      "Claude Code cannot resume a subagent's conversation. Open the one that started it, and resume that.",
    );
  if (host.current.isBusy) throw new Error('A summary is still being written. Wait for it, or stop it.');
  const began = original.conversation.start.cwd;
  const { cwd, folder } = await resumePlace({ path: original.path, cwd: began }, claudeFolder, services.workspace);
  const { path, sessionId, entrypoint } = await writeSquashed(original, undefined, folder);
  await host.openFile(path);
  const carried = carriedOver(original.fold, currentTranscript(host).fold);
  if (carried.length > 0) host.current.append(...carried);
  await startClient({ sessionId, cwd, isFromEditor: entrypoint === 'claude-vscode' });

  const notes = unsentNotes(original.conversation).length;
  const waiting = carried.filter(({ type }) => type === 'proposal').length;
  const isElsewhere = isAbsolute(projectPath(began, cwd));
  const remarks = [
    'Following the squashed copy. Leave the original in Claude Code: what you type there does not reach this one.',
    isElsewhere && `It is resumed in ${cwd}, since ${began} is not here.`,
    awaitsResult(original.conversation.turns.at(-1)) && 'Its last call had no result yet, so the copy has none.',
    notes > 0 && `It ends with your ${plural(notes, 'pinned note')}.`,
    waiting > 0 && 'What was queued is not in it and still waits here: resume again once that is applied.',
  ];
  host.tell(remarks.filter(Boolean).join(' '));
}
