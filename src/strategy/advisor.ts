// When to squash, and which turns. It judges from the past alone.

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
import { concludedEnding, type Ending, endingBefore, likelyEnding } from './endings';
import { Episodes } from './episodes/episodes';
import { lastChosenTurn, lastHeldTurn } from './held';
import { whyBlocked, whyHeld } from './holding';
import type { Blocker, Phase, PhaseGroup, Suggestion } from './advice';
import { blockerOf } from './work/progress';
import { Work } from './work/work';

export const DEFAULT_TOOL_CALL_LIMIT = 50;
const PAYBACK_REQUESTS = 40;
/** Conclusions are read for the rest of the conversation, so merging them is weighed over a longer stretch. */
const MERGE_REQUESTS = 100;
/** A squash that frees less is not worth an interruption, even if it pays. */
const LEAST_FREED_TOKENS = 5_000;
const LEAST_MARKED_TOKENS = 2_000;
const MOST_MARKS = 12;

export type PricedSuggestion = Suggestion & { forecast: Forecast };

interface Verdict {
  suggestion?: PricedSuggestion;
  /** In a sentence, why nothing is suggested, or why the newest turns are not. */
  holding?: string;
  blocker?: Blocker;
}

interface AdviceOptions {
  toolCallLimit: number;
}

export class Advisor {
  readonly work: Work;
  private readonly episodes: Episodes;

