// When to squash, and which turns. It judges from the past alone, and from heads alone.

import type { CacheModel } from '../cache/cache-model';
import { forecastSquash } from '../cache/forecast';
import type { Forecast } from '../cache/cache-figures';
import { expectConclusion } from '../compaction/expected-size';
import type { Conversation } from '../conversation/conversation';
import { plural } from '../conversation/format';
import { overlaps } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { rangeTokens, snapRange } from '../conversation/range';
import { unansweredCalls } from '../conversation/turn';
import { summarizerDollars } from '../rewrite/summary-cost';
import { lastHeldTurn } from './held';
import { spareFiles } from './sparing';
import type { Blocker, Phase, PhaseGroup, Suggestion } from './advice';
import { type Boundary, Work } from './work/work';

export const DEFAULT_TOOL_CALL_LIMIT = 50;
const PAYBACK_REQUESTS = 20;
/** Conclusions are read for the rest of the conversation, so merging them is weighed over a longer stretch. */
const MERGE_REQUESTS = 100;
/** Below this worth, in tokens, a squash is not worth an interruption even if it pays. */
const LEAST_WORTH = 5_000;
const LEAST_MARKED_TOKENS = 2_000;
const MOST_MARKS = 12;
/** A range that ends within this many turns of its boundary is named for it without more words. */
const SPARED_UNSAID = 4;

export type PricedSuggestion = Suggestion & { forecast: Forecast };

interface Verdict {
  suggestion?: PricedSuggestion;
  /** Why nothing is suggested, in a sentence. */
  holding?: string;
  blocker?: Blocker;
}

interface AdviceOptions {
  toolCallLimit: number;
}

const HOLDING: Record<Blocker, string> = {
  implementing: 'Mid-implementation: the latest edits have not been fully checked, committed or delivered.',
  debugging: 'Debugging: a check has failed or a fault was reported, and it is still open.',
  incomplete: 'The task is incomplete: a run, to-do items or background work are still open.',
  reviewing: 'A code review is in progress.',
};

export class Advisor {
  readonly work: Work;

  constructor(
    readonly conversation: Conversation,
    readonly cache: CacheModel,
  ) {
    this.work = new Work(conversation);
  }

  get groups(): readonly PhaseGroup[] {
    return this.work.groups;
  }

  /** The turn at which the next squash most likely starts, for a cache marker. */
  get likelyCut(): number {
    return Math.max(lastHeldTurn(this.conversation), this.conversation.conclusions.at(-1)?.to ?? 0) + 1;
  }

  phaseOf(turn: number): Phase | undefined {
    return this.work.phaseOf(turn);
  }

  /** The verdict, and a mark for each of the latest other boundaries. */
  advise(now: number, options: AdviceOptions): Verdict & { marks: Suggestion[] } {
    const verdict = this.suggest(now, options);
    const marks: Suggestion[] = [];
    for (const boundary of this.work.boundaries.slice(-MOST_MARKS)) {
      const range = this.between(marks.at(-1)?.to ?? 0, boundary);
      if (range && rangeTokens(this.conversation, range) >= LEAST_MARKED_TOKENS)
        marks.push(suggestionFor(range, boundary));
    }
    const { suggestion } = verdict;
    return { ...verdict, marks: suggestion ? marks.filter((mark) => !overlaps(mark, suggestion)) : marks };
  }

  suggest(now: number, { toolCallLimit }: AdviceOptions): Verdict {
    const { conversation, work } = this;
    const { blocker } = this;
    if (blocker) return { blocker, holding: HOLDING[blocker] };

    const boundaries = work.openBoundaries;
    const from = this.likelyCut;
    const to = conversation.turns.length;
    const lastBoundary = work.boundaries.at(-1)?.turn ?? 0;
    // Where work has been ending now and then, the limit waits for its next end.
    const counted = work.progressAt(to).ending ? from : Math.max(from, lastBoundary + 1);
    if (work.callsIn({ from: counted, to }) >= toolCallLimit) {
      const reason = `${plural(work.callsIn({ from, to }), 'tool call')} since the last squash`;
      boundaries.push({ trigger: 'manyCalls', reason, turn: to });
    }
    let holding =
      boundaries.length === 0 && lastBoundary > from
        ? 'New work has begun, so the next suggestion waits for its end.'
        : 'No work has been concluded that could be squashed.';
    for (const boundary of boundaries) {
      const suggestion = this.best(boundary, now, work.callsIn({ from, to: boundary.turn }) >= toolCallLimit);
      if (suggestion && paysBack(suggestion.forecast)) return { suggestion };
      if (suggestion) holding = `A squash would not pay back within ${PAYBACK_REQUESTS} requests.`;
      else if (this.between(0, boundary))
        holding = 'The concluded work is small, or holds files that may be edited next.';
    }
    return { holding };
  }

