// The background jobs of our own agent, whose starts and ends are in the heads of results and notes.

import { roleOf } from '../../activity/roles';
import type { LedgerEntry } from '../../conversation/cuts';
import { jobNewsIn, type Turn } from '../../conversation/turn';
import { callsOf } from '../text/passages';
import { commandText, runOf } from './runs';

export function ownJobEntries(turns: readonly Turn[]): LedgerEntry[] {
  const running = new Map<number, LedgerEntry>();
  const ended: LedgerEntry[] = [];
  for (const turn of turns) {
    for (const step of callsOf(turn)) {
      const id = roleOf(step.call.tool) === 'shell' ? step.result?.job?.id : undefined;
      if (id)
        running.set(id, {
          kind: 'job',
          key: `job ${id}`,
          text: `${commandText(runOf(step).command)}, job ${id}`,
          turn: turn.n,
        });
    }
    for (const { id, ending } of jobNewsIn(turn)) {
      if (!ending) continue;
      // Without this, an earlier turn or conclusion would be the last word on a job that started there.
      const text = `${running.get(id)?.text ?? `Job ${id}`}: ${ending}`;
      ended.push({ kind: 'jobEnd', key: `job ${id}`, text, turn: turn.n });
      running.delete(id);
    }
  }
  return [...running.values(), ...ended];
}
