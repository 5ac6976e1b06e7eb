// When to squash, and which turns.

import type { CacheModel } from '../cache/cache-model';
import { forecastSquash, summarizerDollars } from '../cache/forecast';
import type { Forecast } from '../cache/types';
import { expectConclusion } from '../compaction/size';
import type { Conversation } from '../conversation/conversation';
import type { Range } from '../conversation/events';
import { formatTokens } from '../conversation/format';
import { formatRange, rangeTokens, snapRange } from '../conversation/range';
import type { Blocker, Phase, PhaseGroup, Suggestion } from './types';
import { type Boundary, Work } from './work';

export type PricedSuggestion = Suggestion & { forecast: Forecast };

export interface Advice {
  suggestion?: PricedSuggestion;
  /** Why nothing is suggested, in a sentence. */
  holding?: string;
  blocker?: Blocker;
  marks: PricedSuggestion[];
}

export const DEFAULT_TOOL_CALL_LIMIT = 50;
const PAYBACK_LIMIT = 20;
const MIN_RANGE_TOKENS = 12_000;

const HOLDING: Record<Blocker, string> = {
  implementing: 'The agent is mid-implementation: its edits have not been tested or delivered yet.',
  debugging: 'The agent is debugging: a check failed and has not passed since.',
  incomplete: 'The task is incomplete: to-do items are open, or the run was interrupted.',
  reviewing: 'A code review is in progress.',
};

export class Advisor {
  readonly work: Work;

  constructor(
    private readonly conversation: Conversation,
    private readonly cache: CacheModel,
  ) {
    this.work = new Work(conversation);
  }

  get groups(): readonly PhaseGroup[] {
    return this.work.groups;
  }

  phaseOf(turn: number): Phase | undefined {
    return this.work.phaseOf(turn);
  }

  /** The first turn of the next squash, as far as can be told. */
  get likelyCut(): number {
    const { conclusions, dismissed, clearedThrough } = this.conversation;
    return dismissed.reduce((turn, { to }) => Math.max(turn, to), conclusions.at(-1)?.to ?? clearedThrough) + 1;
  }

  suggest(now: number, options: { toolCallLimit: number }): Advice {
    return this.advise(now, options);
  }

  advise(now: number, _options: { toolCallLimit: number }): Advice {
    const blocker = this.work.blockerAt(this.conversation.turns.length);
    if (blocker) return { blocker, holding: HOLDING[blocker], marks: [] };
    const boundary = this.work.boundaries.at(-1);
    const range = boundary && this.rangeClosedBy(boundary);
    if (!range) return { holding: 'Too little work has been concluded to be worth a squash.', marks: [] };
    const conclusion = expectConclusion(this.conversation, range);
    const forecast = forecastSquash(this.cache, range, conclusion, now, summarizerDollars(this.cache, range, now));
    const { trigger, reason } = boundary;
    const action = trigger === 'switched' ? 'clear' : trigger === 'planned' ? 'handoff' : 'squash';
    const suggestion: PricedSuggestion = { ...range, trigger, reason, action, forecast };
    if ((forecast.readings.at(-1)?.paybackRequests ?? Infinity) <= PAYBACK_LIMIT) return { suggestion, marks: [] };
    return { holding: `A squash would not pay back within ${PAYBACK_LIMIT} requests.`, marks: [suggestion] };
  }

  concludedWork(): (Range & { reason: string }) | undefined {
    const boundary = this.work.boundaries.at(-1);
    const range = boundary && this.rangeClosedBy(boundary);
    return range && { ...range, reason: boundary.reason };
  }

  private rangeClosedBy({ turn }: Boundary): Range | undefined {
    const from = this.likelyCut;
    const range = from < turn ? snapRange(this.conversation, { from, to: turn - 1 }) : undefined;
    return range && rangeTokens(this.conversation, range) >= MIN_RANGE_TOKENS ? range : undefined;
  }
}

/** The note that the agent gets. */
export function hintFor(suggestion: Suggestion & { forecast?: Forecast }): string {
  const { from, to, reason, forecast } = suggestion;
  const frees = forecast
    ? ` Squashing them frees about ${formatTokens(forecast.tokensBefore - forecast.tokensAfter)} tokens.`
    : '';
  return (
    `Turns ${formatRange(suggestion)}: ${reason}.${frees} If you no longer need their details, call compact_scope with ` +
    `discard_from ${from} and discard_to ${to}. Otherwise carry on.`
  );
}
