// How a call ended. A pipe into `tail` hides a check's exit code, so its output is read as well.

import { plural } from '../conversation/format';
import type { Call, Outcome } from '../conversation/parts';
import { DENIED_CALL, LEFT_RUNNING } from './claude-code/endings';

export interface DescribedOutcome {
  outcome: Outcome;
  detail?: string;
}

export const IN_BACKGROUND = 'in the background';
export const IN_CONFLICT = 'conflict';

/** Runners put their verdict at the end, and compilers their first error at the start. */
const EDGE_LENGTH = 4_000;
const DENIED = /^The user denied/;
const FAILED_COUNT =
  /(?<![\w.:/-])([1-9]\d{0,5}) (?:tests? |examples? |specs? )?(failed|failing|failures?|fail|errors?|issues?|offenses?)\b/;
const PASSED_COUNT = /(?<![\w.:/-])([1-9]\d{0,5}) (?:tests? )?(?:passed|passing|pass)\b/;
const FAILURE = new RegExp(
  [
    /^[ \t]{0,16}(?:--- FAIL|FAIL(?:ED|URES?)?\b|not ok \d|panic: |Traceback \(most recent|npm (?:ERR!|error)|\*\* \(\w+)/,
    /^(?:error(?:\[\w+\])?|fatal|ERROR|Error):? /,
    /^(?:vet: )?[^\s:]{1,200}\.go:\d+:\d+: /,
    /(?:: |\) |- )(?:fatal )?error(?: [A-Z]+\d+)?: /,
    /\b(?:BUILD FAIL(?:ED|URE)|Build FAILED|test result: FAILED|ERROR task failed|Failed to compile)/,
    /\b(?:Failures|Errors|Failed): {1,8}[1-9]|^[#ℹ] fail [1-9]|^make(?:\[\d+\])?: \*\*\*|command not found/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'm',
);
/** A verdict that outweighs an error message that a passing test happened to log. */
const ALL_PASSED = /\b0 (?:failed|failures)\b|^=* ?\d+ passed\b|^\s{0,8}Tests:? +\d+ passed\b/m;
const HARD_FAILURE = /^(?:--- )?FAIL|ERROR task failed/m;
const NOT_COMMITTED = /^(?:nothing to commit|no changes added to commit|fatal: )/m;
const CONFLICT = /^(?:CONFLICT \(|Automatic merge failed|[Cc]ould not apply [0-9a-f]{7})/m;
const COMMITTED = /^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] /m;
// oxlint-disable-next-line no-control-regex
const COLOUR = /\u001B\[[\d;]*m/g;

export function describeOutcome(call: Call, text: string, isError: boolean): DescribedOutcome {
  if (isError && (DENIED.test(text) || DENIED_CALL.test(text))) return { outcome: 'denied' };
  if (!call.reads && LEFT_RUNNING.test(text)) return { outcome: 'unknown', detail: IN_BACKGROUND };
  if (call.kind === 'run' && CONFLICT.test(text)) return { outcome: 'failed', detail: IN_CONFLICT };
  if (!call.check && call.kind !== 'commit') return { outcome: isError ? 'failed' : 'ok' };

  const edges = text.length > 2 * EDGE_LENGTH ? `${text.slice(0, EDGE_LENGTH)}\n${text.slice(-EDGE_LENGTH)}` : text;
  const output = edges.replace(COLOUR, '');
  if (call.kind !== 'commit') return checkOutcome(output, isError);
  const hash = COMMITTED.exec(output)?.[1];
  if (hash) return { outcome: 'ok', detail: hash };
  if (call.check) return checkOutcome(output, isError);
  return { outcome: isError || NOT_COMMITTED.test(output) ? 'failed' : 'ok' };
}

function checkOutcome(output: string, isError: boolean): DescribedOutcome {
  const failed = lastMatch(FAILED_COUNT, output);
  if (failed)
    return {
      outcome: 'failed',
      detail: failed[2]!.startsWith('fail')
        ? `${failed[1]} failed`
        : plural(Number(failed[1]), failed[2]!.replace(/s$/, '')),
    };
  if (isError || (ALL_PASSED.test(output) ? HARD_FAILURE : FAILURE).test(output)) return { outcome: 'failed' };
  const passed = lastMatch(PASSED_COUNT, output);
  return passed ? { outcome: 'ok', detail: `${passed[1]} passed` } : { outcome: 'ok' };
}

/** Runners count files first and tests last. */
function lastMatch(pattern: RegExp, output: string): RegExpExecArray | undefined {
  return [...output.matchAll(new RegExp(pattern, 'g'))].at(-1);
}
