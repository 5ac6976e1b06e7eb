// Rows are drawn from heads alone.

import { usageOf } from '../../cache/bills';
import type { CacheModel } from '../../cache/cache-model';
import { rereadsOf } from '../../compaction/rereads';
import { sizeWithPrompt } from '../../conversation/conclusion';
import type { Conversation } from '../../conversation/conversation';
import { oneLine } from '../../conversation/format';
import type { Conclusion } from '../../conversation/history';
import { resultOf, type Turn } from '../../conversation/turn';
import type { ConclusionRow, PinRow, ProposalRow, TurnRow } from '../../protocol';
import { TITLE_LENGTH } from '../../recording';
import type { OpenConversation } from '../open-conversation';

const replacedTokens = new WeakMap<Conclusion, number>();

export function turnRow(turn: Turn, cache?: CacheModel): TurnRow {
  const { title } = turn.event;
  const row: TurnRow = { n: turn.n, kind: turn.kind, title, tokens: turn.tokens };
  if (title.length >= TITLE_LENGTH - 1) row.more = true;
  if (!turn.measured) row.estimated = true;
  if (turn.abandoned) row.abandoned = true;
  if (turn.kind === 'prompt') return { ...row, images: turn.event.images };

  if (turn.event.thinkingBlocks > 0) row.thinking = true;
  row.miss = cache?.missAt(turn.n);
  if (turn.event.calls.length === 0) return row;
  row.calls = turn.event.calls.map(({ id, tool, kind, target }) => {
    const result = resultOf(turn, id);
    return { tool, kind, target, outcome: result?.outcome, detail: result?.detail };
  });
  return row;
}

export function conclusionRows(
  open: OpenConversation,
  staleFiles: (conclusion: Conclusion) => string[] | undefined,
): ConclusionRow[] {
  const { conversation, cache, catalog } = open;
  const rereads = rereadsOf(conversation);
  return conversation.conclusions.map((conclusion) => {
    const { id, from, to, event } = conclusion;
    const reread = rereads.get(id);
    const written = reread && usageOf({ cacheRead: 0, cacheWrite: reread.tokens }, '5m');
    return {
      id,
      from,
      to,
      title: event.title,
      author: event.author,
      reason: event.reason,
      tokens: sizeWithPrompt(conversation, { from, keepsPrompt: event.keepsPrompt, tokens: conclusion.tokens }),
      estimated: conclusion.measured ? undefined : true,
      replacedTokens: replacedBy(conversation, conclusion),
      receipt: cache.receiptFor(id),
      stale: staleFiles(conclusion),
      rereads: written && { ...reread, dollars: catalog.dollars(conversation.model, written) },
    };
  });
}

function replacedBy(conversation: Conversation, conclusion: Conclusion): number {
  const tokens =
    replacedTokens.get(conclusion) ?? conversation.turnsIn(conclusion).reduce((sum, turn) => sum + turn.tokens, 0);
  replacedTokens.set(conclusion, tokens);
  return tokens;
}

export function pinRows({ pins }: Conversation): PinRow[] {
  return [...pins.values()].map(({ id, turn, text }) => ({ id, turn, text }));
}

export function proposalRows({ proposals }: Conversation): ProposalRow[] {
  return [...proposals.values()].map(({ id, from, to, author, until, body }) => {
    return { id, from, to, author, until, title: oneLine(body.summary, TITLE_LENGTH) };
  });
}
