// Each test, build and lint of a range, with its last result and what has happened since.

import { checkIn, folderOf, includesCheck } from '../../activity/check-scope';
import { ERROR_TAG } from '../../activity/claude-code/call-endings';
import { describeCommand } from '../../activity/describe-command';
import { isFiltered } from '../../activity/outcomes';
import { isScratch } from '../../activity/project-paths';
import type { LedgerEntry } from '../../conversation/cuts';
import { plural } from '../../conversation/format';
import { shortened } from '../text/quoting';
import type { FileFact } from './file-facts';
import { commandText, HERE_DOCUMENT, outcomeText, type Run } from './runs';
import { baseName } from './written-names';

export interface Check {
  /** Equal for two lines that hold the same checks. */
  key: string;
  /** Its last run. */
  run: Run;
  /** The last run that failed. */
  failure: Run | undefined;
  /** After a failure: a later check that passed, which may or may not have covered it. */
  laterPass?: Run;
}

const MOST_COMPARED = 40;
const MOST_PARTS = 30;
const LONGEST_PART = 1_000;
const MOST_NAMED_FILES = 3;
const ERROR_LENGTH = 160;
const STRONG_ERROR =
  /\b\w*(?:Error|Exception)\b[:[(]|\b(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|^\s*\S+\.\w+:\d+(?::\d+)?: \S|^E {2,}\S|^\s*--- FAIL/i;
const WEAK_ERROR =
  /\b(?:fail(?:ed|ure)?|error|cannot|not found|no such|denied|ignored|undefined|expected|timed out)\b|[✗✕×]/i;
const NO_ERROR = /^\$ |^\W*(?:error: )?exit (?:code|status):? \d+\W*$|\b0 (?:errors?|fail)/i;
const COUNTS = /\b\d+ (?:tests?|examples?), \d+ failures?|^0 issues|\b\d+ (?:passed|failed)(?:[,;|] +\d+ \w+){1,3}/gm;

/** In order of last run, without those that have run again in another line, or that a wider check has passed since. */
export function checksOf(runs: readonly Run[]): Check[] {
  const checks = new Map<string, Check & { parts: string[] }>();
  for (const run of runs.filter(({ call }) => call.check)) {
    const parts = [...checksIn(run).keys()];
    const key = parts.join('; ');
    const before = checks.get(key)?.failure;
    // Another form of the command may pass where the first still fails.
    const failure = run.outcome === 'failed' ? run : before && isSame(before, run) ? before : undefined;
    checks.delete(key);
    checks.set(key, { key, run, failure, parts });
  }
  const all = [...checks.values()].slice(-MOST_COMPARED);
  return all.flatMap(({ parts, ...check }, index) => {
    const later = all.slice(index + 1);
    const passes = later.filter(({ run }) => run.outcome === 'ok' && !isFiltered(run.command));
    const passOf = (part: string): Check | undefined =>
      passes.findLast((pass) => pass.parts.some((each) => includesCheck(each, part)));
    const covering = parts.map(passOf);
    if (parts.every((part, place) => covering[place] ?? later.some((each) => each.parts.includes(part)))) return [];
    if (check.run.outcome !== 'failed') return check;
    const related = covering.find(Boolean) ?? passes.findLast(({ run }) => run.call.kind === check.run.call.kind);
    return { ...check, laterPass: related?.run };
  });
}

function isSame(a: Run, b: Run): boolean {
  const [first, second] = [a, b].map(({ command }) => commandText(command.replace(/^cd \S+ && /, '')));
  return first === second;
}

/** Each check of a line, with the command as it was written. The call itself names only the weightiest. */
function checksIn({ command, call }: Run): Map<string, string> {
  const checks = new Map<string, string>();
  const parts = command.replace(HERE_DOCUMENT, '').split(/&&|;|\n/, MOST_PARTS);
  let hasMoved = false;
  for (const part of parts.length > 1 ? parts.map((each) => each.slice(0, LONGEST_PART).trim()) : []) {
    hasMoved ||= checks.size > 0 && /^\(?(?:cd|pushd|popd|Set-Location)\b/.test(part);
    const { check } = describeCommand(part, '');
    if (check) checks.set(checkIn(folderOf(call.check!), check), part);
  }
  // Only the folder of the weightiest is known.
  return checks.has(call.check!) && !hasMoved ? checks : new Map([[call.check!, checks.get(call.check!) ?? command]]);
}

/** `unnamed` is the last call that may have edited files without naming them. */
export function checkEntry(
  { key, run, failure, laterPass }: Check,
  files: readonly FileFact[],
  unnamed?: Pick<Run, 'turn' | 'call'>,
): LedgerEntry {
  const counts = run.output.match(COUNTS) ?? [];
  const result = counts.length === 1 && run.outcome === 'ok' ? `${run.outcome}, ${counts[0]}` : outcomeText(run);
  // A long script would be cut before it shows the check.
  const whole = commandText(run.command);
  const part = whole.endsWith('…`') && checksIn(run).get(run.call.check!);
  const folder = folderOf(run.call.check!);
  const shown = part && part !== run.command ? commandText(part) : whole;
  const where = folder === '.' || shown.includes('cd ') ? '' : ` in ${folder}`;
  const what = shown === whole ? whole + where : `A call${where} with ${shown} in it`;
  const errors = run.outcome === 'failed' ? errorLines(run, laterPass ? 1 : 3) : [];
  const since = [
    changedSince(run.turn, files, folder) ||
      (unnamed &&
        unnamed.turn > run.turn &&
        `${unnamed.call.kind === 'edit' ? 'a command edited files' : 'a subagent was started'} at turn ${unnamed.turn}`) ||
      (!changedSince(run.turn - 1, files, folder) && 'no later edit was seen'),
    laterPass &&
      (laterPass.call.kind === run.call.kind
        ? `another ${laterPass.call.kind} passed at turn ${laterPass.turn}, which may not cover it`
        : `its ${laterPass.call.kind} passed at turn ${laterPass.turn}`),
    failure &&
      run.outcome !== 'failed' &&
      [`it had failed at turn ${failure.turn}`, ...errorLines(failure, 1)].join(' with: '),
  ];
  return {
    kind: 'check',
    key,
    text: [`${what}: ${result}`, ...errors].join(' | '),
    turn: run.turn,
    since: since.filter(Boolean).join('; '),
  };
}

/** Empty when none was. Scratch files count only where the work is in a scratch `folder`, such as a clone in /tmp. */
export function changedSince(turn: number, files: readonly FileFact[], folder = '.'): string {
  const names = files
    .filter(({ path, changedAt = 0 }) => changedAt > turn && (!isScratch(path) || isScratch(`${folder}/`)))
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
  // The last line need not be the cause.
  const best = errors.length > 0 ? errors : lines.slice(-1).map((line) => `output ending in: ${line.trim()}`);
  return [...new Set(best)].slice(0, count).map((line) => shortened(line, ERROR_LENGTH));
}
