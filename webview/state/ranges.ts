import type { Range } from '../../src/conversation/parts';

export function holds(range: Range, turn: number): boolean {
  return range.from <= turn && turn <= range.to;
}

export function sameRange(a: Range | null | undefined, b: Range | null | undefined): boolean {
  return a?.from === b?.from && a?.to === b?.to;
}

export function rangeOf({ from, to }: Range): Range {
  return { from, to };
}

/** In sorted ranges that do not overlap, the index of the first that ends at or after `turn`. */
export function indexReaching(ranges: readonly Range[], turn: number): number {
  let low = 0;
  let high = ranges.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ranges[middle]!.to < turn) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function rangeAt<T extends Range>(ranges: readonly T[], turn: number): T | undefined {
  const range = ranges[indexReaching(ranges, turn)];
  return range && holds(range, turn) ? range : undefined;
}
