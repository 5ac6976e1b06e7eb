// What stays of the ledgers of old conclusions: all that is still in force, and the newest few of the rest.

import type { Conversation } from '../../conversation/conversation';
import type { LedgerEntry, Squash } from '../../conversation/cuts';
import type { Range } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import { carriedEntries, isOrphan } from '../inheritance';
import { isSkillEntry } from '../ledger/agenda';
import { PLAN_TURNS } from '../ledger/copied-prompts';
import { merged } from '../ledger/ledger';
import { opening } from '../text/quoting';

/** How many of each kind stay. `rebuilt` ones are read from the conversation again, unless they come from a copy's original. */
const STAYING: Record<LedgerEntry['kind'], number | 'rebuilt'> = {
  exchange: 4,
  pin: 'rebuilt',
  kept: 'rebuilt',
  plan: Infinity,
  todo: 'rebuilt',
  issue: 1,
  rules: Infinity,
  git: 6,
  check: 5,
  outside: 5,
  job: Infinity,
  jobEnd: 2,
  command: 0,
  last: 0,
  changed: 20,
  read: 5,
  image: 0,
  note: 'rebuilt',
  older: Infinity,
  thinned: 0,
  content: 0,
  names: 0,
};
const QUOTED_KINDS = new Set<LedgerEntry['kind']>(['exchange', 'issue']);
const QUOTE_LENGTH = 400;

/** For each conclusion, its entries that stay in a merge that ends with turn `to`. */
export function oldEntries(conversation: Conversation, old: readonly Squash[], to: number): LedgerEntry[][] {
  const ledgers = old.map((squash) =>
    (isOrphan(conversation, squash) ? carriedEntries(squash) : squash.body.entries!).filter(mayStay),
  );
  const counts = new Map<string, number>();
  const staying = new Set(
    merged(ledgers.flat())
      .toReversed()
      .filter(({ kind }) => {
        const most = STAYING[kind];
        counts.set(kind, (counts.get(kind) ?? 0) + 1);
        return most === 'rebuilt' || counts.get(kind)! <= most;
      }),
  );
  return ledgers.map((entries) =>
    entries.filter((entry) => staying.has(entry) || !entry.text).map((entry) => aged(entry, to)),
  );
}

export function thinnedEntry({ from, to }: Range): LedgerEntry {
  return {
    kind: 'thinned',
    text: `Turns ${formatRange({ from, to })} had been squashed before. Only their newest prompts, answers, checks and files are listed, with pins, open to-do items and prompts that read as standing instructions. Changed lines are counted after turn ${to}. Recall has the rest.`,
  };
}

/** Not a count of left-out entries, nor a plan or a skill that is no longer followed. */
function mayStay(entry: LedgerEntry): boolean {
  const { kind, key, quote, isEarlier } = entry;
  if (key === '' || ((kind === 'plan' || isSkillEntry(entry)) && !quote)) return false;
  return STAYING[kind] === 'rebuilt' ? isEarlier === true : STAYING[kind] > 0;
}

function aged(whole: LedgerEntry, to: number): LedgerEntry {
  const { since: _since, ...entry } = whole;
  const { kind, key, text, quote, turn = to, isEarlier } = entry;
  if (kind === 'changed' && key && !text.includes("user's revert")) return { ...entry, text: key };
  const isCut = QUOTED_KINDS.has(kind) || (kind === 'plan' && !isEarlier && to - turn > PLAN_TURNS);
  return quote && isCut ? { ...entry, quote: opening(quote, QUOTE_LENGTH) } : entry;
}
