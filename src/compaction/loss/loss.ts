// What mattered in a range and is missing from its conclusion.

import { oneLine } from '../../conversation/format';
import type { Turn } from '../../conversation/turn';
import { type Command, errorLines } from '../ledger/command-facts';
import type { FileFact } from '../ledger/file-facts';
import type { Name } from '../ledger/names';
import { wordsOf } from '../text/passages';
import { mayBeList, type TermScanner } from '../text/terms';
import type { Loss, LossReport } from './loss-report';

const LISTED = 40;
const MOST_FAILURES = 30;
const PROMPT_OPENING = 80;
const LINE = /(?<![\w./-])[\w./-]{1,160}\.[a-z]{1,5}:\d+(?:-\d+)?/g;
const VALUE =
  /(?<![\w./-])(?:https?:\/\/[^\s<>()"'`*]{1,200}[\w/]|v?\d+\.\d+\.\d+|(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}|#\d{2,}|\d[\d,.]{0,15} ?(?:ms|[KMG]i?B|%|seconds?|minutes?|hours?|days?|bytes)|\d+[smh]|(?:port|status|HTTP|exit code|line) \d+|[A-Za-z_]\w{2,60} ?= ?\d+(?:\.\d+)?)(?!\w)/g;

/** Where each kind stands among the names, which are placed from 0 (the most important) to 1. */
const PLACE = { openError: -2, file: -1, line: 0.15, value: 0.25, clearedError: 0.3 };
/** How much further down the oldest of a kind stands than the newest. */
const AGE_SPREAD = 0.6;

interface Candidate extends Loss {
  place: number;
}

/** All that mattered in the range, most important first. Prompts are checked apart. */
export function whatMattered(facts: {
  turns: readonly Turn[];
  files: readonly FileFact[];
  commands: readonly Command[];
  names: readonly Name[];
  scanner: TermScanner;
}): Loss[] {
  const { turns, files, commands } = facts;
  const first = turns[0]?.n ?? 0;
  const last = turns.at(-1)?.n ?? 0;
  const candidates: Candidate[] = [];
  const add = (kind: Loss['kind'], text: string, turn: number, place: number): void => {
    candidates.push({ kind, text, turn, place: place + (AGE_SPREAD * (last - turn)) / (last - first + 1) });
  };

  for (const { failure, isOpen } of commands.filter((command) => command.failure).slice(-MOST_FAILURES)) {
    for (const line of errorLines(failure!, isOpen ? 4 : 1))
      add('error', line, failure!.turn.n, isOpen ? PLACE.openError : PLACE.clearedError);
  }
  for (const { path, turn } of files) add('path', path, turn, PLACE.file);
  // A prompt is either there whole, or reported as a whole.
  for (const turn of turns.filter(({ kind }) => kind === 'reply')) {
    const words = wordsOf(turn);
    for (const text of words.match(LINE) ?? []) add('line', facts.scanner.relative(text), turn.n, PLACE.line);
    for (const text of words.match(VALUE) ?? []) add('value', text, turn.n, PLACE.value);
  }
  const used = facts.names.filter((name) => name.isUsed && !mayBeList(name));
  used.forEach(({ kind, text, turn }, index) => candidates.push({ kind, text, turn, place: index / used.length }));

  const best = new Map<string, Loss>();
  for (const { kind, text, turn } of candidates.sort((a, b) => a.place - b.place)) {
    if (!best.has(text)) best.set(text, { kind, text, turn });
  }
  return [...best.values()];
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
  const others = mattered.filter((loss) => !isHeld(loss));
  // Cut prompts come first, but hundreds of them must not hide all else.
  const missing = [...prompts.slice(0, Math.max(LISTED / 2, LISTED - others.length)), ...others].slice(0, LISTED);
  return { missing, omitted: prompts.length + others.length - missing.length };
}

/** `b.ts:3`, for `a/b.ts:3-9`. */
function placeOf(line: string): string {
  return line.slice(line.lastIndexOf('/') + 1).replace(/-\d+$/, '');
}
