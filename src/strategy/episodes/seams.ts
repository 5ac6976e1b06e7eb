// How likely it is that a request began another piece of work.

import type { Turn } from '../../conversation/turn';

export type WorkState = 'discussed' | 'edited' | 'committed';

export interface Seam {
  /** The request's turn. */
  turn: number;
  /** The size and state of the work before it. */
  tokens: number;
  state: WorkState;
  pauseMs: number;
  /** It shares few words with the work before. */
  newWords: boolean;
  /** The user broke into the run, or says that it does not work. */
  objects: boolean;
}

const ENOUGH_SIGNS = 2;
const STATE_SIGNS = { discussed: -1, edited: 0, committed: 2 };
const OBJECTION = -2;
/** Each size that the work has reached is a sign: the longer it is, the less it takes to end it. */
const SIZES = [15_000, 40_000, 100_000];
const PAUSES_MS = [30 * 60_000, 120 * 60_000];
/** A shorter talk is a remark, and no piece of work. */
const LEAST_TALK_TOKENS = 2_000;

/** The first seam with the most signs, if it has enough. `isElsewhere` says whether other files are in use after it. */
export function likeliest(seams: readonly Seam[], isElsewhere: (seam: Seam) => boolean): Seam | undefined {
  const signs = seams.map((seam) => signsOf(seam, isElsewhere(seam)));
  return seams[signs.indexOf(Math.max(ENOUGH_SIGNS, ...signs))];
}

function signsOf({ tokens, state, pauseMs, newWords, objects }: Seam, isElsewhere: boolean): number {
  const shown = PAUSES_MS.filter((pause) => pauseMs >= pause).length + Number(newWords) + Number(isElsewhere);
  const size = SIZES.filter((least) => tokens >= least).length;
  // A discussion leaves nothing to show that it is over, so one sign does not end it, however long it is.
  if (state === 'discussed' && (shown < ENOUGH_SIGNS || tokens < LEAST_TALK_TOKENS)) return 0;
  return STATE_SIGNS[state] + size + shown + (objects ? OBJECTION : 0);
}

/** A reply's size as first estimated. Later bills correct a turn's own size, and must not move a boundary. */
export function sizeOf(turn: Turn): number {
  return turn.kind === 'prompt' ? 0 : turn.results.reduce((sum, { tokens }) => sum + tokens, turn.event.tokens);
}
