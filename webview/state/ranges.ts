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

/** Of sorted ranges that do not overlap, those that share a turn with `range`. */
export function rangesOver<T extends Range>(ranges: readonly T[], { from, to }: Range): T[] {
  return ranges.slice(indexReaching(ranges, from), indexReaching(ranges, to) + 1).filter((range) => range.from <= to);
}

/** The stretches of `range` that lie between these sorted parts of it. */
export function without(range: Range, parts: readonly Range[]): Range[] {
  const starts = [range.from, ...parts.map(({ to }) => to + 1)];
  return starts
    .map((from, index) => ({ from, to: (parts[index]?.from ?? range.to + 1) - 1 }))
    .filter(({ from, to }) => from <= to);
}

/** The same turns as sorted ranges that do not touch. */
export function merged(ranges: readonly Range[]): Range[] {
  const result: Range[] = [];
  for (const range of ranges.filter(({ from, to }) => from <= to).sort((a, b) => a.from - b.from)) {
    const last = result.at(-1);
    if (last && range.from <= last.to + 1) last.to = Math.max(last.to, range.to);
    else result.push(rangeOf(range));
  }
  return result;
}
