// An earlier release read some lines otherwise, so an event that it laid over a transcript may name a fact that is gone.

import type { Fact } from '../threads/facts';

/** A title was named by the number of facts before it. */
const COUNTED_TITLE = /^title\/(\d+)$/;
/** A note or a title that a line made. */
const PART_OF_LINE = /\/(?:\d+|title)$/;

export class FormerPlaces {
  private readonly indexes = new Map<string, number>();
  /** The last fact that each line made, by its uuid. */
  private readonly lineEnds = new Map<string, number>();
  private readonly titles: number[] = [];
  private reached = 0;

  constructor(private readonly facts: readonly Fact[]) {
    facts.forEach(({ id, kind }, index) => {
      this.indexes.set(id, index);
      this.lineEnds.set(id.replace(PART_OF_LINE, ''), index);
      if (kind === 'title' && id.startsWith('title')) this.titles.push(index);
    });
  }

  /** The fact that an event follows today. Ask in the order that the events were made. */
  factFor(after: string, turnIds: readonly string[]): string {
    const counted = COUNTED_TITLE.exec(after);
    const index = counted
      ? this.titleNear(Number(counted[1]), turnIds)
      : (this.indexes.get(after) ?? this.lineEnds.get(after.replace(PART_OF_LINE, '')));
    if (index === undefined) return after;
    this.reached = this.indexes.has(after) ? index : Math.max(this.reached, index);
    return this.facts[this.reached]!.id;
  }

  private titleNear(count: number, turnIds: readonly string[]): number | undefined {
    const earliest = Math.max(this.reached, ...turnIds.map((id) => this.lineEnds.get(id) ?? 0));
    return this.titles
      .filter((index) => index >= earliest)
      .sort((a, b) => Math.abs(a - count) - Math.abs(b - count))[0];
  }
}
