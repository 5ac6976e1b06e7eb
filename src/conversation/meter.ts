// Turns the API's prompt sizes into sizes of turns: what a request adds to the one before belongs to the turns between.

import { type Context, indexFrom, type Segment, totalsOf } from './context';

/** Growth that is this far from the estimate came from something that the log does not hold. */
const PLAUSIBLE_RATIO = 3;
const PLAUSIBLE_SLACK = 2_000;
/** Pulls the calibration toward 1 while there is little evidence. */
const CALIBRATION_PRIOR = 20_000;
/** More than this before a log's first reply is no system prompt and tools, but turns that the log lacks. */
const MOST_BASE = 100_000;
/** Nothing then tells their size, so the usual one is taken. */
const USUAL_BASE = 30_000;

export class Meter {
  lastKey: number | undefined;
  private unmeasuredFrom = 1;
  private isContinuous = false;
  private isBaseGuessed = false;
  private measuredSum = CALIBRATION_PRIOR;
  private estimatedSum = CALIBRATION_PRIOR;

  /** `base` is all that a request holds beyond its segments: system prompt, tools and whatever the log lacks. */
  constructor(public base: number) {}

  get calibration(): number {
    return this.measuredSum / this.estimatedSum;
  }

  rewritten(fromTurn: number): void {
    this.unmeasuredFrom = Math.min(this.unmeasuredFrom, fromTurn);
    this.isContinuous = false;
  }

  /** Shares out the size of a request for this context, and returns the first turn whose size changed. */
  measure(context: Context, size: number): number {
    if (this.lastKey === undefined && context.length === 0 && size > MOST_BASE) this.isBaseGuessed = true;
    const fresh = context.slice(indexFrom(context, this.unmeasuredFrom)).filter((each) => !sizedOf(each).measured);
    const { end, key } = totalsOf(context);
    const estimate = fresh.reduce((sum, { tokens }) => sum + tokens, 0);
    const growth = size - this.base - (end - estimate);
    const lowest = this.isContinuous ? 0 : estimate / PLAUSIBLE_RATIO;
    const highest = estimate * PLAUSIBLE_RATIO + (this.isContinuous ? PLAUSIBLE_SLACK : 0);
    const isPlausible = this.lastKey !== undefined && estimate > 0 && growth > lowest && growth <= highest;
    this.lastKey = key;
    this.isContinuous = true;
    this.unmeasuredFrom = (context.at(-1)?.first ?? 0) + 1;

    if (this.isBaseGuessed) {
      // The missing turns count in the first one that is there, since they leave the context with it.
      this.base = USUAL_BASE;
      if (growth > 0 && estimate > 0 && !isPlausible) return share(fresh, estimate, growth, false);
      if (!isPlausible) return end > 0 ? share(context, end, Math.max(size - this.base, 0), false) : Infinity;
    }
    if (isPlausible) {
      this.measuredSum += growth;
      this.estimatedSum += estimate;
      return share(fresh, estimate, growth, true);
    }
    if (size >= end) {
      this.base = size - end;
      return Infinity;
    }
    // The turns have shrunk, as when a client clears old results, and nothing says which.
    this.base = Math.min(this.base, Math.floor(size / 2));
    return share(context, end, size - this.base, false);
  }
}

function sizedOf(segment: Segment): { tokens: number; measured: boolean } {
  return segment.kind === 'turn' ? segment.turn : segment.conclusion;
}

/** Scales segments from one total to another, and returns the first one's turn. */
function share(segments: Context, before: number, after: number, measured: boolean): number {
  for (const segment of segments) {
    const sized = sizedOf(segment);
    const tokens = before > 0 ? Math.round((after * segment.tokens) / before) : 0;
    after -= tokens;
    before -= segment.tokens;
    sized.tokens += tokens - segment.tokens;
    sized.measured = measured;
  }
  return segments[0]!.first;
}
