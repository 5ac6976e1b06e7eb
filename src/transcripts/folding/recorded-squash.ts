// The squashes that a transcript itself records: the client's compactions, and conclusions that we wrote into it.

import type { Estimator } from '../../models/estimate';
import { textBlock, textOf } from '../../conversation/blocks';
import type { Conversation } from '../../conversation/conversation';
import type { Squash } from '../../conversation/cuts';
import type { Range } from '../../conversation/parts';
import type { ReplyTurn } from '../../conversation/turn';
import { stringOf } from '../lines/entry';
import type { WrittenConclusion } from '../lines/marks';
import type { CompactionStep } from '../threads/facts';

/** Our own ids count up from the highest so far, so they never reach the next multiple of this. */
const ID_STRIDE = 1_000_000;
const LEDGER = 'Claude Code compacted these turns and kept only the summary above.';

function recordedId({ nextId }: Conversation): number {
  return Math.ceil(nextId / ID_STRIDE) * ID_STRIDE;
}

export function compactionSquash(
  conversation: Conversation,
  range: Range,
  { summary, trigger }: CompactionStep,
  estimator: Estimator,
): Squash {
  const id = recordedId(conversation);
  return {
    type: 'squash',
    id,
    ...range,
    author: 'client',
    title: trigger === 'manual' ? 'Compacted by /compact' : 'Compacted by Claude Code',
    tokens: estimator.blocks([textBlock(summary)]),
    promptBlocks: 0,
    keepsPrompt: false,
    files: [],
    body: { prompts: [], callId: `compaction_${id}`, summary, ledger: LEDGER },
  };
}

/** Covers the `compact_scope` call, and the prompts before it that belong to the conclusion. */
export function writtenSquash(conversation: Conversation, call: ReplyTurn, written: WrittenConclusion): Squash {
  let from = call.n;
  while (call.n - from < written.prompts && conversation.turn(from - 1)?.kind === 'prompt') from--;
  const keepsPrompt = written.keepsPrompt && from < call.n;
  const prompts = conversation
    .turnsIn({ from: from + (keepsPrompt ? 1 : 0), to: call.n - 1 })
    .flatMap((turn) => turn.event.body.content.filter((block) => block.type === 'text'));
  const result = call.results[0]!;
  const input = call.event.body.content.find((block) => block.type === 'tool_use')?.input;
  const { author, trim, title, files, tokens, entries } = written;
  return {
    type: 'squash',
    id: recordedId(conversation),
    from,
    to: call.n,
    author,
    trim,
    title,
    tokens,
    promptBlocks: prompts.length,
    keepsPrompt,
    files,
    body: {
      prompts,
      callId: result.callId,
      summary: stringOf(input?.summary) ?? '',
      ledger: textOf(result.body.content),
      entries,
    },
  };
}
