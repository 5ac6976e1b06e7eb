import type { Range } from '../../src/conversation/parts';
import { PrefixSums } from './prefix-sums';

export const ROW_HEIGHT = 22;

/**
 * The height of every slot. Slot N draws turn N with whatever starts or ends there, and slot 0 the system prompt.
 * A folded slot has no height, so folding renumbers nothing and a search by offset skips it.
 */
export class Heights {
  private readonly shown = new PrefixSums();
  private readonly natural: number[] = [];
  private readonly measured = new Set<number>();
  private readonly hidden: boolean[] = [];
  private hiddenRanges = new Map<string, Range>();

  get total(): number {
    return this.shown.total;
  }

  growTo(slot: number): void {
    while (this.natural.length <= slot) {
      const hidden = this.hidden[this.natural.length];
      this.natural.push(ROW_HEIGHT);
      this.shown.push(hidden ? 0 : ROW_HEIGHT);
    }
  }

  estimate(slot: number, height: number): void {
    if (!this.measured.has(slot)) this.resize(slot, height);
  }

  /** Says whether the height changed. */
  measure(slot: number, height: number): boolean {
    this.measured.add(slot);
    const changed = this.natural[slot] !== height;
    this.resize(slot, height);
    return changed;
  }

  /** Hides these slots and shows all others, touching only the ranges that differ from the last call's. */
  hideOnly(ranges: readonly Range[]): void {
    const next = new Map(ranges.map((range) => [`${range.from}-${range.to}`, range]));
    for (const [key, range] of this.hiddenRanges) if (!next.has(key)) this.setHidden(range, false);
    for (const [key, range] of next) if (!this.hiddenRanges.has(key)) this.setHidden(range, true);
    this.hiddenRanges = next;
  }

  offsetOf(slot: number): number {
    return this.shown.before(slot);
  }

  /** The shown slot at an offset, or the nearest one. */
  slotAt(offset: number): number {
    return this.shown.indexAt(Math.max(0, Math.min(offset, this.total - 0.5)));
  }

  after(slot: number): number | undefined {
    const next = this.shown.indexAt(this.offsetOf(slot + 1));
    return next < this.shown.length ? next : undefined;
  }

  private setHidden({ from, to }: Range, hidden: boolean): void {
    for (let slot = from; slot <= to; slot++) {
      this.hidden[slot] = hidden;
      if (slot < this.natural.length) this.resize(slot, this.natural[slot]!);
    }
  }

  private resize(slot: number, height: number): void {
    this.natural[slot] = height;
    this.shown.set(slot, this.hidden[slot] ? 0 : height);
  }
}
