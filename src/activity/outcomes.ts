// How a call ended.

import type { Call, Outcome } from '../conversation/parts';
import { checkVerdict } from './check-output';
import {
  BLOCKED_CALL,
  CANCELLED_CALL,
  DENIED_CALL,
  INTERRUPTED_CALL,
  LEFT_RUNNING,
  TIMED_OUT,
} from './claude-code/call-endings';

export interface DescribedOutcome {
  outcome: Outcome;
  detail?: string;
}

export const IN_BACKGROUND = 'in the background';
export const IN_CONFLICT = 'conflict';

/** Runners put their verdict at the end, and compilers their first error at the start. */
const EDGE_LENGTH = 4_000;
const DENIED = /^The user denied/;
/** Errors that say nothing of the work itself. */
const CUT_SHORT: [RegExp, DescribedOutcome][] = [
  [CANCELLED_CALL, { outcome: 'unknown', detail: 'cancelled' }],
  [INTERRUPTED_CALL, { outcome: 'unknown', detail: 'interrupted' }],
  [TIMED_OUT, { outcome: 'failed', detail: 'timed out' }],
  [BLOCKED_CALL, { outcome: 'failed', detail: 'blocked' }],
];
export const NOT_PUSHED =
  /^(?:error: failed to push some refs| ! \[(?:remote )?rejected\]|fatal: (?:unable to access|Could not read from remote|Authentication failed|No configured push|The current branch .* no upstream))/m;
const NO_MATCH = /^\W*(?:no output\W*)?exit code:? 1\W*(?:no output\W*)?$/i;
const NOT_COMMITTED = /^(?:nothing to commit|no changes added to commit|fatal: )/m;
const CONFLICT = /^(?:CONFLICT \(|Automatic merge failed|[Cc]ould not apply [0-9a-f]{7})/m;
const COMMITTED = /^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] .*/m;
// oxlint-disable-next-line no-control-regex
const COLOUR = /\u001B\[[\d;]*m/g;

export function describeOutcome(call: Call, text: string, isError: boolean): DescribedOutcome {
  if (isError && (DENIED.test(text) || DENIED_CALL.test(text))) return { outcome: 'denied' };
  const cutShort = isError && CUT_SHORT.find(([pattern]) => pattern.test(text));
  if (cutShort) return cutShort[1];
  if (call.kind !== 'read' && LEFT_RUNNING.test(text)) return { outcome: 'unknown', detail: IN_BACKGROUND };
  if (call.kind === 'run' && CONFLICT.test(text)) return { outcome: 'failed', detail: IN_CONFLICT };
  if (call.kind === 'run' && /\bpush\b/.test(call.target) && NOT_PUSHED.test(text)) return { outcome: 'failed' };
  if (!call.check && call.kind !== 'commit') return { outcome: isError ? 'failed' : 'ok' };

  if (isError && isFiltered(call.target) && NO_MATCH.test(text.slice(0, EDGE_LENGTH)))
    return { outcome: 'unknown', detail: 'its filter matched nothing' };

  const output = edgesOf(text);
  if (call.kind !== 'commit') return checkVerdict(output, isError);
  const hash = COMMITTED.exec(output)?.[1];
  if (hash) return { outcome: 'ok', detail: hash };
  if (call.check) return checkVerdict(output, isError);
  return { outcome: isError || NOT_COMMITTED.test(output) ? 'failed' : 'ok' };
}

/** A call that made a commit is `ok`, whatever came of the check, push or pull request in the same line. */
export function outcomeBesideCommit(call: Call, text: string, isError: boolean): DescribedOutcome {
  if (!call.check) return { outcome: isError ? 'failed' : 'ok' };
  // A push that failed says nothing of the check before it, and neither does the commit's subject.
  const [beforeCommit = ''] = text.split(COMMITTED);
  return NOT_PUSHED.test(text)
    ? checkVerdict(edgesOf(beforeCommit), false)
    : checkVerdict(edgesOf(text.replace(COMMITTED, '')), isError);
}

/** Such a line ends as its filter does, and the filter may drop every sign of a failure. */
export function isFiltered(command: string): boolean {
  return /\| *(?:e?grep|rg|wc|awk|sed|Select-String)\b/.test(command);
}

/** The start and the end of an output, without colours. */
export function edgesOf(text: string, length = EDGE_LENGTH): string {
  return (text.length > 2 * length ? `${text.slice(0, length)}\n${text.slice(-length)}` : text).replace(COLOUR, '');
}
