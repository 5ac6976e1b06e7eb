// Our own events on a transcript. They are kept on our side, and name their place by the transcript's own ids.

import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { FORMAT_VERSION, type LogEvent } from '../conversation/events';
import { admit } from '../storage/admission';
import { damage, StorageError } from '../storage/errors';
import { RecordFile } from '../storage/record-file';
import { bodyProblem, headProblem } from '../storage/schema';
import { listOf, stringOf } from './entry';
import type { Fold } from './fold';
import type { Thread } from './thread';

const OURS = new Set<LogEvent['type']>([
  'squash',
  'restore',
  'undo',
  'redo',
  'pin',
  'unpin',
  'proposal',
  'withdraw',
  'dismiss',
  'settings',
  'request',
]);

interface Placed {
  event: LogEvent;
  /** The ids of the turns that it names. */
  turnIds: string[];
}

export class Overlay {
  /** How many events it holds. */
  count = 0;
  /** By the id of the last fact that had been read when they were made. */
  private readonly placed = new Map<string, Placed[]>();
  private file: RecordFile | undefined;
  private size = 0;

  /** Without a folder, the events stay in memory. */
  static async read(folder: string | undefined, thread: Thread): Promise<Overlay> {
    const overlay = new Overlay();
    if (!folder) return overlay;
    const [session] = thread.sessions;
    const [firstLine] = thread.places.keys();
    const path = join(
      folder,
      `${createHash('sha256').update(`${session} ${firstLine}`).digest('hex').slice(0, 32)}.jsonl`,
    );
    overlay.size = sizeOf(path);
    overlay.file = await RecordFile.readIfPresent({ path, bodyProblem }, (record, line) => {
      const { format, after, turnIds, ...fields } = record;
      if (format !== FORMAT_VERSION) {
        throw new StorageError(`${path} holds squashes in a format that this release cannot read. Update Squashline.`);
      }
      const event = fields as unknown as LogEvent;
      const problem = headProblem(event) ?? (OURS.has(event.type) ? undefined : 'its event has no place here');
      if (problem) throw damage(path, line, problem);
      overlay.hold(String(after), { event, turnIds: listOf(turnIds).map((id) => stringOf(id) ?? '') });
    });
    return overlay;
  }

  /** Another window has added to it. */
  get isStale(): boolean {
    return this.file !== undefined && sizeOf(this.file.path) !== this.size;
  }

  append(fold: Fold, events: readonly LogEvent[]): void {
    const foreign = events.find(({ type }) => !OURS.has(type));
    if (foreign) {
      throw new Error(`A transcript takes no ${foreign.type} event: only Claude Code adds to it. Use Continue Here.`);
    }
    admit(fold.conversation, events);
    const after = fold.thread.facts[fold.count - 1]?.id ?? '';
    const placed = events.map((event) => ({ event, turnIds: turnsNamed(event).map((n) => fold.steps[n - 1]!.id) }));
    if (this.file) {
      this.file.append(placed.map(({ event, turnIds }) => ({ format: FORMAT_VERSION, after, turnIds, ...event })));
      this.size = sizeOf(this.file.path);
    }
    for (const each of placed) {
      this.hold(after, each);
      fold.conversation.apply(each.event);
    }
  }

  /** Applies the events that were made just after this fact. One whose turns have left the file stays unapplied. */
  applyAfter(factId: string, fold: Fold): void {
    for (const { event, turnIds } of this.placed.get(factId) ?? []) {
      const [first, last] = turnIds.map((id) => fold.turnOf(id));
      if (turnsNamed(event).length === 0) fold.conversation.apply(event);
      else if (first && event.type === 'pin') fold.conversation.apply({ ...event, turn: first });
      else if (first && last && first <= last && 'from' in event) {
        fold.conversation.apply({ ...event, from: first, to: last });
      }
    }
  }

  private hold(after: string, placed: Placed): void {
    const neighbours = this.placed.get(after);
    if (neighbours) neighbours.push(placed);
    else this.placed.set(after, [placed]);
    this.count++;
  }
}

function turnsNamed(event: LogEvent): number[] {
  if ('from' in event) return [event.from, event.to];
  return event.type === 'pin' && event.turn > 0 ? [event.turn] : [];
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}