  constructor(
    readonly conversation: Conversation,
    readonly cache: CacheModel,
    private readonly carriesFiles = false,
  ) {
    this.work = conversation.reader(Work);
    this.episodes = conversation.reader(Episodes);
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

  /** The verdict, and a mark for each of the latest concluded episodes that it leaves out. */
  advise(now: number, options: AdviceOptions): Verdict & { marks: Suggestion[] } {
    const verdict = this.suggest(now, options);
    const { conversation, likelyCut } = this;
    const starts = [likelyCut, ...this.episodes.startsAfter(likelyCut, MOST_MARKS + 1)].slice(-MOST_MARKS - 1);
    const marks = starts.slice(1).flatMap((start, index) => {
      const ending = endingBefore(conversation, start);
      const range = this.rangeTo(ending, starts[index]);
      const isMarked = range && rangeTokens(conversation, range) >= LEAST_MARKED_TOKENS;
      return isMarked && !(verdict.suggestion && overlaps(range, verdict.suggestion))
        ? suggestionFor(range, ending)
        : [];
    });
    return { ...verdict, marks };
  }

  /** For someone who can judge it, so it may take in work that only seems to be over. A blocker protects that work alone. */
  suggest(now: number, options: AdviceOptions): Verdict {
    const { conversation, blocker } = this;
    const concluded = concludedEnding(conversation);
    const guesses = blocker ? [] : [likelyEnding(conversation), this.overdue(conversation.turns.length, options)];
    // A new task is worth saying even when its first piece is over too.
    const endings = concluded?.trigger === 'switched' ? [concluded, ...guesses] : [guesses[0], concluded, guesses[1]];
    const holding = whyBlocked(this.episodes.latest.progress);
    for (const ending of endings) {
      const suggestion = ending && this.worthwhile(ending, now);
      if (suggestion) return { suggestion, blocker, holding };
    }
    const isWaiting = endings.some((ending) => ending && this.rangeTo(ending));
    const why = isWaiting
      ? `The finished work is small, or its squash would not pay back within ${PAYBACK_REQUESTS} requests.`
      : `No finished work ${conversation.conclusions.length > 0 ? 'follows the last squash' : 'is waiting'}. The latest work stays until it is clearly over.`;
    return { blocker, holding: holding ?? whyHeld(conversation) ?? why };
  }

  /** What automatic mode squashes before a request. It does not disturb a repair, unless the cache is cold anyway. */
  due(now: number): PricedSuggestion | undefined {
    const ending = concludedEnding(this.conversation);
    const suggestion = ending && this.worthwhile(ending, now);
    return this.episodes.latest.isBroken && !suggestion?.forecast.cold ? undefined : suggestion;
  }

  /** What automatic mode squashes just before the cache would die. */
  dueInPause(now: number): PricedSuggestion | undefined {
    const ending = concludedEnding(this.conversation);
    if (!ending || this.episodes.latest.isBroken) return undefined;
    // All that stays will be written again, so the most that can go is the best.
    const widest = this.rangesTo(ending).at(-1);
    const suggestion = widest && this.price(widest, ending, now);
    return suggestion && freesEnough(suggestion.forecast) ? suggestion : undefined;
  }

  /** Many calls have been made since the last squash, and nothing blocks. */
  isOverdue(toolCallLimit: number): boolean {
    return !this.blocker && this.overdue(this.conversation.turns.length, { toolCallLimit }) !== undefined;
  }

  private get blocker(): Blocker | undefined {
    const isRunning = unansweredCalls(this.conversation.turns.at(-1)).length > 0;
    return blockerOf(this.episodes.latest.progress) ?? (isRunning ? 'incomplete' : undefined);
  }

  /** The model has not seen the last turn's results yet, so that turn stays. */
  private overdue(last: number, { toolCallLimit }: AdviceOptions): Ending | undefined {
    const calls = this.work.callsIn({ from: this.likelyCut, to: last });
    const reason = `${plural(calls, 'tool call')} since the last squash`;
    return calls >= toolCallLimit ? { trigger: 'manyCalls', reason, to: last - 1, isGuess: true } : undefined;
  }

  private rangeTo({ to }: Ending, from = this.likelyCut): Range | undefined {
    return from <= to ? snapRange(this.conversation, { from, to }) : undefined;
  }

  /** The new turns alone, with the newest conclusion, whose files have served, and with all but those that the user chose. */
  private rangesTo(ending: Ending): Range[] {
    const { conversation, likelyCut } = this;
    if (ending.to < likelyCut) return [];
    const first = Math.max(lastHeldTurn(conversation), lastChosenTurn(conversation)) + 1;
    const starts = new Set([likelyCut, Math.max(first, conversation.conclusions.at(-1)?.from ?? 0), first]);
    return [...starts].flatMap((from) => this.rangeTo(ending, from) ?? []);
  }

  private worthwhile(ending: Ending, now: number): PricedSuggestion | undefined {
    return this.rangesTo(ending)
      .map((range) => this.price(range, ending, now))
      .filter(({ forecast }) => freesEnough(forecast) && paysBack(forecast))
      .toSorted((a, b) => gain(b.forecast) - gain(a.forecast))[0];
  }

  /** With a summary by Claude, which is what the agent or automatic mode would pay for. */
  private price(range: Range, ending: Ending, now: number): PricedSuggestion {
    const { cache, conversation } = this;
    const summary = summarizerDollars(cache, { ...range, action: 'squash' }, now);
    const forecast = forecastSquash(
      cache,
      range,
      expectConclusion(conversation, range, this.carriesFiles),
      now,
      summary,
    );
    return { ...suggestionFor(range, ending), forecast };
  }
}

function suggestionFor({ from, to }: Range, { trigger, reason, isGuess }: Ending): Suggestion {
  const action = trigger === 'switched' ? 'clear' : trigger === 'planned' ? 'handoff' : 'squash';
  return { from, to, trigger, reason, action, isGuess };
}

function freesEnough({ tokensBefore, tokensAfter }: Forecast): boolean {
  return tokensBefore - tokensAfter >= LEAST_FREED_TOKENS;
}

/** Under the dearer renewal. With no price to go by, a smaller context is reason enough. */
function paysBack({ renewals, savingDollars }: Forecast): boolean {
  return savingDollars === undefined || (renewals.at(-1)?.paybackRequests ?? Infinity) <= PAYBACK_REQUESTS;
}

function gain({ renewals, savingDollars = 0, summaryDollars = 0 }: Forecast): number {
  return savingDollars * MERGE_REQUESTS - summaryDollars - (renewals.at(-1)?.dollars ?? 0);
}
