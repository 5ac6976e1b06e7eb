// The squashes that a transcript itself records: the client's compactions, and conclusions that we wrote into it.

import { titleOf } from '../../compaction/digest/digest';
import type { Estimator } from '../../models/estimate';
import { textBlock, textOf } from '../../conversation/blocks';
import type { Conversation } from '../../conversation/conversation';
import type { Squash } from '../../conversation/cuts';
import type { Range } from '../../conversation/parts';
import type { ReplyTurn } from '../../conversation/turn';
import { stringOf } from '../lines/entry';
import type { WrittenConclusion } from '../lines/marks';
import type { CompactionStep } from '../threads/facts';

/** A squash that has yet to get its id. */
export type Unnumbered = Omit<Squash, 'id'>;

/** Turns that the client summarized, or that a plugin's hook removed. `added` is what a hook put in their place. */
export function compactionSquash(
  range: Range,
  compaction: CompactionStep | undefined,
  added: string,
  estimator: Estimator,
): Unnumbered {
  const kept = [compaction?.summary, added].filter(Boolean).join('\n\n');
  const name = compaction?.trigger === 'manual' ? '/compact' : 'Claude Code';
  const ledger = compaction
    ? added || 'Claude Code compacted these turns and kept only the summary above.'
    : `A plugin of Claude Code removed these turns${added ? ' and kept only the text above' : ''}.`;
  return {
    type: 'squash',
    ...range,
    author: 'client',
    title: compaction ? `Compacted by ${name}` : 'Removed by a plugin',
    tokens: kept || compaction ? estimator.blocks([textBlock(kept)]) : 0,
    promptBlocks: 0,
    keepsPrompt: false,
    files: [],
    body: { prompts: [], callId: '', summary: compaction?.summary ?? added, ledger },
  };
}

/** Covers the `compact_scope` call, and the prompts before it that belong to the conclusion. */
export function writtenSquash(conversation: Conversation, call: ReplyTurn, written: WrittenConclusion): Unnumbered {
  let from = call.n;
  while (call.n - from < written.prompts && conversation.turn(from - 1)?.kind === 'prompt') from--;
  const keepsPrompt = written.keepsPrompt && from < call.n;
  const prompts = conversation
    .turnsIn({ from: from + (keepsPrompt ? 1 : 0), to: call.n - 1 })
    .flatMap((turn) => turn.event.body.content.filter((block) => block.type === 'text'));
  const result = call.results[0]!;
  const input = call.event.body.content.find((block) => block.type === 'tool_use')?.input;
  const summary = stringOf(input?.summary) ?? '';
  const { author, trim, title, files, tokens, entries } = written;
  return {
    type: 'squash',
    from,
    to: call.n,
    author,
    trim,
    title: title || titleOf(summary),
    tokens: tokens || call.tokens,
    promptBlocks: prompts.length,
    keepsPrompt,
    files,
    body: {
      prompts,
      callId: result.callId,
      summary,
      ledger: textOf(result.body.content),
      entries,
    },
  };
}
