// What a squash takes over from the conclusions that it covers. All else is rebuilt from the original turns.

import { COMPACT_SCOPE } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { Squash } from '../conversation/cuts';
import { covers, squashesOf } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { callsOf } from './text/passages';

export interface Inheritance {
  /** Summaries that code cannot make again. */
  summaries: Squash[];
  /** Conclusions that were written into a transcript without their turns, so that only their ledger knows the facts. */
  orphans: Squash[];
  kept: string[];
}

export function inheritanceOf(conversation: Conversation, range: Range): Inheritance {
  const covered = conversation.conclusions.filter((each) => covers(range, each)).map(({ squash }) => squash);
  const all = covered.flatMap((squash) => lineageOf(conversation, squash));
  const orphans = all.filter((squash) => isOrphan(conversation, squash));
  const written = all.filter(
    (squash) => orphans.includes(squash) || (squash.author !== 'digest' && !covers(squash, range)),
  );
  return {
    summaries: written.filter((squash, index) => !written.slice(0, index).some((outer) => covers(outer, squash))),
    orphans: orphans.filter((squash, index) => !orphans.slice(index + 1).some((inner) => covers(squash, inner))),
    // When a conclusion is edited, its own kept items come from the caller, who may have dropped some.
    kept: covered.filter((squash) => !covers(squash, range)).flatMap(({ body }) => body.kept ?? []),
  };
}

/** A conclusion, then those that it superseded, newest first. */
function lineageOf({ history }: Conversation, squash: Squash): Squash[] {
  const lineage = new Set([squash]);
  for (let step = history.undo; step; step = step.next) {
    const { cause, layout } = step;
    for (const later of squashesOf(cause).filter((each) => lineage.has(each)))
      for (const each of layout.conclusions) if (covers(later, each)) lineage.add(each.squash);
  }
  return [...lineage];
}

export function isOrphan(conversation: Conversation, squash: Squash): boolean {
  const [reply, other] = conversation.turnsIn(squash).filter(({ kind }) => kind === 'reply');
  if (!reply || other) return false;
  return callsOf(reply).some(({ call }) => call.tool === COMPACT_SCOPE && call.id === squash.body.callId);
}
