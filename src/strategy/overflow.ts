// Making room near the window's limit: concluded work first, and everything only if that is not enough.

import { expectConclusion } from '../compaction/expected-size';
import type { Conversation } from '../conversation/conversation';
import type { Range } from '../conversation/parts';
import { rangeProblem, rangeTokens, snapRange, squashableRange } from '../conversation/range';
import type { Advisor } from './advisor';
import { concludedEnding } from './endings';

/** The rest of the window is left for the next reply and its results. */
export const FULL_SHARE = 0.85;
/** A squash that frees less of the context than this only puts off the next one. */
const MIN_FREED_SHARE = 0.05;

/**
 * Call it again after each squash until it gives nothing. `refused` asks for one step whatever the size seems to be,
 * so pass it once for each refusal. No step is a range that is one conclusion already, so it cannot loop.
 */
export function nextOverflowSquash(
  conversation: Conversation,
  advisor: Advisor,
  window: number,
  refused: boolean,
): (Range & { reason: string }) | undefined {
  const whole = squashableRange(conversation);
  if (!whole || (!refused && conversation.contextTokens <= window * FULL_SHARE)) return undefined;
  const cause = refused ? 'the prompt was too long' : 'the context was nearly full';
  const ending = concludedEnding(conversation);
  const steps = [
    ...(ending
      ? [advisor.likelyCut, whole.from].map((from) => ({ from, to: ending.to, reason: `${cause}; ${ending.reason}` }))
      : []),
    // The model has not seen the last turn's results yet, so that turn goes last.
    { from: whole.from, to: whole.to - 1, reason: cause },
    { ...whole, reason: cause },
  ];
  for (const { reason, ...wanted } of steps) {
    const range = wanted.from <= wanted.to && snapRange(conversation, wanted);
    if (range && makesRoom(conversation, range)) return { ...range, reason };
  }
  return undefined;
}

function makesRoom(conversation: Conversation, range: Range): boolean {
  const conclusion = conversation.conclusionAt(range.from);
  if (conclusion?.to === range.to || rangeProblem(conversation, range)) return false;
  const freed = rangeTokens(conversation, range) - expectConclusion(conversation, range).tokens;
  return freed >= conversation.contextTokens * MIN_FREED_SHARE;
}
