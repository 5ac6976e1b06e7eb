// An overlay that is kept in a file of ours.

import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { FORMAT_VERSION, type LogEvent } from '../../conversation/events';
import { admit } from '../../storage/admission';
import { damage, StorageError } from '../../storage/errors';
import { migrated } from '../../storage/migration';
import { RecordFile } from '../../storage/record-file';
import { bodyProblem, headProblem } from '../../storage/validation';
import type { Fold } from '../folding/fold';
import { FormerPlaces } from '../folding/former-places';
import { IS_OURS, Overlay } from '../folding/overlay';
import { listOf, stringOf } from '../lines/entry';
import type { Thread } from '../threads/thread';

export class StoredOverlay extends Overlay {
  private file: RecordFile | undefined;
  private size = 0;

  /** Without a folder, the events stay in memory. */
  static async read(folder: string | undefined, thread: Thread): Promise<StoredOverlay> {
    const overlay = new StoredOverlay();
    if (!folder) return overlay;
    const [session] = thread.sessions;
    const [firstLine] = thread.places.keys();
    const path = join(
      folder,
      `${createHash('sha256').update(`${session} ${firstLine}`).digest('hex').slice(0, 32)}.jsonl`,
    );
    overlay.size = sizeOf(path);
    let places: FormerPlaces | undefined;
    overlay.file = await RecordFile.readIfPresent({ path, bodyProblem }, (record, line) => {
      const { format, after, turnIds, ...fields } = record;
      if (typeof format !== 'number' || format > FORMAT_VERSION) {
        throw new StorageError(`${path} holds squashes in a format that this release cannot read. Update Squashline.`);
      }
      const event = migrated(fields) as LogEvent;
      const problem = headProblem(event) ?? (IS_OURS[event.type] ? undefined : 'its event has no place here');
      if (problem) throw damage(path, line, problem);
      const ids = listOf(turnIds).map((id) => stringOf(id) ?? '');
      places ??= new FormerPlaces(thread.facts);
      overlay.hold({ after: places.factFor(String(after), ids), event, turnIds: ids });
    });
    return overlay;
  }

  get path(): string | undefined {
    return this.file?.path;
  }

  /** Another window has added to it. */
  get isStale(): boolean {
    return this.file !== undefined && sizeOf(this.file.path) !== this.size;
  }

  append(fold: Fold, events: readonly LogEvent[]): void {
    const foreign = events.find(({ type }) => !IS_OURS[type]);
    if (foreign) {
      throw new Error(`A transcript takes no ${foreign.type} event: only Claude Code adds to it. Use Continue Here.`);
    }
    admit(fold.conversation, events);
    this.add(fold, events, (placed) => {
      if (!this.file) return;
      this.file.append(
        placed.map(({ after, event, turnIds }) => ({ format: FORMAT_VERSION, after, turnIds, ...event })),
      );
      this.size = sizeOf(this.file.path);
    });
  }
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}
