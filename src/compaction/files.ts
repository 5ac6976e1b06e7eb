// The files that a range changed and read.

import { projectPath } from '../activity/paths';
import type { NoteEvent } from '../conversation/events';
import type { Turn } from '../conversation/turn';
import { stepsOf } from './passages';

export interface FileFact {
  path: string;
  /** The last turn that touched it. */
  turn: number;
  /** Lines, summed over the changes whose size is known. Absent when the file was only read. */
  change?: { added: number; removed: number; isExact: boolean };
  /** A call that could have changed it has no known outcome. */
  isUncertain?: boolean;
}

/** Opens the note for a file that a transcript's client attached. Its path and a colon end the line. */
export const ATTACHED_FILE = 'Attached file ';

/** In order of first use. */
export function filesOf(turns: readonly Turn[], cwd: string): FileFact[] {
  const files = new Map<string, FileFact>();
  for (const turn of turns) {
    const touch = (path: string): FileFact => {
      const file = files.get(path) ?? { path, turn: turn.n };
      files.set(path, file);
      file.turn = turn.n;
      return file;
    };
    for (const note of turn.notes) attachedBy(note, cwd).forEach(touch);
    for (const { call, result } of stepsOf(turn)) {
      const outcome = result?.outcome ?? 'unknown';
      if (outcome === 'denied') continue;
      // A command that fails may still have printed a file or changed one; a failed read or edit did neither.
      if (outcome === 'ok' || (outcome === 'failed' && call.kind !== 'read')) call.reads?.forEach(touch);
      if (outcome === 'failed' && call.kind === 'edit' && !result?.changes?.length) continue;
      const intended = outcome === 'ok' ? (call.writes ?? []).map((path) => ({ path })) : [];
      const changes: { path: string; added?: number; removed?: number }[] = result?.changes?.length
        ? result.changes
        : intended;
      for (const { path, added, removed } of changes) {
        const change = (touch(path).change ??= { added: 0, removed: 0, isExact: true });
        change.added += added ?? 0;
        change.removed += removed ?? 0;
        change.isExact &&= added !== undefined || removed !== undefined;
      }
      if (outcome !== 'ok' && changes.length === 0)
        for (const path of call.writes ?? []) touch(path).isUncertain = true;
    }
  }
  return [...files.values()];
}

function attachedBy(note: NoteEvent, cwd: string): string[] {
  // A name in angle brackets stands for something else that the note announced.
  if (note.seen) return note.seen.map(({ path }) => path).filter((path) => !/^<.*>$/.test(path));
  const path = new RegExp(`^${ATTACHED_FILE}(.+):\n`).exec(note.body.text)?.[1];
  return path ? [projectPath(path, cwd)] : [];
}

export function changeSize({ change }: FileFact): string {
  if (!change) return 'outcome unknown';
  const lines = `+${change.added} -${change.removed}`;
  if (change.isExact) return lines;
  return change.added + change.removed > 0 ? `at least ${lines}` : 'size unknown';
}
