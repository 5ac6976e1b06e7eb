// The lines of a transcript as they stand in its file, sorted by the step that they are part of.

import type { Line } from './chain';
import { type Entry, objectOf, stringOf } from '../lines/entry';
import { EntryReader } from '../files/entry-reader';
import type { ThreadStep } from '../threads/facts';
import type { Thread } from '../threads/thread';

/** Unlinked entries that point at lines, repeat their content, or belong to the original's own id. */
const NOT_CARRIED =
  /^(?:api-request|file-history-|last-prompt$|queue-operation$|summary$|(?:ai|custom)-title$|agent-name$|bridge-session$|cost-state$)/;

export interface Original {
  /** Lines before the first step are under `undefined`. */
  lines: Map<ThreadStep | undefined, Line[]>;
  parents: Map<string, string | null>;
  /** Unlinked state, such as the permission mode, each in the order that it was last written. */
  state: Entry[];
  /** The last line of the thread, for the fields that every line has. */
  last: Entry;
}

/** Of a step that is not wanted, only the client's snapshots of its system prompt and tools are held. */
export async function readOriginal(
  path: string,
  thread: Thread,
  isWanted: (line: Line, step?: ThreadStep) => boolean,
): Promise<Original> {
  const original: Original = { lines: new Map(), parents: new Map(), state: [], last: {} };
  const state = new Map<string, Entry>();
  await new EntryReader(path).read((entry) => {
    const uuid = stringOf(entry.uuid);
    if (!uuid) {
      if (typeof entry.type !== 'string' || NOT_CARRIED.test(entry.type)) return;
      const text = JSON.stringify(entry);
      state.delete(text);
      state.set(text, entry);
      return;
    }
    const place = thread.places.get(uuid);
    if (!place || original.parents.has(uuid)) return;
    // What a hook kept is written from its first lines, which also have the turns that the user has brought back.
    const isHooks = place.original !== undefined && (entry.copyOf !== undefined || place.original === uuid);
    // A line with no link at all is given itself, which ends a walk as a missing parent does. So is a hook's line:
    // what follows it follows the whole context, and its own link can lead back into the middle of that.
    const parent = entry.parentUuid === null ? null : (stringOf(entry.parentUuid) ?? uuid);
    original.parents.set(uuid, isHooks ? uuid : parent);
    original.last = entry;
    const line = entry as Line;
    const step = place.owner ?? place.step;
    if (isHooks || entry.pluginRow) return;
    if (entry.type === 'progress' || !(isWanted(line, step) || isSnapshot(line))) return;
    const neighbours = original.lines.get(step);
    if (neighbours) neighbours.push(line);
    else original.lines.set(step, [line]);
  });
  return { ...original, state: [...state.values()] };
}

export function isSnapshot(line: Line): boolean {
  return objectOf(line.attachment).type === 'prompt_snapshot';
}
