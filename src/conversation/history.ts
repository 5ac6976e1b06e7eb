// Which turns are squashed or cleared. Each rewrite makes a new immutable layout, so undo needs no inverse.

import type { NoteEvent, Range, Rewrite, SquashEvent } from './events';

export interface Conclusion extends Range {
  readonly id: number;
  readonly event: SquashEvent;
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

interface Step {
  readonly layout: Layout;
  readonly cause: Rewrite;
  readonly next: Step | undefined;
}

export interface History {
  readonly layout: Layout;
  readonly undo: Step | undefined;
  readonly redo: Step | undefined;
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

export function rewrite(history: History, event: Rewrite, lastTurn: number): History {
  const { layout, undo, redo } = history;
  const step = (next: Layout): History => ({
    layout: next,
    undo: { layout, cause: event, next: undo },
    redo: undefined,
  });
  switch (event.type) {
    case 'undo':
      return undo ? { layout: undo.layout, undo: undo.next, redo: { layout, cause: undo.cause, next: redo } } : history;
    case 'redo':
      return redo ? { layout: redo.layout, redo: redo.next, undo: { layout, cause: redo.cause, next: undo } } : history;
    case 'clear': {
      const clearedThrough = event.through ?? lastTurn;
      return step({ conclusions: layout.conclusions.filter(({ from }) => from > clearedThrough), clearedThrough });
    }
    case 'restore':
      return step({ ...layout, conclusions: layout.conclusions.filter(({ id }) => id !== event.conclusion) });
    case 'squash':
      return step(withConclusion(layout, event));
  }
}

function withConclusion(layout: Layout, event: SquashEvent): Layout {
  const touched = layout.conclusions.filter((conclusion) => overlaps(event, conclusion));
  // A transcript can be compacted by its client after we squashed part of it; the client's word stands.
  if (event.author !== 'claude-code' && !touched.every((conclusion) => covers(event, conclusion))) return layout;
  const { id, from, to, tokens } = event;
  const absorbs = event.absorbs ?? touched.find((conclusion) => conclusion.to === to)?.absorbs;
  const conclusions = [
    ...layout.conclusions.filter((conclusion) => conclusion.to < from),
    { id, from, to, event, absorbs, notes: [], tokens, measured: false },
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
