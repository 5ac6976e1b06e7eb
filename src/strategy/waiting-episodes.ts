// The concluded episodes that no conclusion stands for yet. Several of them call for a rebase, not for one squash.

import type { Conversation } from '../conversation/conversation';
import { overlaps } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { rangeTokens } from '../conversation/range';
import { Episodes } from './episodes/episodes';
import { lastHeldTurn } from './sparing';

/** Where no squash would be suggested, a rebase is worth an interruption from this size on. */
const LEAST_TOKENS = 50_000;

export interface WaitingEpisodes extends Range {
  count: number;
  tokens: number;
}

/** `suggested` is the range that would otherwise be offered as one squash. */
export function waitingEpisodes(conversation: Conversation, suggested: Range | undefined): WaitingEpisodes | undefined {
  const held = lastHeldTurn(conversation);
  const waiting = conversation
    .reader(Episodes)
    .all.filter((episode) => episode.concluded && episode.to - 1 > held && !isDealtWith(conversation, episode));
  if (waiting.length < 2) return undefined;
  const tokens = waiting.reduce((sum, episode) => sum + rangeTokens(conversation, episode), 0);
  const spansSeveral = suggested && waiting.filter((episode) => overlaps(episode, suggested)).length > 1;
  if (!spansSeveral && tokens < LEAST_TOKENS) return undefined;
  return {
    from: waiting[0]!.from,
    to: Math.max(waiting.at(-1)!.to, suggested?.to ?? 0),
    count: waiting.length,
    tokens,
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
