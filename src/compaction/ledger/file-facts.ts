// The files that a range changed and read.

import { projectPath } from '../../activity/project-paths';
import type { LedgerEntry } from '../../conversation/cuts';
import type { NoteEvent } from '../../conversation/events';
import type { Turn } from '../../conversation/turn';
import { callsOf } from '../text/passages';

export interface FileFact {
  path: string;
  /** The last turn that touched it. */
  turn: number;
  /** The last turn that changed it. */
  changedAt?: number;
  /** Lines, summed over the changes whose size is known. Absent when the file was only read. */
  change?: { added: number; removed: number; isExact: boolean };
  /** A call that could have changed it has no known outcome. */
  isUncertain?: boolean;
  /** The user's latest revert of it: the edits after this turn were taken back, and the file was deleted if they made it. */
  reverted?: { after: number; at: number; isDeleted: boolean };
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
    for (const { call, result } of callsOf(turn)) {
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
        const file = Object.assign(touch(path), { changedAt: turn.n });
        const change = (file.change ??= { added: 0, removed: 0, isExact: true });
        change.added += added ?? 0;
        change.removed += removed ?? 0;
        change.isExact &&= added !== undefined || removed !== undefined;
      }
      if (outcome !== 'ok' && changes.length === 0)
        for (const path of call.writes ?? []) touch(path).isUncertain = true;
    }
    for (const { after, restored, deleted } of turn.notes.flatMap(({ revert }) => revert ?? [])) {
      // The lines that are left of its changes cannot be told, so only later ones are counted.
      for (const path of [...restored, ...deleted])
        Object.assign(touch(path), {
          change: undefined,
          changedAt: turn.n,
          reverted: { after, at: turn.n, isDeleted: deleted.includes(path) },
        });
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

export function fileEntry(file: FileFact): LedgerEntry {
  const { path, change, reverted, isUncertain } = file;
  return change || reverted || isUncertain
    ? { kind: 'changed', key: path, text: `${path} (${changeSize(file)})` }
    : { kind: 'read', key: path, text: path };
}

function changeSize({ change, reverted }: FileFact): string {
  if (!reverted) return linesChanged(change);
  const what = reverted.isDeleted ? 'deleted' : `taken back to turn ${reverted.after}`;
  return `${what} by the user's revert at turn ${reverted.at}${change ? `, then ${linesChanged(change)}` : ''}`;
}

function linesChanged(change: FileFact['change']): string {
  if (!change) return 'outcome unknown';
  const lines = `+${change.added} -${change.removed}`;
  if (change.isExact) return lines;
  return change.added + change.removed > 0 ? `at least ${lines}` : 'size unknown';
}
