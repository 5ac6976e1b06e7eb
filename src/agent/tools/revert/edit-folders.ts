// Works out the folder of edits that were stored without one, from what the agent had been told of its surroundings.

import { Conversation } from '../../../conversation/conversation';
import type { LogEvent, NoteEvent, ToolResultEvent } from '../../../conversation/events';

/** Stands in a note's `seen` for the folder and rules that the note announced. */
export const SURROUNDINGS = '<surroundings>';
/** The agent's next request follows at once, unless the run ended and Retry took it up. */
const LONGEST_STEP_MS = 5_000;

export interface EditFolder {
  folder: string;
  /** False after a Retry, which may have been in another folder's window and announced nothing. */
  isCertain: boolean;
}

/** The last note of the surroundings that is still in the context. */
export function announcement({ context }: Conversation): NoteEvent | undefined {
  const last = context.findLast((segment) => segment.kind === 'turn' && segment.turn.notes.some(isAnnouncement));
  return last?.kind === 'turn' ? last.turn.notes.findLast(isAnnouncement) : undefined;
}

export function inferFolders({ start, events }: Conversation): Map<ToolResultEvent, EditFolder> {
  const folders = new Map<ToolResultEvent, EditFolder>();
  // A return to the first folder was not announced if the note of leaving it had been squashed, so the log is played again.
  const replay = events.some(isAnnouncement) ? new Conversation(start) : undefined;
  const folderIn = (note: NoteEvent | undefined): EditFolder => {
    const folder = note && /^Project folder: (.+)$/m.exec(note.body.text)?.[1];
    return { folder: folder ?? start.cwd, isCertain: !note || folder !== undefined };
  };
  let current = folderIn(undefined);
  let lastStep = start.at;
  for (const event of events.slice(1)) {
    if (event.type === 'prompt') current = folderIn(replay && announcement(replay));
    else if (event.type === 'note' && isAnnouncement(event)) current = folderIn(event);
    else if (event.type === 'toolResult') folders.set(event, current);
    else if (event.type === 'request' && event.purpose === 'agent' && event.at - lastStep > LONGEST_STEP_MS)
      current = { ...current, isCertain: false };
    // A call that a reload left open is answered by the Retry itself.
    const isStep = event.type === 'toolResult' ? ['ok', 'failed'].includes(event.outcome) : event.type === 'prompt';
    if (isStep || event.type === 'reply') lastStep = event.at;
    replay?.apply(event);
  }
  return folders;
}

function isAnnouncement(event: LogEvent): boolean {
  return event.type === 'note' && event.seen?.[0]?.path === SURROUNDINGS;
}
