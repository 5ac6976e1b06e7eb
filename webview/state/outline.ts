import { signal } from '@preact/signals';
import { overlaps } from '../../src/conversation/history';
import type { Range } from '../../src/conversation/parts';
import type { ConclusionRow, TurnRow } from '../../src/protocol';
import type { PhaseGroup } from '../../src/strategy/advice';
import { Heights, ROW_HEIGHT } from './heights';
import { PrefixSums } from './prefix-sums';
import { indexReaching, rangeAt, rangeOf } from './ranges';

/** A row that the keyboard can reach. `id` is also its element's id. */
export type Item = Range & { id: string } & (
    | { kind: 'turn' | 'cleared' | 'preview' }
    | { kind: 'conclusion'; conclusion: ConclusionRow }
    | { kind: 'group'; group: PhaseGroup }
  );

/** What stands in place of turns. */
interface Covers {
  conclusions: readonly ConclusionRow[];
  clearedThrough: number;
  preview: Range | null;
}

/** A heading over fewer turns would take more room than it saves. */
const SHORTEST_GROUP = 3;

export function turnItem(n: number): Item {
  return { kind: 'turn', id: `turn-${n}`, from: n, to: n };
}

export function isToolTurn(row: TurnRow): boolean {
  return (row.calls?.length ?? 0) > 0;
}

function estimatedHeight(row: TurnRow): number {
  return isToolTurn(row) || row.abandoned ? ROW_HEIGHT : ROW_HEIGHT + 12 + 18 * Math.floor(row.title.length / 40);
}

/** The rows of one conversation, and which of them are open, folded or covered. */
export class Outline {
  readonly heights = new Heights();
  readonly turnCount = signal(0);
  private readonly revision = signal(0);
  private readonly foldRevision = signal(0);
  private readonly rows = new Map<number, TurnRow>();
  private readonly tokens = new PrefixSums();
  private readonly groups: PhaseGroup[] = [];
  private readonly opened = new Set<string>();
  private covers: Item[] = [];
  /** Groups keep the range that they were collapsed with, so that a new turn is never hidden. */
  private collapsed: Item[] = [];

  constructor(turnCount: number) {
    this.growTo(turnCount);
  }

  /** Makes the caller's component or computed signal follow every change. */
  track(revision = this.revision): number {
    return revision.value;
  }

  touch(): void {
    this.revision.value = this.revision.peek() + 1;
  }

  row(n: number): TurnRow | undefined {
    this.track();
    return this.rows.get(n);
  }

  tokensIn({ from, to }: Range): number {
    return this.tokens.before(to + 1) - this.tokens.before(from);
  }

  setRows(rows: readonly TurnRow[]): void {
    for (const row of rows) {
      this.growTo(row.n);
      this.rows.set(row.n, row);
      this.tokens.set(row.n, row.abandoned ? 0 : row.tokens);
      this.heights.estimate(row.n, estimatedHeight(row));
    }
    this.touch();
  }

  setGroups(start: number, groups: readonly PhaseGroup[]): void {
    this.groups.length = Math.min(start, this.groups.length);
    for (const group of groups) this.groups.push(group);
    this.touch();
  }

  setCovers({ conclusions, clearedThrough, preview }: Covers): void {
    const covers: Item[] = conclusions
      .filter((conclusion) => !preview || !overlaps(preview, conclusion))
      .map((conclusion) => ({
        kind: 'conclusion',
        id: `conclusion-${conclusion.id}`,
        ...rangeOf(conclusion),
        conclusion,
      }));
    if (preview) covers.push({ kind: 'preview', id: 'preview', ...rangeOf(preview) });
    if (clearedThrough > 0) covers.push({ kind: 'cleared', id: 'cleared', from: 1, to: clearedThrough });
    this.covers = covers.sort((a, b) => a.from - b.from);
    this.collapsed = this.collapsed.filter((group) => !covers.some((cover) => overlaps(cover, group)));
    this.refold();
  }

  /** The conclusion, preview or clearing that has taken this turn out of the context. */
  coverAt(turn: number): Item | undefined {
    this.track();
    return rangeAt(this.covers, turn);
  }

  /** The slot that draws this turn or the fold that it is in. It follows folds alone, not every new row. */
  ownerOf(turn: number): number {
    this.track(this.foldRevision);
    const fold = rangeAt(this.covers, turn) ?? rangeAt(this.collapsed, turn);
    return fold && !this.isExpanded(fold) ? fold.from : turn;
  }

  /** The rows of a shown slot, from the top. */
  itemsAt(slot: number): Item[] {
    if (slot === 0) return [];
    const parent = this.coverAt(slot) ?? rangeAt(this.collapsed, slot) ?? this.groupAt(slot);
    if (parent?.from !== slot) return [turnItem(slot)];
    return this.isExpanded(parent) ? [parent, turnItem(slot)] : [parent];
  }

  /** The part of a phase group that lies around this turn and is not covered or collapsed. */
  groupAt(turn: number): Item | undefined {
    const whole = rangeAt(this.groups, turn);
    if (!whole) return undefined;
    let { from, to } = whole;
    for (const folds of [this.covers, this.collapsed]) {
      const next = indexReaching(folds, turn);
      from = Math.max(from, (folds[next - 1]?.to ?? 0) + 1);
      to = Math.min(to, (folds[next]?.from ?? Infinity) - 1);
    }
    if (to < turn || to - from + 1 < SHORTEST_GROUP) return undefined;
    const files = from === whole.from && to === whole.to ? whole.files : 0;
    return { kind: 'group', id: `group-${from}`, from, to, group: { phase: whole.phase, from, to, files } };
  }

  isOpen(item: Item): boolean {
    this.track();
    return this.isExpanded(item);
  }

  setOpen(item: Item, open: boolean): void {
    if (item.kind === 'preview') return;
    if (item.kind === 'group') {
      this.collapsed = this.collapsed.filter((group) => group.id !== item.id);
      if (!open) this.collapsed.splice(indexReaching(this.collapsed, item.from), 0, item);
    } else if (open) this.opened.add(item.id);
    else this.opened.delete(item.id);
    if (item.kind === 'turn') this.touch();
    else this.refold();
  }

  /** Opens whatever hides this turn. */
  uncover(turn: number): void {
    const fold = rangeAt(this.covers, turn) ?? rangeAt(this.collapsed, turn);
    if (fold) this.setOpen(fold, true);
  }

  private isExpanded(item: Item): boolean {
    return item.kind === 'group' ? !rangeAt(this.collapsed, item.from) : this.opened.has(item.id);
  }

  private refold(): void {
    const closed = [...this.covers, ...this.collapsed].filter((fold) => !this.isExpanded(fold));
    this.heights.hideOnly(closed.map(({ from, to }) => ({ from: from + 1, to })));
    this.foldRevision.value = this.foldRevision.peek() + 1;
    this.touch();
  }

  private growTo(turn: number): void {
    this.heights.growTo(turn);
    while (this.tokens.length <= turn) this.tokens.push(0);
    this.turnCount.value = this.tokens.length - 1;
  }
}
