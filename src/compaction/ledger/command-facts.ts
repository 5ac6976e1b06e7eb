// The commands of a range that matter, each with its last outcome, and the errors that nothing has cleared.

import { ERROR_TAG } from '../../activity/claude-code/endings';
import type { Call } from '../../conversation/parts';
import type { Turn } from '../../conversation/turn';
import { type CallRecord, callsOf, inputOf, outputOf } from '../text/passages';
import { shortened } from '../text/quoting';

export interface Command {
  /** Its last run. */
  step: CallRecord;
  /** The last run that failed. */
  failure: CallRecord | undefined;
  isOpen: boolean;
  /** While it is open: a later check of its kind that passed, which may or may not have covered it. */
  laterPass?: CallRecord;
}

const FAILURES_THAT_MATTER = new Set(['edit', 'commit']);
/** A call that is no check and failed longer ago than this was worked around. */
const FRESH_TURNS = 3;
const MOST_PASSES = 100;
const WHOLE_PROJECT = / \.(?:\/\.\.\.)?$/;
const COMMAND_LENGTH = 110;
/** An absolute folder is nearly always the working folder. */
const LEADING_CD = /^cd \/\S+ *(?:&&|;|\n)\s*/;
const ERROR_LENGTH = 180;
const STRONG_ERROR =
  /\b\w*(?:Error|Exception)\b[:[(]|\b(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|^\s*\S+\.\w+:\d+(?::\d+)?: \S|^E {2,}\S/i;
const WEAK_ERROR = /\b(?:fail(?:ed|ure)?|error|cannot|not found|no such|denied|undefined|expected|timed out)\b|[✗✕×]/i;
const NO_ERROR = /^\W*(?:error: )?exit (?:code|status):? \d+\W*$|\b0 (?:errors?|fail)/i;

/** In order of last run. */
export function commandsOf(turns: readonly Turn[]): Command[] {
  const commands = new Map<string, Command>();
  const lastTurn = turns.at(-1)?.n ?? 0;
  for (const step of turns.flatMap(callsOf)) {
    const { call, result, turn } = step;
    const hasFailed = result?.outcome === 'failed';
    const key = call.check ?? `${call.tool} ${call.target}`;
    const earlier = commands.get(key);
    const isFresh = lastTurn - turn.n < FRESH_TURNS;
    const matters =
      call.check !== undefined || call.kind === 'run' || (hasFailed && isFresh && FAILURES_THAT_MATTER.has(call.kind));
    // A run that was denied says nothing on how the one before it ended.
    if (earlier && result?.outcome === 'denied') continue;
    commands.delete(key);
    if (!matters) continue;
    commands.set(key, {
      step,
      failure: hasFailed ? step : earlier?.failure,
      isOpen: hasFailed && (call.check !== undefined || isFresh),
    });
  }
  const passes = [...commands.values()]
    .map(({ step }) => step)
    .filter(({ call, result }) => call.check && result?.outcome === 'ok')
    .slice(-MOST_PASSES);
  return [...commands.values()].flatMap((command) => {
    if (!command.isOpen || !isCheck(command)) return [command];
    const { call, turn } = command.step;
    const later = passes.filter((pass) => pass.turn.n > turn.n);
    const wider = later.find((pass) => includesCheck(pass.call, call.check!));
    if (!wider) return [{ ...command, laterPass: later.findLast((pass) => pass.call.kind === call.kind) }];
    commands.get(wider.call.check!)!.failure ??= command.step;
    return [];
  });
}

/** `npm test` includes `npm test a.ts`, and `npm run lint && npm test` includes `npm run lint`. */
function includesCheck({ check, target }: Call, other: string): boolean {
  const whole = check!.replace(WHOLE_PROJECT, '');
  return `${other} `.startsWith(`${whole} `) || target.split(/ *&& */).includes(other);
}

export function isCheck({ step }: Command): boolean {
  return step.call.check !== undefined;
}

export function commandText(step: CallRecord): string {
  const { command } = inputOf(step);
  const text = typeof command === 'string' ? command : `${step.call.tool} ${step.call.target}`;
  return `\`${shortened(text.replace(LEADING_CD, ''), COMMAND_LENGTH)}\``;
}

export function outcomeText({ result }: CallRecord): string {
  const outcome = !result || result.outcome === 'unknown' ? 'outcome unknown' : result.outcome;
  return result?.detail ? `${outcome}, ${result.detail}` : outcome;
}

/** The lines of a failed call's output that say what went wrong, best first. */
export function errorLines(step: CallRecord, count: number): string[] {
  const lines = outputOf(step)
    .split('\n')
    .map((line) =>
      line
        .slice(0, ERROR_LENGTH * 2)
        .replace(/\p{Cc}\[[\d;]*m/gu, '')
        .replace(ERROR_TAG, ''),
    )
    .filter((line) => line.trim() && !NO_ERROR.test(line));
  const errors = [...lines.filter((line) => STRONG_ERROR.test(line)), ...lines.filter((line) => WEAK_ERROR.test(line))];
  const best = [...new Set(errors.length > 0 ? errors : lines.slice(-1))].slice(0, count);
  return best.map((line) => shortened(line, ERROR_LENGTH));
}
