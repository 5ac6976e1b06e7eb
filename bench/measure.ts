import { readFileSync } from 'node:fs';

export async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]!;
}

export function parseAll(path: string): unknown[] {
  const bytes = readFileSync(path);
  const parsed: unknown[] = [];
  for (let start = 0, end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start)) {
    try {
      parsed.push(JSON.parse(bytes.toString('utf8', start, end)));
    } catch {
      // Real transcripts have a few lines that are not one object.
    }
  }
  return parsed;
}

export function rounded(value: number): number {
  return Number(value.toPrecision(value >= 100 ? 3 : 2));
}

/** One row for each operation and one column for each size, with the growth over the last step. */
export function printBySize(title: string, bySize: Map<number, Record<string, number>>): void {
  const columns = [...bySize];
  const rows = Object.keys(columns.at(-1)![1]).map((name) => {
    const values = columns.map(([, row]) => row[name] ?? Number.NaN);
    const cells = columns.map(([turns], index) => [`${turns} turns`, rounded(values[index]!)] as const);
    return [name, { ...Object.fromEntries(cells), growth: rounded(values.at(-1)! / values.at(-2)!) }] as const;
  });
  console.log(title);
  console.table(Object.fromEntries(rows));
}
