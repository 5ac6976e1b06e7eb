// What one reply did, nearly always from the heads of its calls and results.

import { todoChange } from '../../activity/describe-call';
import { describeCommand, isCheck } from '../../activity/describe-command';
import { IN_BACKGROUND, IN_CONFLICT } from '../../activity/outcomes';
import { isPlanFile, isScratch } from '../../activity/project-paths';
import { roleOf } from '../../activity/roles';
import { runOf } from '../../compaction/ledger/runs';
import type { CallRecord } from '../../compaction/text/passages';
import type { CallKind } from '../../conversation/parts';
import { type ReplyTurn, resultOf } from '../../conversation/turn';
import type { CheckRun } from './checks';

export interface Effects {
  kinds: Set<CallKind>;
  /** It changes the project, other than by writing a plan. */
  edits: boolean;
  checks: CheckRun[];
  /** What its reads, searches and subagents brought in. */
  readTokens: number;
  commits: boolean;
  writesPlan: boolean;
  /** The user approved a plan. */
  approvesPlan: boolean;
  /** Commands and agents left running in the background. */
  launches: number;
  /** The user turned a call down, or a merge stopped at a conflict. */
  halts: boolean;
}

const LOOKING = new Set<CallKind>(['read', 'search', 'delegate']);

export function effectsOf(turn: ReplyTurn): Effects {
  const effects: Effects = {
    kinds: new Set(),
    edits: false,
    checks: [],
    readTokens: 0,
    commits: false,
    writesPlan: false,
    approvesPlan: false,
    launches: 0,
    halts: false,
  };
  for (const call of turn.event.calls) {
    const result = resultOf(turn, call.id);
    const outcome = result?.outcome ?? 'unknown';
    const written = [...(call.writes ?? []), ...(result?.changes ?? []).map(({ path }) => path)];
    const edited = written.filter((path) => !isPlanFile(path) && !isScratch(path));
    const isSideWrite = call.kind === 'edit' && written.length > 0 && edited.length === 0;
    const writesPlan = isSideWrite && written.some(isPlanFile);
    effects.kinds.add(writesPlan ? 'plan' : isSideWrite ? 'run' : call.kind);
    effects.halts ||= outcome === 'denied' || result?.detail === IN_CONFLICT;
    if (outcome === 'denied') continue;

    // A failed edit counts: it will be tried again.
    effects.edits ||= edited.length > 0 || (call.kind === 'edit' && !isSideWrite);
    effects.writesPlan ||= writesPlan && outcome === 'ok';
    effects.approvesPlan ||= roleOf(call.tool) === 'proposePlan' && outcome === 'ok';
    effects.commits ||= call.kind === 'commit' && outcome === 'ok';
    if (LOOKING.has(call.kind)) effects.readTokens += result?.tokens ?? 0;
    if (result?.detail === IN_BACKGROUND && !result.job) effects.launches++;
    effects.checks.push(...checkOf({ turn, call, result }));
  }
  return effects;
}

function checkOf(step: CallRecord): CheckRun[] {
  const { check: key, kind } = step.call;
  if (!key) return [];
  // A line that made a commit is `ok`, so only its output tells how the check beside it ended.
  const outcome = isCheck(kind) ? step.result?.outcome : runOf(step).outcome;
  if (outcome !== 'ok' && outcome !== 'failed') return [];
  return [{ key, kind: isCheck(kind) ? kind : describeCommand(key, '').kind, passed: outcome === 'ok' }];
}

/** A call that was refused has changed no list. */
export function openTodosAfter(turn: ReplyTurn, before: number): number {
  return turn.event.calls
    .filter(({ id }) => (resultOf(turn, id)?.outcome ?? 'ok') === 'ok')
    .reduce((open, call) => call.openTodos ?? Math.max(0, open + todoChange(call)), before);
}
