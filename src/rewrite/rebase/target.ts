// How a target size chooses an action for each row, losing as little as it can.

import { type Choice, PICK } from './choices';
import { isWorthCutting, type Row } from './rebase-rows';

export interface Sizing {
  rows: readonly Row[];
  /** The size of the context after these choices. */
  total(choices: readonly Choice[]): number;
  /** The turns at which a trim of this row could end early, in order. */
  endsIn(row: Row): number[];
}

export interface Chosen {
  choices: Choice[];
  /** False when the target cannot be reached. The choices then go as far as they can without cutting open work. */
  reached: boolean;
}

/** A step changes the choices for a few rows. Each loses more than those before it. */
type Step = (choices: Choice[]) => void;

/** Less room than this is not worth dividing a row for. */
const SPARE_TOKENS = 4_000;

const TRIM: Choice = { action: 'trim' };
const SQUASH: Choice = { action: 'squash' };
const JOIN: Choice = { action: 'squash', joins: true };

/** Reads `80k`, `0.2M` or `80,000`. */
export function parseTarget(text: string): number {
  const [, figure, unit = ''] = /^(\d+(?:,\d{3})*(?:\.\d+)?)\s*([km]?)$/i.exec(text.trim()) ?? [];
  const tokens = Math.round(Number(figure?.replaceAll(',', '')) * 1_000 ** ['', 'k', 'm'].indexOf(unit.toLowerCase()));
  // A bare 80 is far more likely a slip than a wish to lose all that can go.
  if (tokens >= 1_000 && Number.isFinite(tokens)) return tokens;
  throw new Error(`A target is a number of tokens from 1k up, such as 80k, not "${text}".`);
}

export function squashConcluded(rows: readonly Row[]): Choice[] {
  return rows.map((row) => (isConcluded(row) && row.squashed !== undefined ? SQUASH : PICK));
}

export function chooseFor(sizing: Sizing, target: number): Chosen {
  const gentle = firstWithin(sizing, target, stepsFor(sizing.rows, isConcluded));
  const chosen = gentle.reached ? gentle : firstWithin(sizing, target, withOpenWork(sizing.rows));
  return chosen.reached ? filled(sizing, target, chosen) : gentle;
}

/** The smallest size that a target can reach. */
export function leastTokens(sizing: Sizing): number {
  return sizing.total(firstWithin(sizing, 0, withOpenWork(sizing.rows)).choices);
}

/** Once open work has to be cut, its older output is worth less than anyone's words. */
function withOpenWork(rows: readonly Row[]): Step[][] {
  const [trims, ...harder] = stepsFor(rows, isConcluded);
  const [openTrims, ...openHarder] = stepsFor(rows, isOpen);
  return [trims, openTrims, ...harder, ...openHarder];
}

function isConcluded({ concluded, newest, cut }: Row): boolean {
  return concluded && !newest && cut !== undefined;
}

function isOpen({ concluded, newest, cut }: Row): boolean {
  return !concluded && !newest && cut !== undefined;
}

/** All are trimmed before any is squashed, and all squashed before any are joined. Each round starts at the oldest. */
function stepsFor(rows: readonly Row[], isTaken: (row: Row) => boolean): [Step[], Step[], Step[]] {
  const trims: Step[] = [];
  const squashes: Step[] = [];
  const joins: Step[] = [];
  for (const [index, row] of rows.entries()) {
    if (!isTaken(row)) continue;
    // Thinking goes after any cut, so a row with little else to lose is better left as it is.
    const picked = row.tokens - row.thinkingTokens;
    const trimmed = row.trimmed !== undefined && isWorthCutting(picked, row.trimmed) ? row.trimmed : undefined;
    if (trimmed !== undefined) trims.push((choices) => (choices[index] = TRIM));
    if (isWorthCutting(trimmed ?? picked, row.squashed ?? Infinity))
      squashes.push((choices) => (choices[index] = SQUASH));
    // A client's compaction has lost its prompts, so it would grow by them.
    if (
      index > 0 &&
      isTaken(rows[index - 1]!) &&
      ![row, rows[index - 1]!].some(({ already }) => already === 'compaction')
    )
      joins.push((choices) => {
        if (choices[index - 1]!.action !== 'squash') choices[index - 1] = SQUASH;
        choices[index] = JOIN;
      });
  }
  return [trims, squashes, joins];
}

/** Takes the fewest steps that reach the target, or else the whole rounds that give the smallest size. */
function firstWithin(sizing: Sizing, target: number, rounds: readonly Step[][]): Chosen {
  let best = sizing.rows.map(() => PICK);
  let least = sizing.total(best);
  for (const steps of rounds) {
    if (least <= target) break;
    const before = best;
    const after = (count: number): Choice[] => {
      const choices = [...before];
      for (const step of steps.slice(0, count)) step(choices);
      return choices;
    };
    const tokens = sizing.total(after(steps.length));
    if (tokens >= least) continue;
    best = after(
      tokens > target ? steps.length : fewest(steps.length, (count) => sizing.total(after(count)) <= target),
    );
    least = tokens;
  }
  return { choices: best, reached: least <= target };
}

/** The last trim may free far more than was needed. It then ends early, and its newest turns stay whole. */
function filled(sizing: Sizing, target: number, chosen: Chosen): Chosen {
  const { choices } = chosen;
  const last = choices.findLastIndex(({ action }) => action !== 'pick');
  if (choices[last]?.action !== 'trim' || target - sizing.total(choices) < SPARE_TOKENS) return chosen;
  const ends = sizing.endsIn(sizing.rows[last]!);
  const endingAt = (count: number): Choice[] => choices.with(last, { action: 'trim', through: ends[count - 1] });
  const count = fewest(ends.length + 1, (each) => sizing.total(endingAt(each)) <= target);
  return count > ends.length ? chosen : { choices: endingAt(count), reached: true };
}

/** The lowest count from 1 that is enough, given that `most` is. */
function fewest(most: number, isEnough: (count: number) => boolean): number {
  for (let tooFew = 0; most - tooFew > 1;) {
    const middle = (tooFew + most) >> 1;
    if (isEnough(middle)) most = middle;
    else tooFew = middle;
  }
  return most;
}
