// What one reply did, from the heads of its calls and results.

import { todoChange } from '../activity/calls';
import { isCheck } from '../activity/commands';
import { isPlanFile, isScratch } from '../activity/paths';
import type { Call, CallKind } from '../conversation/events';
import { type ReplyTurn, resultOf } from '../conversation/turn';

export interface CheckRun {
  /** Equal for two runs of the same check. */
  key: string;
  kind: CallKind;
  passed: boolean;
}

export interface Effects {
  kinds: Set<CallKind>;
  read: string[];
  /** Files of the project, without plans. */
  edited: string[];
  /** True as well for a script that edits files we cannot name. */
  edits: boolean;
  checks: CheckRun[];
  commits: boolean;
  writesPlan: boolean;
  /** The user approved a plan. */
  approvesPlan: boolean;
}

export function effectsOf(turn: ReplyTurn): Effects {
  const effects: Effects = {
    kinds: new Set(),
    read: [],
    edited: [],
    edits: false,
    checks: [],
    commits: false,
    writesPlan: false,
    approvesPlan: false,
  };
  for (const call of turn.event.calls) {
    const result = resultOf(turn, call.id);
    const outcome = result?.outcome ?? 'unknown';
    const written = [...(call.writes ?? []), ...(result?.changes ?? []).map(({ path }) => path)];
    const edited = written.filter((path) => !isPlanFile(path) && !isScratch(path));
    const isSideWrite = call.kind === 'edit' && written.length > 0 && edited.length === 0;
    const writesPlan = isSideWrite && written.some(isPlanFile);
    effects.kinds.add(writesPlan ? 'plan' : isSideWrite ? 'run' : call.kind);
    if (outcome === 'denied') continue;

    effects.read.push(...(call.reads ?? []));
    // A failed edit counts: it will be tried again.
    effects.edited.push(...edited);
    effects.edits ||= edited.length > 0 || (call.kind === 'edit' && !isSideWrite);
    effects.writesPlan ||= writesPlan && outcome === 'ok';
    effects.approvesPlan ||= call.tool === 'ExitPlanMode' && outcome === 'ok';
    effects.commits ||= call.kind === 'commit' && outcome === 'ok';
    if (call.check && outcome !== 'unknown')
      effects.checks.push({ key: call.check, kind: isCheck(call.kind) ? call.kind : 'lint', passed: outcome === 'ok' });
  }
  return effects;
}

export function openTodosAfter(calls: readonly Call[], before: number): number {
  return calls.reduce((open, call) => call.openTodos ?? Math.max(0, open + todoChange(call)), before);
}
