/** A growing list of numbers, none negative, with sums and searches in logarithmic time (a Fenwick tree). */
export class PrefixSums {
  private readonly values: number[] = [];
  private readonly tree: number[] = [0];

  get length(): number {
    return this.values.length;
  }

  get total(): number {
    return this.before(this.length);
  }

  push(value: number): void {
    const node = this.values.push(value);
    let sum = value;
    for (let step = 1; step < (node & -node); step *= 2) sum += this.tree[node - step]!;
    this.tree.push(sum);
  }

  set(index: number, value: number): void {
    const change = value - this.values[index]!;
    if (change === 0) return;
    this.values[index] = value;
    for (let node = index + 1; node <= this.length; node += node & -node) this.tree[node]! += change;
  }

  /** The sum of the values before `index`. */
  before(index: number): number {
    let sum = 0;
    for (let node = Math.min(index, this.length); node > 0; node -= node & -node) sum += this.tree[node]!;
    return sum;
  }

  /** The index whose value spans `offset`, which is never one of zero; `length` past the end. */
  indexAt(offset: number): number {
    let index = 0;
    let left = offset;
    for (let step = 2 ** (31 - Math.clz32(this.length)); step >= 1; step /= 2) {
      const sum = this.tree[index + step];
      if (sum !== undefined && sum <= left) {
        index += step;
        left -= sum;
      }
    }
    return index;
  }
}
