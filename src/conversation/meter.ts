// Turns the API's prompt sizes into sizes of turns: what a request adds to the one before belongs to the turns between.

import { type Context, indexFrom, totalsOf } from './context';

/** Growth that is this far from the estimate came from something that the log does not hold. */
const PLAUSIBLE_RATIO = 3;
const PLAUSIBLE_SLACK = 2_000;
/** Pulls the calibration toward 1 while there is little evidence. */
const CALIBRATION_PRIOR = 20_000;

export class Meter {
  /** Tokens of the last request that neither the start event nor a segment accounts for. */
  unexplained = 0;
  lastKey: number | undefined;
  private unmeasuredFrom = 1;
  private isContinuous = false;
  private measuredSum = CALIBRATION_PRIOR;
  private estimatedSum = CALIBRATION_PRIOR;

  get calibration(): number {
    return this.measuredSum / this.estimatedSum;
  }

  rewritten(fromTurn: number): void {
    this.unmeasuredFrom = Math.min(this.unmeasuredFrom, fromTurn);
    this.isContinuous = false;
    // A shortfall belongs to turns that may just have left.
    this.unexplained = Math.max(this.unexplained, -PLAUSIBLE_SLACK);
  }

  /** Shares out the size of a request for this context, and returns the first turn whose size changed. */
  measure(context: Context, size: number): number {
    const fresh = context.slice(indexFrom(context, this.unmeasuredFrom)).flatMap((segment) => {
      const sized = segment.kind === 'turn' ? segment.turn : segment.conclusion;
      return sized.measured ? [] : [{ sized, tokens: segment.tokens, first: segment.first }];
    });
    const totals = totalsOf(context);
    const estimate = fresh.reduce((sum, { tokens }) => sum + tokens, 0);
    const growth = size - this.unexplained - (totals.end - estimate);
    const lowest = this.isContinuous ? 0 : estimate / PLAUSIBLE_RATIO;
    const highest = estimate * PLAUSIBLE_RATIO + (this.isContinuous ? PLAUSIBLE_SLACK : 0);
    const isPlausible = this.lastKey !== undefined && estimate > 0 && growth > lowest && growth <= highest;

    if (isPlausible) {
      let left = growth;
      let estimateLeft = estimate;
      for (const { sized, tokens } of fresh) {
        const share = estimateLeft > 0 ? Math.round((left * tokens) / estimateLeft) : 0;
        left -= share;
        estimateLeft -= tokens;
        sized.tokens += share - tokens;
        sized.measured = true;
      }
      this.measuredSum += growth;
      this.estimatedSum += estimate;
    } else {
      this.unexplained = size - totals.end;
    }
    this.lastKey = totals.key;
    this.isContinuous = true;
    this.unmeasuredFrom = (context.at(-1)?.first ?? 0) + 1;
    return isPlausible ? fresh[0]!.first : Infinity;
  }
}
