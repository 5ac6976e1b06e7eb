// What an edit changed, from the client's own copy of its result.

import type { Call, FileChange } from '../../conversation/parts';
import { type Entry, listOf, objectOf, stringOf } from '../lines/entry';
import type { LineCounts } from './facts';
import { grouped } from './grouped';

export function changesOf({ writes = [] }: Call, lines: LineCounts | undefined): FileChange[] {
  return writes.map((path) => ({ path, ...(writes.length === 1 && lines) }));
}

/** One change for each file, with no size if any of its edits has none. */
export function byFile(changes: readonly FileChange[]): FileChange[] {
  return [...grouped(changes, ({ path }) => path)].map(([path, all]) => {
    const sum = (key: keyof LineCounts): number => all.reduce((total, change) => total + change[key]!, 0);
    return all.every(({ added }) => added !== undefined)
      ? { path, added: sum('added'), removed: sum('removed') }
      : { path };
  });
}

export function linesOf({ structuredPatch, type, content }: Entry): LineCounts | undefined {
  if (type === 'create' && typeof content === 'string') {
    return { added: content === '' ? 0 : content.replace(/\n$/, '').split('\n').length, removed: 0 };
  }
  const lines = listOf(structuredPatch).flatMap((hunk) => listOf(objectOf(hunk).lines));
  const count = (sign: string): number => lines.filter((line) => stringOf(line)?.startsWith(sign)).length;
  return lines.length > 0 ? { added: count('+'), removed: count('-') } : undefined;
}
