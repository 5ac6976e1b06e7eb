// What mattered in a range and is missing from its conclusion.

import type { LedgerEntry } from '../../conversation/cuts';
import { oneLine } from '../../conversation/format';
import type { Turn } from '../../conversation/turn';
import type { Statement } from '../digest/statements';
import { type Check, errorLines } from '../ledger/check-results';
import type { FileFact } from '../ledger/file-facts';
import { wordsOf } from '../text/passages';
import { mayBeList, type TermScanner } from '../text/terms';
import type { Loss, LossReport } from './loss-report';

const LISTED = 40;
const ERRORS_EACH = 4;
const PROMPT_OPENING = 80;
const LINE = /(?<![\w./-])[\w./-]{1,160}\.[a-z]{1,5}:\d+(?:-\d+)?/g;
const VALUE =
  /(?<![\w./-])(?:https?:\/\/[^\s<>()"'`*]{1,200}[\w/]|v?\d+\.\d+\.\d+|(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}|#\d{2,}|\d[\d,.]{0,15} ?(?:ms|[KMG]i?B|%|seconds?|minutes?|hours?|days?|bytes)|\d+[smh]|(?:port|status|HTTP|exit code|line) \d+|[A-Za-z_]\w{2,60} ?= ?\d+(?:\.\d+)?)(?!\w)/g;

/** All that mattered in the range, in a conclusion's own order of value. Prompts are checked apart. */
export function whatMattered(
  facts: {
    ranked: readonly Statement[];
    checks: readonly Check[];
    files: readonly FileFact[];
    written: readonly Loss[];
  },
  scanner: TermScanner,
): Loss[] {
  const errors = facts.checks
    .toReversed()
    .flatMap(({ run }) =>
      run.outcome === 'failed'
        ? errorLines(run, ERRORS_EACH).map((text): Loss => ({ kind: 'error', text, turn: run.turn }))
        : [],
    );
  const said = facts.ranked
    .filter(({ source }) => source.kind !== 'writing')
    .flatMap(({ sentence: { text: sentence }, source: { turn } }) =>
      [
        ...(sentence.match(LINE) ?? []).map((text) => ({ kind: 'line' as const, text: scanner.relative(text) })),
        ...(sentence.match(VALUE) ?? []).map((text) => ({ kind: 'value' as const, text })),
        ...scanner.scan(sentence).filter((term) => !mayBeList(term)),
      ].map((found): Loss => ({ ...found, turn, sentence })),
    );
  const files = facts.files.toReversed().map(({ path, turn }): Loss => ({ kind: 'path', text: path, turn }));
  const best = new Map<string, Loss>();
  for (const loss of [...errors, ...said, ...files, ...facts.written])
    if (!best.has(loss.text)) best.set(loss.text, loss);
  return [...best.values()];
}

/** A value says nothing by itself, so it is kept in its sentence. */
export function keptEntry(text: string, mattered: readonly Loss[]): LedgerEntry {
  const { sentence = text, turn } = mattered.find((loss) => loss.text === text) ?? {};
  return { kind: 'kept', key: text, text: sentence, turn };
}

/** What the report shows of a prompt that was cut. Keeping this text keeps the whole prompt. */
export function promptLossText(turn: Turn): string {
  return oneLine(wordsOf(turn), PROMPT_OPENING);
}

export function missingFrom(
  conclusion: string,
  mattered: readonly Loss[],
  cutPrompts: readonly Turn[],
  scanner: TermScanner,
): Pick<LossReport, 'missing' | 'omitted'> {
  const terms = scanner.mentioned(conclusion);
  const figures = new Set([...(conclusion.match(LINE) ?? []).map(placeOf), ...(conclusion.match(VALUE) ?? [])]);
  const isHeld = ({ kind, text }: Loss): boolean => {
    if (kind === 'name') return terms.has(text);
    if (kind === 'line') return figures.has(placeOf(text));
    if (kind === 'value') return figures.has(text);
    return terms.has(text) || conclusion.includes(text);
  };
  const prompts = cutPrompts
    .toReversed()
    .map((turn): Loss => ({ kind: 'prompt', text: promptLossText(turn), turn: turn.n }));
  // Keeping one item of a sentence keeps them all, so a sentence is listed once.
  const listed = new Set<string>();
  const others = mattered.filter((loss) => !isHeld(loss) && listed.size < listed.add(loss.sentence ?? loss.text).size);
  // Cut prompts come first, but hundreds of them must not hide all else.
  const missing = [...prompts.slice(0, Math.max(LISTED / 2, LISTED - others.length)), ...others].slice(0, LISTED);
  return { missing, omitted: prompts.length + others.length - missing.length };
}

/** `b.ts:3`, for `a/b.ts:3-9`. */
function placeOf(line: string): string {
  return line.slice(line.lastIndexOf('/') + 1).replace(/-\d+$/, '');
}