  /** What automatic mode squashes in a pause. */
  concludedWork(): (Range & { reason: string }) | undefined {
    const boundary = this.work.boundaries.at(-1);
    if (!boundary || this.blocker) return undefined;
    const range = this.cutAt(boundary);
    return range && { ...range, reason: boundary.reason };
  }

  private get blocker(): Blocker | undefined {
    const { turns } = this.conversation;
    return this.work.blockerAt(turns.length) ?? (unansweredCalls(turns.at(-1)).length > 0 ? 'incomplete' : undefined);
  }

  /** The turn that shows a boundary stays: it is the answer, the passing test or the first edit. */
  private between(after: number, { turn }: Boundary): Range | undefined {
    const from = Math.max(after + 1, this.likelyCut);
    return from < turn ? snapRange(this.conversation, { from, to: turn - 1 }) : undefined;
  }

  private cutAt(boundary: Boundary, isOverdue = false): Range | undefined {
    const whole = this.between(0, boundary);
    if (!whole) return undefined;
    const { from, to, worth } =
      boundary.trigger === 'switched'
        ? { ...whole, worth: rangeTokens(this.conversation, whole) }
        : spareFiles(this.conversation, whole, boundary.trigger);
    return isOverdue || worth >= LEAST_WORTH ? { from, to } : undefined;
  }

  /** Takes in the earlier conclusions too, where that saves more. One that the user wrote or rebased is left as it is. */
  private best(boundary: Boundary, now: number, isOverdue: boolean): PricedSuggestion | undefined {
    const range = this.cutAt(boundary, isOverdue);
    if (!range) return undefined;
    const own = lastChosen(this.conversation);
    const from = Math.max(lastHeldTurn(this.conversation), own?.to ?? 0) + 1;
    const tail = this.price(range, boundary, now);
    const wide = from < range.from && snapRange(this.conversation, { from, to: range.to });
    const merged = wide && this.price(wide, boundary, now);
    return merged && paysBack(merged.forecast) && gain(merged.forecast) > gain(tail.forecast) ? merged : tail;
  }

  /** With a summary by Claude, which is what the agent or automatic mode would pay for. */
  private price(range: Range, boundary: Boundary, now: number): PricedSuggestion {
    const { cache, conversation } = this;
    const summary = summarizerDollars(cache, { ...range, action: 'squash' }, now);
    const forecast = forecastSquash(cache, range, expectConclusion(conversation, range), now, summary);
    return { ...suggestionFor(range, boundary), forecast };
  }
}

function lastChosen({ conclusions, layouts }: Conversation): Range | undefined {
  const rebased = new Set(
    [...layouts.keys()].flatMap((event) => (event.type === 'rewrite' && event.cuts.length > 1 ? event.cuts : [])),
  );
  return conclusions.findLast(({ squash }) => squash.author === 'user' || squash.trim === true || rebased.has(squash));
}

function suggestionFor({ from, to }: Range, { trigger, reason: what, turn }: Boundary): Suggestion {
  // A range that spares files ends well before what it is named for.
  const reason = to < turn - SPARED_UNSAID && trigger !== 'manyCalls' ? `${what} by turn ${turn}` : what;
  const action = trigger === 'switched' ? 'clear' : trigger === 'planned' ? 'handoff' : 'squash';
  return { from, to, trigger, reason, action };
}

/** Under the dearer renewal. With no price to go by, a smaller context is reason enough. */
function paysBack({ renewals, savingDollars, tokensBefore, tokensAfter }: Forecast): boolean {
  if (savingDollars === undefined) return tokensAfter < tokensBefore;
  return (renewals.at(-1)?.paybackRequests ?? Infinity) <= PAYBACK_REQUESTS;
}

function gain({ renewals, savingDollars = 0, summaryDollars = 0 }: Forecast): number {
  return savingDollars * MERGE_REQUESTS - summaryDollars - (renewals.at(-1)?.dollars ?? 0);
}
