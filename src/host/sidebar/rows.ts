// Rows are drawn from heads alone.

import { usageOf } from '../../cache/bills';
import type { CacheModel } from '../../cache/cache-model';
import { isOrphan } from '../../compaction/inheritance';
import { RereadTally } from '../../compaction/loss/rereads';
import { isPinSent } from '../../compaction/sent-pins';
import type { Conversation } from '../../conversation/conversation';
import { oneLine } from '../../conversation/format';
import { sizeWithPrompt } from '../../conversation/kept-prompt';
import { formatRange, rangeTokens } from '../../conversation/range';
import { resultOf, type Turn } from '../../conversation/turn';
import type { OpenConversation } from '../../open/open-conversation';
import { TITLE_LENGTH } from '../../recording';
import { Episodes } from '../../strategy/episodes/episodes';
import { whenFree } from '../../strategy/queued';
import type { ConclusionRow, EpisodeRow, PinRow, ProposalRow, TurnRow } from '../../views';

export function turnRow(turn: Turn, cache: CacheModel): TurnRow {
  const { title } = turn.event;
  const row: TurnRow = { n: turn.n, kind: turn.kind, title, tokens: turn.tokens };
  if (title.length >= TITLE_LENGTH - 1) row.more = true;
  if (!turn.measured) row.estimated = true;
  if (turn.abandoned) row.abandoned = true;
  if (turn.stopped) row.stopped = true;
  if (turn.stopped === 'closing') row.interrupted = true;
  if (turn.kind === 'prompt') return { ...row, images: turn.event.images };

  if (turn.event.thinkingBlocks > 0) row.thinking = true;
  row.miss = cache.missAt(turn.n);
  if (turn.event.calls.length === 0) return row;
  row.calls = turn.event.calls.map(({ id, tool, kind, target }) => {
    const result = resultOf(turn, id);
    return { tool, kind, target, outcome: result?.outcome, detail: result?.detail };
  });
  return row;
}

export function episodeRows(conversation: Conversation): EpisodeRow[] {
  return conversation.reader(Episodes).all.map(({ from, to, title, concluded }) => {
    // A conclusion counts where it starts, so only one that runs on past the end has to be left out.
    const last = conversation.conclusionAt(to);
    const end = last && last.to > to ? last.from - 1 : to;
    const tokens = end < from ? 0 : rangeTokens(conversation, { from, to: end });
    const isMeasured = (last && end === to ? last : conversation.turn(to))?.measured;
    return { from, to, title, concluded, tokens, ...(!isMeasured && { estimated: true }) };
  });
}

export function conclusionRows(open: OpenConversation): ConclusionRow[] {
  const { conversation, cache, catalog, staleness } = open;
  const rereads = conversation.reader(RereadTally);
  const episodes = new Map(conversation.reader(Episodes).all.map((episode) => [formatRange(episode), episode]));
  return conversation.conclusions.map((conclusion) => {
    const { id, from, to, squash } = conclusion;
    // A digest begins with whatever was said, so a whole episode keeps the title that its line had.
    const episode = episodes.get(formatRange(conclusion));
    const reread = rereads.of(id);
    const written = reread && usageOf({ cacheRead: 0, cacheWrite: reread.tokens }, '5m');
    return {
      id,
      from,
      to,
      title: (squash.author === 'digest' && episode?.title) || squash.title,
      author: squash.author,
      trim: squash.trim || undefined,
      reason: squash.reason,
      tokens: sizeWithPrompt(conversation, { from, keepsPrompt: squash.keepsPrompt, tokens: conclusion.tokens }),
      estimated: conclusion.measured ? undefined : true,
      replacedTokens: isOrphan(conversation, squash)
        ? undefined
        : conversation.turnsIn(conclusion).reduce((sum, { tokens }) => sum + tokens, 0),
      receipt: cache.receiptFor(id),
      stale: staleness.filesOf(conclusion),
      rereads: written && { ...reread, dollars: catalog.dollars(conversation.model, written) },
    };
  });
}

export function pinRows({ conversation, isLive }: OpenConversation): PinRow[] {
  return [...conversation.pins.values()].map((pin) => {
    const { id, turn, text } = pin;
    // Our agent is always given a pinned note.
    const isSent = (isLive && text !== undefined) || isPinSent(conversation, pin);
    return { id, turn, text, ...((turn <= conversation.clearedThrough || !isSent) && { unsent: true }) };
  });
}

export function proposalRows({ conversation, cache }: OpenConversation): ProposalRow[] {
  const freeAt = whenFree(cache);
  return [...conversation.proposals.values()].map(({ id, from, to, author, until, title, trim, body }) => {
    return {
      id,
      from,
      to,
      author,
      until,
      title: oneLine(`${trim ? 'Trim: ' : ''}${title ?? body.summary}`, TITLE_LENGTH),
      ...(until === 'cold' && { freeAt }),
    };
  });
}
