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
  /** The answer before it ended on a question, which it most likely answers. */
  wasAsked: boolean;
  /** The work before it began with a fault, where a new line of search is no new subject. */
  isBugHunt: boolean;
  /** It shares few words with the work before. */
  newWords: boolean;
  /** It says that it is a new task. */
  isAnnounced: boolean;
  /** The work before it has something open, so only a change to other files shows that it was left. */
  isOverLooseEnds: boolean;
  /** It says so, or shares no word at all. */
  isUnrelated: boolean;
  /** The user broke into the run, or says that it does not work. */
  objects: boolean;
}

const ENOUGH_SIGNS = 2;
const SURE_SIGNS = 2;
/** A follow-up works from what is in the context, and other work has to look around first. */
export const LONG_LOOK_TOKENS = 20_000;
const LOOKS = [5_000, LONG_LOOK_TOKENS];
const STATE_SIGNS = { discussed: -1, edited: 0, committed: 2 };
const OBJECTION = -2;
/** Each size that the work has reached is a sign: the longer it is, the less it takes to end it. */
const SIZES = [15_000, 40_000, 100_000];
const PAUSES_MS = [30 * 60_000, 120 * 60_000];
/** A shorter talk is a remark, and no piece of work. */
const LEAST_TALK_TOKENS = 2_000;

/** The first seam with the most signs, if it has enough. `isElsewhere` says whether other files are in use after it. */
export function likeliest(
  seams: readonly Seam[],
  tokens: number,
  isElsewhere: (seam: Seam) => boolean,
): (Seam & { isSure: boolean }) | undefined {
  const signs = seams.map((seam, index) =>
    signsOf(seam, isElsewhere(seam), (seams[index + 1]?.tokens ?? tokens) - seam.tokens),
  );
  const totals = seams.map((seam, index) => signs[index]! + SIZES.filter((least) => seam.tokens >= least).length);
  const index = totals.indexOf(Math.max(ENOUGH_SIGNS, ...totals));
  // Size makes a boundary welcome, and no likelier.
  return seams[index] && { ...seams[index], isSure: signs[index]! >= SURE_SIGNS };
}

function signsOf(seam: Seam, isElsewhere: boolean, readTokens: number): number {
  const { tokens, state, pauseMs, newWords, wasAsked, isAnnounced, objects } = seam;
  if (isAnnounced && tokens >= LEAST_TALK_TOKENS) return Infinity;
  const pauses = PAUSES_MS.filter((pause) => pauseMs >= pause).length;
  const looks = seam.isBugHunt && state === 'discussed' ? 0 : LOOKS.filter((least) => readTokens >= least).length;
  const words = Number(newWords) + Number(seam.isUnrelated && state !== 'discussed');
  const shown = pauses + words + Number(isElsewhere) + looks;
  // A discussion leaves nothing to show that it is over, so one sign does not end it, however long it is.
  if (state === 'discussed' && (shown < ENOUGH_SIGNS || tokens < LEAST_TALK_TOKENS)) return -Infinity;
  return STATE_SIGNS[state] + shown - Number(wasAsked) + (objects ? OBJECTION : 0);
}

/** A reply's size as first estimated. Later bills correct a turn's own size, and must not move a boundary. */
export function sizeOf(turn: Turn): number {
  return turn.kind === 'prompt' ? 0 : turn.results.reduce((sum, { tokens }) => sum + tokens, turn.event.tokens);
}
