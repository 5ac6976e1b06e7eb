import { covers, overlaps } from '../../src/conversation/history';
import type { Range } from '../../src/conversation/parts';
import type { EpisodeRow } from '../../src/views';
import { indexReaching, rangeAt, rangesOver, without } from './ranges';

/** An episode's line. Its range leaves out what a conclusion shares with a neighbouring episode. */
export interface EpisodeItem extends Range {
  kind: 'episode';
  id: string;
  episode: EpisodeRow;
}

/** Turns up to `through` are folded, except in the episodes that start at one of `opened`. */
export interface SavedFolds {
  through: number;
  opened: number[];
}

/** Which episodes have a line, and which of those are folded. A fold hides turns, never a conclusion. */
export class EpisodeFolds {
  lines: EpisodeItem[] = [];
  /** The tokens of the largest line, which fills its size bar. */
  largest = 0;
  private readonly all: EpisodeRow[] = [];
  private readonly opened: Set<number>;
  /** Turns that arrive lie past it, so none is hidden on arrival, and no episode folds merely by concluding. */
  private through: number;
  private isNew: boolean;

  constructor(saved?: SavedFolds) {
    this.opened = new Set(saved?.opened);
    this.through = saved?.through ?? 0;
    this.isNew = !saved;
  }

  get saved(): SavedFolds {
    return { through: this.through, opened: [...this.opened] };
  }

  /** Through a split or a join, the turns that were in sight stay so. */
  replace(start: number, episodes: readonly EpisodeRow[]): void {
    const old = this.all.splice(start);
    const open = old.filter((episode) => this.isOpen(episode));
    for (const { from } of old) this.opened.delete(from);
    for (const episode of episodes) {
      this.all.push(episode);
      const wasConcluded = rangeAt(old, episode.from)?.concluded ?? this.isNew;
      if (this.isNew && episode.concluded) this.through = episode.to;
      else if (wasConcluded && !episode.concluded) this.through = Math.min(this.through, episode.from - 1);
      if (episode.from <= this.through && rangesOver(open, episode).length > 0) this.opened.add(episode.from);
    }
    this.isNew = false;
  }

  /** Folds the episodes that have concluded meanwhile, up to the first that is in use. */
  foldConcluded(inUse: readonly Range[]): void {
    for (const episode of this.all.slice(indexReaching(this.all, this.through + 1))) {
      if (!episode.concluded || inUse.some((range) => overlaps(range, episode))) return;
      this.through = episode.to;
    }
  }

  /** Lays the lines out around what covers turns, and gives the slots that they hide. */
  layOut(covered: readonly Range[]): Range[] {
    const hidden: Range[] = [];
    this.lines = [];
    this.largest = 0;
    for (const episode of this.all) {
      const over = rangesOver(covered, episode);
      const runs = without(episode, over);
      if (runs.length === 0) continue;
      const shared = over.filter((cover) => !covers(episode, cover));
      const range = without(episode, shared)[0]!;
      this.lines.push({ kind: 'episode', id: `episode-${episode.from}`, ...range, episode });
      this.largest = Math.max(this.largest, episode.tokens);
      const last = this.lastFolded(episode);
      for (const { from, to } of runs) hidden.push({ from: Math.max(from, range.from + 1), to: Math.min(to, last) });
    }
    return hidden;
  }

  lineAt(turn: number): EpisodeItem | undefined {
    return rangeAt(this.lines, turn);
  }

  /** How many episodes have a turn in this range. */
  countIn(range: Range): number {
    return rangesOver(this.all, range).length;
  }

  isOpen({ from }: EpisodeRow): boolean {
    return from > this.through || this.opened.has(from);
  }

  /** The last of its turns that is folded away, or 0. */
  lastFolded(episode: EpisodeRow): number {
    return this.isOpen(episode) ? 0 : Math.min(episode.to, this.through);
  }

  setOpen(episode: EpisodeRow, open: boolean): void {
    if (open) return void this.opened.add(episode.from);
    for (const earlier of this.all)
      if (earlier.to < episode.from && this.isOpen(earlier)) this.opened.add(earlier.from);
    this.opened.delete(episode.from);
    this.through = Math.max(this.through, episode.to);
  }
}
