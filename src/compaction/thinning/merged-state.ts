// The ledger of a range whose old conclusions are taken as they read.

import type { Conversation } from '../../conversation/conversation';
import type { LedgerEntry, Squash } from '../../conversation/cuts';
import type { Steps } from '../../conversation/long-work';
import type { Range } from '../../conversation/parts';
import { afterPrompt } from '../ledger/agenda';
import { type RangeState, standingEntries, stateOf } from '../ledger/range-state';
import { stretchesAround } from './old-conclusions';
import { oldEntries, thinnedEntry } from './old-entries';

export function* mergedState(conversation: Conversation, range: Range, old: readonly Squash[]): Steps<RangeState> {
  if (old.length === 0) return yield* stateOf(conversation, range);
  const inherited = oldEntries(conversation, old, range.to);
  const lastPrompt = conversation.turns.findLast(({ n, kind }) => n <= range.to && kind === 'prompt')?.n ?? 0;
  const all: RangeState = { entries: [], files: [], checks: [] };
  for (const [index, stretch] of stretchesAround(range, old).entries()) {
    const next = old[index];
    const entries: LedgerEntry[] = [];
    if (stretch.from <= stretch.to) {
      const state = yield* stateOf(conversation, stretch);
      all.files.push(...state.files);
      if (!next) all.checks = state.checks;
      entries.push(...(next ? state.entries.filter(({ kind }) => kind !== 'last').map(withoutSince) : state.entries));
    }
    entries.push(...(inherited[index] ?? []));
    all.entries.push(...(next && next.to < lastPrompt ? entries.map(afterPrompt) : entries));
  }
  all.entries.push(thinnedEntry({ from: old[0]!.from, to: old.at(-1)!.to }), ...standingEntries(conversation, range));
  return all;
}

function withoutSince(entry: LedgerEntry): LedgerEntry {
  return { ...entry, since: undefined };
}
