// A transcript's markers are its client's: one after the system prompt, and one on the last block of the messages.

import { type Context, ORIGIN, type Segment } from '../conversation/context';

/** A marker looks back over 20 positions. Ours are counted from heads, so a few are left to spare. */
export const REACH = 16;
/** A call, its result and the user's prompts. */
const CONCLUSION_POSITIONS = 3;

/** A squash that `context` does not have yet: it follows the segment `through`, and ends with the turn `to`. */
export interface PlannedCut {
  through: number;
  to: number;
}

/** Whether the client's last marker finds an entry that ends at this segment. */
export function clientReaches(context: Context, index: number, cut?: PlannedCut): boolean {
  let positions = 0;
  let place = context.length - 1;
  const countBackWhile = (isCounted: () => boolean, losesThinking = false): void => {
    for (; place > index && positions <= REACH && isCounted(); place--)
      positions += positionsOf(context[place]!, losesThinking) - (context[place - 1] ?? ORIGIN).positions;
  };
  if (cut) {
    countBackWhile(() => context[place]!.first > cut.to, true);
    positions += CONCLUSION_POSITIONS;
    place = cut.through;
  }
  countBackWhile(() => true);
  return positions <= REACH;
}

/** The running total, and what differs for this segment: the client sends each note after a result as a block of its own. */
function positionsOf(segment: Segment, losesThinking: boolean): number {
  if (segment.kind === 'conclusion' || segment.turn.kind === 'prompt') return segment.positions;
  const { event, notes } = segment.turn;
  const thinking = losesThinking && segment.thinking ? event.thinkingBlocks : 0;
  return segment.positions - thinking + (event.calls.length > 0 ? notes.length : 0);
}
