// Making room near the window's limit: concluded work first, and everything only if that is not enough.

import { expectConclusion } from '../compaction/size';
import type { Conversation } from '../conversation/conversation';
import type { Range } from '../conversation/events';
import { rangeProblem, rangeTokens, snapRange, squashableRange } from '../conversation/range';
import type { Advisor } from './advisor';

/** The rest of the window is left for the next reply and its results. */
const FULL_SHARE = 0.85;
/** A squash that frees less of the context than this only puts off the next one. */
const MIN_FREED_SHARE = 0.05;

/**
 * Call it again after each squash until it gives nothing. `refused` asks for one step whatever the size seems to be,
 * so pass it once for each refusal. Every step takes in a turn that no conclusion held, so it cannot loop.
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
  const concluded = advisor.concludedWork();
  if (concluded && makesRoom(conversation, concluded)) return { ...concluded, reason: `${cause}; ${concluded.reason}` };
  // The model has not seen the last turn's results yet.
  const allButLast = snapRange(conversation, { from: whole.from, to: whole.to - 1 });
  const range = [allButLast, whole].find((each) => each && makesRoom(conversation, each));
  return range && { ...range, reason: cause };
}

function makesRoom(conversation: Conversation, range: Range): boolean {
  const conclusion = conversation.conclusionAt(range.from);
  if (conclusion?.to === range.to || rangeProblem(conversation, range)) return false;
  const freed = rangeTokens(conversation, range) - expectConclusion(conversation, range).tokens;
  return freed >= conversation.contextTokens * MIN_FREED_SHARE;
}
