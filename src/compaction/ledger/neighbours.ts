// The ledgers of conclusions that are made together say each thing once.

import type { LedgerEntry } from '../../conversation/cuts';
import { isSkillEntry } from './agenda';

/** What only holds for now, so that an older conclusion's word on it would mislead. */
export function isPassing(entry: LedgerEntry): boolean {
  const { kind, key } = entry;
  if (isSkillEntry(entry)) return true;
  return kind === 'git' ? key === 'branch' : ['todo', 'check', 'job', 'command', 'last'].includes(kind);
}

/**
 * `ledgers` are in turn order, and `state` is the passing state of all their turns, which the newest gets. A lasting
 * entry stays where it arose unless a later ledger has its like, so restoring one conclusion takes none from another.
 */
export function withoutRepeats(
  ledgers: readonly (readonly LedgerEntry[])[],
  state: readonly LedgerEntry[],
): LedgerEntry[][] {
  const all = ledgers.flat();
  const newest = new Map(all.map((entry) => [identityOf(entry), entry]));
  const isNeeded = (entry: LedgerEntry): boolean => {
    const { kind, key, isEarlier } = entry;
    // The state was read from the turns, and those of a copied conclusion are not there.
    if (isPassing(entry) && !isEarlier) return false;
    if (!key || kind === 'pin') return true;
    if (kind === 'read' && newest.has(identityOf({ kind: 'changed', key }))) return false;
    return newest.get(identityOf(entry)) === entry;
  };
  return ledgers.map((entries, index) =>
    index === ledgers.length - 1
      ? [...entries.filter(isNeeded), ...state]
      : entries.filter(isNeeded).map((entry) => ({ ...entry, since: entry.since && `in these turns: ${entry.since}` })),
  );
}

function identityOf({ kind, key }: Pick<LedgerEntry, 'kind' | 'key'>): string {
  return `${kind} ${key}`;
}
