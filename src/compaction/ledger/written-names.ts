// The names that a range's edits put into files and did not take out again.

import { isScratch } from '../../activity/project-paths';
import type { LedgerEntry } from '../../conversation/cuts';
import type { Estimator } from '../../models/estimate';
import type { Loss } from '../loss/loss-report';
import { type CallRecord, editsOf } from '../text/passages';
import type { FileFact } from './file-facts';

export interface WrittenName extends Loss {
  path: string;
  /** With its parameters, where they fit. */
  shown: string;
}

const LONGEST_EDIT = 60_000;
const DEFINITION =
  /^(?:(?:export|default|pub(?:\(crate\))?|async|public|static) )*(?:func(?: \([^)\n]{1,80}\))?|function|class|interface|type|struct|enum|trait|const|var|defmodule|[ \t]{0,4}(?:pub )?(?:async )?(?:defp?|fn|fun)) ([A-Za-z_][\w.]{3,120})(?![\w.])(\([^()\n]{0,90}\)(?: ?(?:->|:)? [\w[\]*.<>(), ]{1,40}?(?= \{|:$))?)?/gm;
/** Keys, flags, events and variables, which stand in quotes. */
const LITERAL = /["'`]((?:--|%%|data-)[\w-]{3,50}%*|[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+){1,8})(?=["'`,])/g;
const TEST_FILE = /(?:^|[/._-])(?:tests?|specs?|fixtures?|testdata)[/._-]/i;

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function isTestFile(path: string): boolean {
  return TEST_FILE.test(path);
}

/** The likeliest to be needed first: every file's first names before any file's later ones, and tests last. */
export function writtenNames(steps: readonly CallRecord[], files: readonly FileFact[]): WrittenName[] {
  const byFile = new Map<string, Map<string, WrittenName>>();
  for (const step of steps) {
    // What a command or a subagent left of a file cannot be told.
    const edits = editsOf(step);
    const isRemoval =
      step.call.kind !== 'edit' && /\b(?:rm|mv|Remove-Item|git (?:restore|checkout --)) /.test(step.call.target);
    for (const path of isRemoval ? byFile.keys() : [])
      if (step.call.target.includes(baseName(path))) byFile.delete(path);
    for (const { path } of edits.length === 0 ? (step.result?.changes ?? []) : []) byFile.delete(path);
    for (const { path, before, after } of edits) {
      if (isScratch(path) || /\.(?:mdx?|txt|lock)$/.test(path)) continue;
      const names = (before !== undefined && byFile.get(path)) || new Map<string, WrittenName>();
      byFile.delete(path);
      byFile.set(path, names);
      for (const text of names.keys()) if (before?.includes(text) && !after.includes(text)) names.delete(text);
      const written = after.slice(0, LONGEST_EDIT);
      const literals = isTestFile(path) ? [] : [...written.matchAll(LITERAL)];
      // A variable of the environment or a placeholder cannot be guessed, as a helper's name can.
      const found = [
        ...literals.filter(([, text]) => !/[a-z]/.test(text!)),
        ...written.matchAll(DEFINITION),
        ...literals,
      ];
      for (const [, text = '', parameters = ''] of found) {
        if (isTestFile(path) ? !/^(?:Test|test_)/.test(text) : !/.[A-Z_.-]/.test(text)) continue;
        if (names.has(text) ? parameters : !before?.includes(text))
          names.set(text, {
            kind: 'name',
            text,
            path,
            turn: step.turn.n,
            shown: isTestFile(path) ? text : text + parameters,
          });
      }
    }
  }
  for (const { path, reverted } of files) if (reverted) byFile.delete(path);
  return [...byFile.values()]
    .toReversed()
    .flatMap((names, age) =>
      [...names.values()].map((name, index) => ({
        name,
        place: (index + 1 + age / 3) * (isTestFile(name.path) ? 5 : 1),
      })),
    )
    .sort((a, b) => a.place - b.place)
    .map(({ name }) => name);
}

/** As many as fit of those that `known` lacks. */
export function nameEntries(
  names: readonly WrittenName[],
  known: string,
  room: number,
  estimator: Estimator,
): LedgerEntry[] {
  const byFile = new Map<string, string[]>();
  const listed = new Set<string>();
  let left = room;
  for (const { path, text, shown } of names) {
    if (listed.has(text) || known.includes(shown)) continue;
    left -= estimator.text(byFile.has(path) ? `; ${shown}` : `- ${baseName(path)}: ${shown}`);
    if (left < 0) break;
    listed.add(text);
    byFile.set(path, [...(byFile.get(path) ?? []), shown]);
  }
  return [...byFile].map(([path, shown]) => ({ kind: 'names', text: `${baseName(path)}: ${shown.join('; ')}` }));
}
