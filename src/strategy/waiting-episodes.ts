// The concluded episodes that no conclusion stands for yet. Several of them call for a rebase, not for one squash.

import type { Conversation } from '../conversation/conversation';
import { overlaps } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { rangeTokens } from '../conversation/range';
import { Episodes } from './episodes/episodes';
import { lastHeldTurn } from './held';

/** Where no squash would be suggested, a rebase is worth an interruption from this size on. */
const LEAST_TOKENS = 50_000;

export interface WaitingEpisodes extends Range {
  count: number;
  tokens: number;
}

/** `suggested` is the range that would otherwise be offered as one squash. */
export function waitingEpisodes(conversation: Conversation, suggested: Range | undefined): WaitingEpisodes | undefined {
  const held = lastHeldTurn(conversation);
  const standing = conversation
    .reader(Episodes)
    .all.filter((each) => each.concluded && !isDealtWith(conversation, each));
  const tokensOf = (ranges: Range[]): number =>
    ranges.reduce((sum, range) => sum + rangeTokens(conversation, range), 0);
  // What the user has turned down is no reason to ask again, but the rebase would list it, so it is counted.
  const waiting = standing.filter(({ to }) => to - 1 > held);
  if (waiting.length < 2) return undefined;
  const spansSeveral = suggested && waiting.filter((episode) => overlaps(episode, suggested)).length > 1;
  if (!spansSeveral && tokensOf(waiting) < LEAST_TOKENS) return undefined;
  return {
    from: waiting[0]!.from,
    to: Math.max(waiting.at(-1)!.to, suggested?.to ?? 0),
    count: standing.length,
    tokens: tokensOf(standing),
  };
}

/** Conclusions stand for all but its last turn, since a squash often spares the answer. */
function isDealtWith(conversation: Conversation, { from, to }: Range): boolean {
  for (let turn = from; turn < to; turn++) {
    const conclusion = conversation.conclusionAt(turn);
    if (conclusion) turn = conclusion.to;
    else if (!conversation.turn(turn)!.abandoned) return false;
  }
  return true;
}
