// The ranges of one conversation that were analysed lately. Whoever sizes a range gets the same draft, and so the same figure.

import { analyse, type DraftOptions } from '../compaction/analysis';
import { Draft } from '../compaction/draft';
import { withInstructions } from '../compaction/given';
import { merged, within } from '../compaction/ledger/ledger';
import { isPassing } from '../compaction/ledger/neighbours';
import { stateOf } from '../compaction/ledger/range-state';
import { type Trim, trimOf, type TrimParts } from '../compaction/trim/trim';
import type { Conversation } from '../conversation/conversation';
import type { LedgerEntry } from '../conversation/cuts';
import type { Range } from '../conversation/parts';
import type { Steps } from '../conversation/long-work';

const LEAST_KEPT = 32;
/** More are kept while they cover the conversation only this many times, so that a rebase of many ranges finds them all. */
const MOST_COVERAGE = 3;
/** Tokens for each section of a shared state. */
const STATE_ROOM = 4_000;

export class Drafts {
  private readonly kept = new Map<string, Draft>();
  private coveredTurns = 0;
  private lastState: { basis: string; entries: LedgerEntry[] } | undefined;

  constructor(
    private readonly conversation: Conversation,
    private readonly options: () => DraftOptions,
  ) {}

  /** The range must be one that can be squashed. */
  *of(range: Range): Steps<Draft> {
    const { conversation, kept } = this;
    const options = this.options();
    const key = `${basisOf(conversation, [range])} ${options.window}`;
    const draft =
      kept.get(key) ?? new Draft(conversation, range, options, yield* analyse(conversation, range, options));
    if (!kept.delete(key)) this.coveredTurns += lengthOf(range);
    kept.set(key, draft);
    for (const [oldKey, old] of kept) {
      if (kept.size <= LEAST_KEPT || this.coveredTurns <= conversation.turns.length * MOST_COVERAGE) break;
      kept.delete(oldKey);
      this.coveredTurns -= lengthOf(old.range);
    }
    return draft;
  }

  /** What only holds for now, as this range leaves it. */
  *passingState(range: Range): Steps<LedgerEntry[]> {
    const basis = basisOf(this.conversation, [range]);
    if (this.lastState?.basis !== basis) {
      const { entries } = yield* stateOf(this.conversation, range);
      this.lastState = {
        basis,
        entries: within(merged(entries.filter(isPassing)), STATE_ROOM, this.options().estimator),
      };
    }
    return this.lastState.entries;
  }

  *trim(wish: Range & TrimParts): Steps<Trim> {
    const { estimator, window } = this.options();
    return withInstructions(this.conversation, yield* trimOf(this.conversation, wish, estimator), window);
  }
}

function lengthOf({ from, to }: Range): number {
  return to - from + 1;
}

/** Stays the same for as long as conclusions of these ranges would. */
export function basisOf(conversation: Conversation, ranges: readonly Range[]): string {
  const parts = ranges.map(({ from, to }) => {
    const last = conversation.turn(to);
    return [from, to, last?.notes.length, last?.kind === 'reply' ? last.results.length : 0];
  });
  return [conversation.rewrites, ...conversation.pins.keys(), '/', ...parts].join();
}
