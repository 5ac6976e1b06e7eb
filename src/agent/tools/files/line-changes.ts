// Compares and merges texts by line.

import { diffArrays } from 'diff';
import type { FileChange } from '../../../conversation/parts';

const DIFF_TIMEOUT_MS = 500;

/** Lines `start` up to `end` of the old text become `lines`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

export function changeOf(path: string, before: string, after: string): FileChange {
  const hunks = hunksOf(splitLines(before), splitLines(after));
  if (!hunks) return { path };
  const added = hunks.reduce((sum, { lines }) => sum + lines.length, 0);
  return { path, added, removed: hunks.reduce((sum, { start, end }) => sum + end - start, 0) };
}

/** Both sides' changes to `base`, or undefined where they collide. */
export function merge(base: string, ours: string, theirs: string): string | undefined {
  const baseLines = splitLines(base);
  const sides = [hunksOf(baseLines, splitLines(ours)), hunksOf(baseLines, splitLines(theirs))];
  if (!sides[0] || !sides[1]) return undefined;
  const hunks = [...sides[0], ...sides[1]].sort((a, b) => a.start - b.start || a.end - b.end);
  const parts: string[][] = [];
  let last: Hunk | undefined;
  for (const hunk of hunks) {
    if (last?.start === hunk.start && last.end === hunk.end) {
      if (last.lines.join('') === hunk.lines.join('')) continue;
      return undefined;
    }
    if (last && hunk.start < last.end) return undefined;
    parts.push(baseLines.slice(last?.end, hunk.start), hunk.lines);
    last = hunk;
  }
  const merged = [...parts, baseLines.slice(last?.end)].flat();
  // One side can drop the last line's ending while the other adds a line after it.
  return merged.slice(0, -1).every((line) => line.endsWith('\n')) ? merged.join('') : undefined;
}

function splitLines(text: string): string[] {
  return text ? text.split(/(?<=\n)/) : [];
}

/** Undefined when the texts are too far apart to compare in time. */
function hunksOf(before: string[], after: string[]): Hunk[] | undefined {
  if (before.length === 0 || after.length === 0)
    return before.length + after.length > 0 ? [{ start: 0, end: before.length, lines: after }] : [];
  const parts = diffArrays(before, after, { timeout: DIFF_TIMEOUT_MS });
  if (!parts) return undefined;
  const hunks: Hunk[] = [];
  let line = 0;
  for (const { added, removed, value } of parts) {
    const start = line;
    if (!added) line += value.length;
    if (!added && !removed) continue;
    if (hunks.at(-1)?.end !== start) hunks.push({ start, end: start, lines: [] });
    const hunk = hunks.at(-1)!;
    hunk.end = line;
    if (added) hunk.lines = hunk.lines.concat(value);
  }
  return hunks;
}
