// The concluded episodes that no conclusion stands for yet. Several of them call for a rebase, not for one squash.

import type { Conversation } from '../conversation/conversation';
import { overlaps } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { rangeTokens } from '../conversation/range';
import { Episodes } from './episodes/episodes';
import { lastHeldTurn } from './held';

/** Where no squash would be suggested, a rebase is worth an interruption from this size on. */
const LEAST_TOKENS = 50_000;
/** A smaller episode is no reason to offer a rebase in place of a squash that takes one click. */
const SIZEABLE_TOKENS = 2_000;

export interface WaitingEpisodes extends Range {
  count: number;
  tokens: number;
}

/** `suggested` is the range that would otherwise be offered as one squash. */
export function waitingEpisodes(conversation: Conversation, suggested: Range | undefined): WaitingEpisodes | undefined {
  const { count, tokens, waiting, sizeable, waitingTokens } = conversation.reader(Backlog).now();
  if (waiting.length < 2) return undefined;
  const last = suggested ? sizeable.findLastIndex(({ from }) => from <= suggested.to) : -1;
  const spansSeveral = last > 0 && overlaps(sizeable[last - 1]!, suggested!);
  if (!spansSeveral && waitingTokens < LEAST_TOKENS) return undefined;
  return { from: waiting[0]!.from, to: Math.max(waiting.at(-1)!.to, suggested?.to ?? 0), count, tokens };
}

interface Tally {
  /** What the user has turned down is no reason to ask again, but the rebase would list it, so it is counted here. */
  count: number;
  tokens: number;
  waiting: Range[];
  sizeable: Range[];
  waitingTokens: number;
}

/** Counts again only when an episode is concluded or the context is rewritten, and not after every turn. */
class Backlog {
  private known: { basis: unknown[]; tally: Tally } | undefined;

  constructor(private readonly conversation: Conversation) {}

  now(): Tally {
    const { conversation } = this;
    const { all } = conversation.reader(Episodes);
    const held = lastHeldTurn(conversation);
    const newest = all.findLast(({ concluded }) => concluded);
    const through = rangeTokens(conversation, { from: 1, to: newest?.to ?? 0 });
    const basis = [newest, all.length, held, conversation.rewrites, through];
    if (this.known?.basis.every((each, index) => each === basis[index])) return this.known.tally;

    const standing = all.filter((each) => each.concluded && !isDealtWith(conversation, each));
    const waiting = standing.filter(({ to }) => to - 1 > held);
    const tokensOf = (ranges: Range[]): number =>
      ranges.reduce((sum, range) => sum + rangeTokens(conversation, range), 0);
    const sizeable = waiting.filter((each) => rangeTokens(conversation, each) >= SIZEABLE_TOKENS);
    const tally = {
      count: standing.length,
      tokens: tokensOf(standing),
      waiting,
      sizeable,
      waitingTokens: tokensOf(waiting),
    };
    this.known = { basis, tally };
    return tally;
  }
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
