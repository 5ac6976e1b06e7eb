// Our own events on a transcript. They are kept on our side, and name their place by the transcript's own ids.

import type { Cut } from '../../conversation/cuts';
import type { HistoryEvent, LogEvent } from '../../conversation/events';
import type { Range } from '../../conversation/parts';
import { placeProblem } from '../../conversation/place-problem';
import { awaitsResult } from '../../conversation/range';
import type { Fold } from './fold';

/** Whether each kind of event can be laid over a transcript. The others are its client's to make. */
export const IS_OURS: Record<LogEvent['type'], boolean> = {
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

export interface Placed {
  /** The id of the last fact that had been read when it was made. */
  after: string;
  event: LogEvent;
  /** The ids of the turns that it names. */
  turnIds: string[];
}

export class Overlay {
  /** How many events it holds. */
  count = 0;
  private readonly placed = new Map<string, Placed[]>();

  /** Nothing is applied if `store` throws. */
  add(fold: Fold, events: readonly LogEvent[], store?: (placed: Placed[]) => void): void {
    const after = fold.thread.facts[fold.count - 1]?.id ?? '';
    const placed = events.map((event) => ({
      after,
      event,
      turnIds: turnsNamed(event).map((n) => fold.steps[n - 1]!.id),
    }));
    store?.(placed);
    for (const each of placed) {
      this.hold(each);
      fold.conversation.apply(unsent(each.event));
    }
  }

  /** Folds the next fact, then the events that were made just after it. False if there is none to fold yet. */
  advance(fold: Fold, waitForReply: boolean): boolean {
    const fact = fold.advance(waitForReply);
    if (fact) this.applyAfter(fact.id, fold);
    return fact !== undefined;
  }

  /** An event whose turns have left the file stays unapplied. */
  private applyAfter(factId: string, fold: Fold): void {
    for (const { event, turnIds } of this.placed.get(factId) ?? []) {
      if (turnsNamed(event).length !== turnIds.length) continue;
      const placed = placedIn(fold, event, turnIds);
      if (!placeProblem(placed, fold.steps.length, () => undefined)) fold.conversation.apply(unsent(placed));
    }
  }

  protected hold(placed: Placed): void {
    const neighbours = this.placed.get(placed.after);
    if (neighbours) neighbours.push(placed);
    else this.placed.set(placed.after, [placed]);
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
    if (cut.type !== 'squash') return [cut];
    // Its last reply has gained a call since, whose result the conclusion knows nothing of.
    const to = cut.to - Number(awaitsResult(fold.conversation.turn(cut.to)));
    return cut.from === to + 1 ? [] : [{ ...cut, to, keepsPrompt: cut.keepsPrompt && !startsAtNote.has(cut.from) }];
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
