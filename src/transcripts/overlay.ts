// Our own events on a transcript. They are kept on our side, and name their place by the transcript's own ids.

import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Cut } from '../conversation/cuts';
import { FORMAT_VERSION, type HistoryEvent, type LogEvent } from '../conversation/events';
import type { Range } from '../conversation/parts';
import { admit, placeProblem } from '../storage/admission';
import { damage, StorageError } from '../storage/errors';
import { migrated } from '../storage/migration';
import { RecordFile } from '../storage/record-file';
import { bodyProblem, headProblem } from '../storage/validation';
import { listOf, stringOf } from './lines/entry';
import type { Fold } from './fold';
import { FormerPlaces } from './former-places';
import type { Thread } from './threads/thread';

/** Whether each kind of event can be laid over a transcript. The others are its client's to make. */
const IS_OURS: Record<LogEvent['type'], boolean> = {
  rewrite: true,
  undo: true,
  redo: true,
  pin: true,
  unpin: true,
  proposal: true,
  withdraw: true,
  dismiss: true,
  episode: true,
  settings: true,
  request: true,
  start: false,
  prompt: false,
  reply: false,
  toolStarted: false,
  toolResult: false,
  note: false,
  stop: false,
  dropThinking: false,
  rewind: false,
};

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
      overlay.hold(places.factFor(String(after), ids), { event, turnIds: ids });
    });
    return overlay;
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
    const after = fold.thread.facts[fold.count - 1]?.id ?? '';
    const placed = events.map((event) => ({ event, turnIds: turnsNamed(event).map((n) => fold.steps[n - 1]!.id) }));
    if (this.file) {
      this.file.append(placed.map(({ event, turnIds }) => ({ format: FORMAT_VERSION, after, turnIds, ...event })));
      this.size = sizeOf(this.file.path);
    }
    for (const each of placed) {
      this.hold(after, each);
      fold.conversation.apply(unsent(each.event));
    }
  }

  /** Applies the events that were made just after this fact. One whose turns have left the file stays unapplied. */
  applyAfter(factId: string, fold: Fold): void {
    for (const { event, turnIds } of this.placed.get(factId) ?? []) {
      if (turnsNamed(event).length !== turnIds.length) continue;
      const placed = placedIn(fold, event, turnIds);
      if (!placeProblem(placed, fold.steps.length, () => undefined)) fold.conversation.apply(unsent(placed));
    }
  }

  private hold(after: string, placed: Placed): void {
    const neighbours = this.placed.get(after);
    if (neighbours) neighbours.push(placed);
    else this.placed.set(after, [placed]);
    this.count++;
  }
}

function unsent(event: LogEvent): LogEvent | HistoryEvent {
  return event.type === 'rewrite' || event.type === 'undo' || event.type === 'redo'
    ? { ...event, unsent: true }
    : event;
}

/** A line that was a prompt when the event was made may be a note now. A range then shrinks to the turns in it. */
function placedIn(fold: Fold, event: LogEvent, turnIds: readonly string[]): LogEvent {
  const ids = [...turnIds];
  const startsAtNote = new Set<number>();
  let pinnedNote: string | undefined;
  const placed = renumbered(event, (_, role) => {
    const id = ids.shift()!;
    const turn = fold.turnOf(id);
    const note = turn ? undefined : fold.noteOf(id);
    if (!note) return turn ?? 0;
    if (role === 'pin') pinnedNote = note.text;
    if (role === 'from') startsAtNote.add(note.turnsBefore + 1);
    return note.turnsBefore + (role === 'from' ? 1 : 0);
  });
  if (placed.type === 'pin') return pinnedNote ? { ...placed, text: placed.text ?? pinnedNote } : placed;
  if (placed.type !== 'rewrite') return placed;
  // One that has no turn left stays in the history with no cut, so that an undo takes back the same event.
  const cuts = placed.cuts.flatMap((cut): Cut[] => {
    if (cut.type !== 'squash' || !startsAtNote.has(cut.from)) return [cut];
    return cut.from === cut.to + 1 ? [] : [{ ...cut, keepsPrompt: false }];
  });
  return { ...placed, cuts };
}

function turnsNamed(event: LogEvent): number[] {
  const turns: number[] = [];
  renumbered(event, (turn) => turns.push(turn));
  return turns;
}

/** Calls `change` on each turn number in the event, always in the same order. */
function renumbered(event: LogEvent, change: (turn: number, role: 'from' | 'to' | 'pin') => number): LogEvent {
  const moved = <Part extends Range>(part: Part): Part => ({
    ...part,
    from: change(part.from, 'from'),
    to: change(part.to, 'to'),
  });
  if (event.type === 'rewrite') return { ...event, cuts: event.cuts.map((cut) => ('from' in cut ? moved(cut) : cut)) };
  if ('from' in event) return moved(event);
  return 'turn' in event && event.turn > 0 ? { ...event, turn: change(event.turn, 'pin') } : event;
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}
