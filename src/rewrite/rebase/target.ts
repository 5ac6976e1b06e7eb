// How a target size chooses an action for each row, losing as little as it can.

import { type Choice, PICK } from './choices';
import type { Row } from './rebase-rows';

export interface Sizing {
  rows: readonly Row[];
  /** The size of the context after these choices. */
  total(choices: readonly Choice[]): number;
}

export interface Chosen {
  choices: Choice[];
  /** False when the target cannot be reached. The choices then go as far as they can without cutting open work. */
  reached: boolean;
}

/** A step changes the choices for a few rows. Each loses more than those before it. */
type Step = (choices: Choice[]) => void;

const TRIM: Choice = { action: 'trim' };
const SQUASH: Choice = { action: 'squash' };
const JOIN: Choice = { action: 'squash', joins: true };

/** Reads `80k`, `0.2M` or `80,000`. */
export function parseTarget(text: string): number {
  const [, figure, unit = ''] = /^(\d+(?:,\d{3})*(?:\.\d+)?)\s*([km]?)$/i.exec(text.trim()) ?? [];
  const tokens = Math.round(Number(figure?.replaceAll(',', '')) * 1_000 ** ['', 'k', 'm'].indexOf(unit.toLowerCase()));
  // A bare 80 is far more likely a slip than a wish to lose all that can go.
  if (tokens >= 1_000) return tokens;
  throw new Error(`A target is a number of tokens from 1k up, such as 80k, not "${text}".`);
}

export function squashConcluded(rows: readonly Row[]): Choice[] {
  return rows.map((row) => (isConcluded(row) && row.squashed !== undefined ? SQUASH : PICK));
}

export function chooseFor(sizing: Sizing, target: number): Chosen {
  const { rows } = sizing;
  const concluded = stepsFor(rows, isConcluded);
  const untouched = rows.map(() => PICK);
  const gentle = firstWithin(sizing, target, untouched, concluded);
  if (gentle.reached) return gentle;

  // Open work gives up as little as will do. That often frees more than was needed, which the rest then gets back.
  const open = stepsFor(rows, isOpen);
  const hard = firstWithin(sizing, target, gentle.choices, open);
  if (!hard.reached) return gentle;
  const start = hard.choices.map((choice, index) => (isOpen(rows[index]!) ? choice : PICK));
  return firstWithin(sizing, target, start, concluded);
}

/** The smallest size that a target can reach. */
export function leastTokens(sizing: Sizing): number {
  const { rows } = sizing;
  const steps = [...stepsFor(rows, isConcluded), ...stepsFor(rows, isOpen)];
  const untouched = rows.map(() => PICK);
  return sizing.total(firstWithin(sizing, 0, untouched, steps).choices);
}

function isConcluded({ concluded, newest, cut }: Row): boolean {
  return concluded && !newest && cut !== undefined;
}

function isOpen({ concluded, newest, cut }: Row): boolean {
  return !concluded && !newest && cut !== undefined;
}

/** All are trimmed before any is squashed, and all squashed before any are joined. Each round starts at the oldest. */
function stepsFor(rows: readonly Row[], isTaken: (row: Row) => boolean): Step[][] {
  const trims: Step[] = [];
  const squashes: Step[] = [];
  const joins: Step[] = [];
  for (const [index, row] of rows.entries()) {
    if (!isTaken(row)) continue;
    if (row.trimmed !== undefined) trims.push((choices) => (choices[index] = TRIM));
    if ((row.squashed ?? Infinity) < (row.trimmed ?? row.tokens)) squashes.push((choices) => (choices[index] = SQUASH));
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
function firstWithin(sizing: Sizing, target: number, start: readonly Choice[], rounds: readonly Step[][]): Chosen {
  let best = [...start];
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
    let enough = steps.length;
    for (let tooFew = 0; tokens <= target && enough - tooFew > 1;) {
      const middle = (tooFew + enough) >> 1;
      if (sizing.total(after(middle)) <= target) enough = middle;
      else tooFew = middle;
    }
    best = after(enough);
    least = tokens;
  }
  return { choices: best, reached: least <= target };
}
