import { appendFileSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { type Position, readLines } from '../../src/storage/lines';
import { scratchPath } from './support';

async function read(path: string, from?: Position) {
  const lines: unknown[] = [];
  const { next } = await readLines(
    path,
    (line) => lines.push([line.number, line.bytes.toString(), line.terminated]),
    from,
  );
  return { lines, next };
}

it('numbers lines as an editor does, and reads on from where it stopped', async () => {
  const path = scratchPath();
  writeFileSync(path, '\uFEFFone\r\n\r\nthr');
  const { lines, next } = await read(path);
  expect(lines).toEqual([
    [1, 'one', true],
    [3, 'thr', false],
  ]);
  appendFileSync(path, 'ee\n');
  expect((await read(path, next)).lines).toEqual([[3, 'three', true]]);
});

it('lets the event loop run between chunks', async () => {
  const path = scratchPath();
  writeFileSync(path, `${'x'.repeat(99_999)}\n`.repeat(100));
  let ticks = 0;
  let next = setImmediate(function tick() {
    ticks++;
    next = setImmediate(tick);
  });
  const ticksSeen = new Set<number>();
  await readLines(path, () => ticksSeen.add(ticks));
  clearImmediate(next);
  expect(ticksSeen.size).toBeGreaterThan(1);
});
