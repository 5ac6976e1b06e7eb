// Each test, build and lint of a range, with its last result and what has happened since.

import { ERROR_TAG } from '../../activity/claude-code/endings';
import { describeCommand } from '../../activity/describe-command';
import { isScratch } from '../../activity/project-paths';
import type { LedgerEntry } from '../../conversation/cuts';
import { plural } from '../../conversation/format';
import { shortened } from '../text/quoting';
import type { FileFact } from './file-facts';
import { commandText, HERE_DOCUMENT, isFiltered, outcomeText, type Run } from './runs';
import { baseName } from './written-names';

export interface Check {
  /** Its last run. */
  run: Run;
  /** The last run that failed. */
  failure: Run | undefined;
  /** After a failure: a later check of its kind that passed, which may or may not have covered it. */
  laterPass?: Run;
}

const MOST_COMPARED = 40;
const MOST_PARTS = 30;
const LONGEST_PART = 1_000;
const MOST_NAMED_FILES = 3;
const WHOLE_PROJECT = / \.(?:\/\.\.\.)?$/;
const ERROR_LENGTH = 160;
const STRONG_ERROR =
  /\b\w*(?:Error|Exception)\b[:[(]|\b(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|^\s*\S+\.\w+:\d+(?::\d+)?: \S|^E {2,}\S|^\s*--- FAIL/i;
const WEAK_ERROR =
  /\b(?:fail(?:ed|ure)?|error|cannot|not found|no such|denied|ignored|undefined|expected|timed out)\b|[✗✕×]/i;
const NO_ERROR = /^\$ |^\W*(?:error: )?exit (?:code|status):? \d+\W*$|\b0 (?:errors?|fail)/i;
const COUNTS = /\b\d+ (?:tests?|examples?), \d+ failures?|^0 issues|\b\d+ (?:passed|failed)(?:[,;|] +\d+ \w+){1,3}/gm;

/** In order of last run, without those that a wider check has passed since. */
export function checksOf(runs: readonly Run[]): Check[] {
  const checks = new Map<string, Check>();
  for (const run of runs) {
    const key = run.call.check;
    if (!key) continue;
    const failure = run.outcome === 'failed' ? run : checks.get(key)?.failure;
    checks.delete(key);
    checks.set(key, { run, failure });
  }
  const all = [...checks.values()].slice(-MOST_COMPARED);
  const parts = new Map(all.map(({ run }) => [run, [run.call.check!, ...checksIn(run).keys()]]));
  return all.flatMap((check, index) => {
    const { call, outcome } = check.run;
    const passes = all.slice(index + 1).filter(({ run }) => run.outcome === 'ok' && !isFiltered(run.command));
    const wider = passes.find(({ run }) => parts.get(run)!.some((each) => includesCheck(each, call.check!)));
    if (wider) return [];
    return {
      ...check,
      laterPass: outcome === 'failed' ? passes.findLast(({ run }) => run.call.kind === call.kind)?.run : undefined,
    };
  });
}

/** `npm test` includes `npm test a.ts`. */
function includesCheck(check: string, other: string): boolean {
  return `${other} `.startsWith(`${check.replace(WHOLE_PROJECT, '')} `);
}

/** Each check of a line that has several commands, with the command as it was written. */
function checksIn({ command }: Run): Map<string, string> {
  const parts = command
    .replace(HERE_DOCUMENT, '')
    .split(/&&|;|\n/, MOST_PARTS)
    .map((part) => part.slice(0, LONGEST_PART).trim());
  return new Map(
    parts.flatMap((part) => {
      const { check } = describeCommand(part, '');
      return check ? [[check, part]] : [];
    }),
  );
}

export function checkEntry({ run, failure, laterPass }: Check, files: readonly FileFact[]): LedgerEntry {
  const counts = run.output.match(COUNTS) ?? [];
  const result = counts.length === 1 && run.outcome === 'ok' ? `${run.outcome}, ${counts[0]}` : outcomeText(run);
  // A long script would be cut before it shows the check.
  const whole = commandText(run.command);
  const part = whole.endsWith('…`') && checksIn(run).get(run.call.check!);
  const what = part && part !== run.command ? `A call with ${commandText(part)} in it` : whole;
  const errors = run.outcome === 'failed' ? errorLines(run, laterPass ? 1 : 3) : [];
  const since = [
    changedSince(run.turn, files) || (!changedSince(run.turn - 1, files) && 'no later edit was seen'),
    laterPass && `another ${run.call.kind} passed at turn ${laterPass.turn}`,
    failure &&
      run.outcome === 'ok' &&
      [`it had failed at turn ${failure.turn}`, ...errorLines(failure, 1)].join(' with: '),
  ];
  return {
    kind: 'check',
    key: run.call.check,
    text: [`${what}: ${result}`, ...errors].join(' | '),
    turn: run.turn,
    since: since.filter(Boolean).join('; '),
  };
}

/** Empty when none was. */
export function changedSince(turn: number, files: readonly FileFact[]): string {
  const names = files
    .filter(({ path, changedAt = 0 }) => changedAt > turn && !isScratch(path))
    .map(({ path }) => baseName(path));
  if (names.length === 0) return '';
  return `${names.length > MOST_NAMED_FILES ? plural(names.length, 'file') : names.join(', ')} changed since`;
}

/** The lines of a failed call's output that say what went wrong, best first. */
export function errorLines({ output }: Run, count: number): string[] {
  const lines = output
    .split('\n')
    .map((line) => line.slice(0, ERROR_LENGTH * 2).replace(ERROR_TAG, ''))
    .filter((line) => line.trim() && !NO_ERROR.test(line));
  const errors = [...lines.filter((line) => STRONG_ERROR.test(line)), ...lines.filter((line) => WEAK_ERROR.test(line))];
  const best = [...new Set(errors.length > 0 ? errors : lines.slice(-1))].slice(0, count);
  return best.map((line) => shortened(line, ERROR_LENGTH));
}
