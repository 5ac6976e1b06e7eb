import { signal } from '@preact/signals';
import { overlaps } from '../../src/conversation/history';
import type { Range } from '../../src/conversation/parts';
import type { PhaseGroup } from '../../src/strategy/advice';
import type { ConclusionRow, EpisodeRow, TurnRow } from '../../src/views';
import { EpisodeFolds, type EpisodeItem, type SavedFolds } from './episode-folds';
import { Heights, ROW_HEIGHT } from './heights';
import { PrefixSums } from './prefix-sums';
import { indexReaching, merged, rangeAt, rangeOf } from './ranges';

/** A row that the keyboard can reach. `id` is also its element's id. */
export type Item = Range & { id: string } & (
    | { kind: 'turn' | 'cleared' | 'preview' }
    | { kind: 'conclusion'; conclusion: ConclusionRow }
    | { kind: 'group'; group: PhaseGroup }
    | EpisodeItem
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
  readonly episodes: EpisodeFolds;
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
  /** The slots that are not drawn. The slot before each stretch stands for it. */
  private hidden: Range[] = [];

  constructor(turnCount: number, folds?: SavedFolds) {
    this.episodes = new EpisodeFolds(folds);
    this.growTo(turnCount);
  }

  /** Makes the caller's component or computed signal follow every change. */
  track(revision = this.revision): number {
    return revision.value;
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
      this.heights.estimate(
        row.n,
        rangeAt(this.hidden, row.n + 1)?.from === row.n + 1 ? ROW_HEIGHT : estimatedHeight(row),
      );
    }
    this.touch();
  }

  setGroups(start: number, groups: readonly PhaseGroup[]): void {
    this.groups.length = Math.min(start, this.groups.length);
    for (const group of groups) this.groups.push(group);
    this.touch();
  }

  /** An episode that has concluded folds only when none of its turns is in use. */
  setEpisodes(start: number, episodes: readonly EpisodeRow[], inUse: readonly Range[]): void {
    this.episodes.replace(start, episodes);
    this.episodes.foldConcluded(inUse);
    this.collapsed = this.collapsed.filter((group) => this.episodes.countIn(group) <= 1);
    this.refold();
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
    else this.opened.delete('preview');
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
    return (rangeAt(this.hidden, turn)?.from ?? turn + 1) - 1;
  }

  /** The last turn that the lowest row of a shown slot draws, or hides in its own place. */
  drawnThrough(slot: number): number {
    const last = this.itemsAt(slot).at(-1);
    return last?.kind === 'episode' ? (rangeAt(this.hidden, slot + 1)?.to ?? slot) : (last?.to ?? 0);
  }

  /** The rows of a shown slot, from the top. */
  itemsAt(slot: number): Item[] {
    if (slot === 0) return [];
    const cover = this.coverAt(slot);
    const line = this.episodes.lineAt(slot);
    const items: Item[] = line?.from === slot ? [line] : [];
    if (line && !cover && slot <= this.episodes.lastFolded(line.episode)) return items;
    const parent = cover ?? rangeAt(this.collapsed, slot) ?? this.groupAt(slot);
    if (parent?.from === slot) items.push(parent);
    if (parent?.from !== slot || this.isExpanded(parent)) items.push(turnItem(slot));
    return items;
  }

  /** The rows that this one lies in, from the nearest. */
  parentsOf({ kind, from }: Item): Item[] {
    const inner = kind === 'turn' ? (this.coverAt(from) ?? this.groupAt(from)) : undefined;
    const line = kind === 'episode' ? undefined : this.episodes.lineAt(from);
    return [inner, line].filter((item) => item !== undefined);
  }

  /** The turns that selecting this row takes. A squashed turn stands for its whole conclusion. */
  spanOf(item: Item): Range {
    return rangeOf((item.kind === 'turn' && this.coverAt(item.from)) || item);
  }

  /** An open episode or phase, whose turns have rows of their own. */
  isHeading(item: Item): boolean {
    return (item.kind === 'group' || item.kind === 'episode') && this.isOpen(item);
  }

  /** The part of a phase group that lies around this turn, in its episode, and is not covered or folded. */
  private groupAt(turn: number): Item | undefined {
    const whole = rangeAt(this.groups, turn);
    if (!whole) return undefined;
    let { from, to } = whole;
    const line = this.episodes.lineAt(turn);
    if (line) {
      from = Math.max(from, line.from, this.episodes.lastFolded(line.episode) + 1);
      if (line.episode.concluded) to = Math.min(to, line.to);
    }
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
    if (item.kind === 'episode') this.episodes.setOpen(item.episode, open);
    else if (item.kind === 'group') {
      this.collapsed = this.collapsed.filter((group) => group.id !== item.id);
      if (!open) this.collapsed.splice(indexReaching(this.collapsed, item.from), 0, item);
    } else if (open) this.opened.add(item.id);
    else this.opened.delete(item.id);
    if (item.kind === 'turn') this.touch();
    else this.refold();
  }

  /** Opens whatever hides this turn. */
  uncover(turn: number): void {
    const cover = rangeAt(this.covers, turn);
    const folds = cover ? [cover] : [this.episodes.lineAt(turn), rangeAt(this.collapsed, turn)];
    for (const fold of folds) if (fold) this.setOpen(fold, true);
  }

  private isExpanded(item: Item): boolean {
    if (item.kind === 'episode') return this.episodes.isOpen(item.episode);
    return item.kind === 'group' ? !rangeAt(this.collapsed, item.from) : this.opened.has(item.id);
  }

  private touch(): void {
    this.revision.value = this.revision.peek() + 1;
  }

  private refold(): void {
    const closed = [...this.covers, ...this.collapsed].filter((fold) => !this.isExpanded(fold));
    const inside = closed.map(({ from, to }) => ({ from: from + 1, to }));
    this.hidden = merged([...inside, ...this.episodes.layOut(this.covers)]);
    this.heights.hideOnly(this.hidden);
    this.foldRevision.value = this.foldRevision.peek() + 1;
    this.touch();
  }

  private growTo(turn: number): void {
    this.heights.growTo(turn);
    while (this.tokens.length <= turn) this.tokens.push(0);
    this.turnCount.value = this.tokens.length - 1;
  }
}
