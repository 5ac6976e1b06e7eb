// The ranges of one conversation that were analysed lately. Whoever sizes a range gets the same draft, and so the same figure.

import { analyse, type DraftOptions } from '../compaction/analysis';
import { Draft } from '../compaction/draft';
import type { Conversation } from '../conversation/conversation';
import type { Range } from '../conversation/parts';
import type { Steps } from '../conversation/long-work';

const MOST_KEPT = 32;

export class Drafts {
  private readonly kept = new Map<string, Draft>();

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
    kept.delete(key);
    kept.set(key, draft);
    if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value!);
    return draft;
  }
}

/** Stays the same for as long as conclusions of these ranges would. */
export function basisOf(conversation: Conversation, ranges: readonly Range[]): string {
  const parts = ranges.map(({ from, to }) => {
    const last = conversation.turn(to);
    return [from, to, last?.notes.length, last?.kind === 'reply' ? last.results.length : 0];
  });
  return [conversation.rewrites, ...conversation.pins.keys(), '/', ...parts].join();
}
