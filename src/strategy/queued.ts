// Squashes that the user has queued until they are free.

import type { CacheModel } from '../cache/cache-model';
import { forecastSquash } from '../cache/forecast';
import { copiesIn } from '../compaction/carried/carrying';
import { expectConclusion } from '../compaction/expected-size';
import type { Conversation } from '../conversation/conversation';
import type { Squash } from '../conversation/cuts';
import type { ProposalEvent } from '../conversation/events';
import type { SquashWish } from '../rewrite/prepare';

export function queuedProposal(squash: Squash, id: number, at: number): ProposalEvent {
  const { from, to, author, title, trim, body, carried } = squash;
  const files = carried && copiesIn(squash);
  const summary = trim ? '' : body.summary;
  return {
    type: 'proposal',
    at,
    id,
    from,
    to,
    author,
    title,
    trim,
    until: 'cold',
    body: { summary, kept: body.kept, files },
  };
}

export function queuedWish({ from, to, author, title, trim, body }: ProposalEvent): SquashWish {
  const text = trim ? { trim, kept: body.kept } : body;
  return { type: 'squash', from, to, author, title, ...text, reason: 'queued until it was free' };
}

/** In turn order. */
export function queuedSquashes({ proposals }: Conversation): ProposalEvent[] {
  return [...proposals.values()].filter(({ until }) => until === 'cold').toSorted((a, b) => a.from - b.from);
}

/**
 * When the cache's countdown ends, unless the squash would then break an entry that outlives it and make the next
 * request dearer. All that are queued land together: once the earliest cut is free, the later ones only save.
 */
export function whenFree(cache: CacheModel): number | undefined {
  const { conversation } = cache;
  const [first] = queuedSquashes(conversation);
  if (!first) return undefined;
  const conclusion = expectConclusion(conversation, first);
  let at = cache.state(first.at).expiresAt ?? first.at;
  while (cache.isWarm(at)) {
    const { renewals, unchangedDollars = 0 } = forecastSquash(cache, first, conclusion, at);
    if ((renewals.at(-1)?.dollars ?? Infinity) <= unchangedDollars) break;
    at = cache.state(at).expiresAt!;
  }
  return at;
}
