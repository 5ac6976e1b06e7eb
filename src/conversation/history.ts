// Which turns are squashed or cleared. Each rewrite makes a new immutable layout, so undo needs no inverse.

import type { Cut, Squash } from './cuts';
import type { HistoryEvent, NoteEvent, RewriteEvent } from './events';
import type { Range } from './parts';

export interface Conclusion extends Range {
  readonly id: number;
  readonly squash: Squash;
  /** The `compact_scope` call that left the turn after the range, for this conclusion or one that it superseded. */
  readonly absorbs: string | undefined;
  /** Notes on the range's last turn that came after the squash, and so follow the conclusion. */
  readonly notes: NoteEvent[];
  tokens: number;
  measured: boolean;
}

export interface Layout {
  /** In turn order, never overlapping. */
  readonly conclusions: readonly Conclusion[];
  readonly clearedThrough: number;
}

/** A layout that Undo or Redo goes to, and the rewrite that lies between. */
interface Revision {
  readonly layout: Layout;
  readonly cause: RewriteEvent;
  readonly next: Revision | undefined;
}

export interface History {
  readonly layout: Layout;
  readonly undo: Revision | undefined;
  readonly redo: Revision | undefined;
}

export const EMPTY_HISTORY: History = {
  layout: { conclusions: [], clearedThrough: 0 },
  undo: undefined,
  redo: undefined,
};

export function overlaps(a: Range, b: Range): boolean {
  return a.from <= b.to && b.from <= a.to;
}

export function covers(outer: Range, inner: Range): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

export function squashesOf({ cuts }: RewriteEvent): Squash[] {
  return cuts.filter((cut) => cut.type === 'squash');
}

export function historyAfter(history: History, event: HistoryEvent, lastTurn: number): History {
  const { layout, undo, redo } = history;
  switch (event.type) {
    case 'undo':
      return undo ? { layout: undo.layout, undo: undo.next, redo: { layout, cause: undo.cause, next: redo } } : history;
    case 'redo':
      return redo ? { layout: redo.layout, redo: redo.next, undo: { layout, cause: redo.cause, next: undo } } : history;
    case 'rewrite':
      return {
        layout: event.cuts.reduce((before, cut) => layoutAfter(before, cut, lastTurn, event.final), layout),
        undo: event.final ? undefined : { layout, cause: event, next: undo },
        redo: undefined,
      };
  }
}

/** The history once the turns from this one on have been left or taken up again. */
export function historyAfterRewind(history: History, from: number): History {
  const { layout } = history;
  const conclusions = layout.conclusions.filter((each) => !overlaps(each, { from, to: Infinity }));
  // No earlier layout can come back, since its conclusions may stand for turns that are gone.
  return conclusions.length < layout.conclusions.length
    ? { ...EMPTY_HISTORY, layout: { ...layout, conclusions } }
    : history;
}

function layoutAfter(layout: Layout, cut: Cut, lastTurn: number, isFinal = false): Layout {
  switch (cut.type) {
    case 'clear': {
      const clearedThrough = cut.through ?? lastTurn;
      return { conclusions: layout.conclusions.filter(({ from }) => from > clearedThrough), clearedThrough };
    }
    case 'restore':
      return { ...layout, conclusions: layout.conclusions.filter(({ id }) => id !== cut.conclusion) };
    case 'squash':
      return withConclusion(layout, cut, isFinal);
  }
}

function withConclusion(layout: Layout, squash: Squash, isFinal: boolean): Layout {
  const touched = layout.conclusions.filter((conclusion) => overlaps(squash, conclusion));
  if (!isFinal && !touched.every((conclusion) => covers(squash, conclusion))) return layout;
  const { id, from, to, tokens } = squash;
  const absorbs = squash.absorbs ?? touched.find((conclusion) => conclusion.to === to)?.absorbs;
  const conclusions = [
    ...layout.conclusions.filter((conclusion) => conclusion.to < from),
    { id, from, to, squash, absorbs, notes: [], tokens, measured: false },
    ...layout.conclusions.filter((conclusion) => conclusion.from > to),
  ];
  return { ...layout, conclusions };
}

/** The first turn that two layouts may treat differently, or Infinity. */
export function firstDifference(a: Layout, b: Layout): number {
  if (a.clearedThrough !== b.clearedThrough) return 1;
  let index = 0;
  while (index < a.conclusions.length && a.conclusions[index] === b.conclusions[index]) index++;
  return Math.min(a.conclusions[index]?.from ?? Infinity, b.conclusions[index]?.from ?? Infinity);
}
