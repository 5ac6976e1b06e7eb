// Seeded squashes, undos and pauses, each with its forecast and what the stand-in then billed.

import fc from 'fast-check';
import { forecastRewrite, forecastSquash, forecastUnchanged } from '../../src/cache/forecast';
import type { Forecast, Renewal } from '../../src/cache/cache-figures';
import type { Cut } from '../../src/conversation/cuts';
import type { HistoryEvent } from '../../src/conversation/events';
import { rangeProblem, snapRange } from '../../src/conversation/range';
import { isAnswer } from '../../src/conversation/turn';
import { eventOf } from '../support/rewrites';
import { Wire } from './wire';

const MOVES_PER_CONVERSATION = 10;

const share = fc.nat(999).map((n) => n / 1_000);
const anyStep = fc.tuple(fc.array(fc.integer({ min: 20, max: 6_000 }), { maxLength: 3 }), fc.constantFrom(0, 0, 300));
const anyMove = fc.record({
  kind: fc.constantFrom('squash', 'squash', 'squash', 'tail', 'undo', 'undo', 'redo', 'restore', 'pause', 'other'),
  steps: fc.array(anyStep, { maxLength: 6 }),
  minutes: fc.constantFrom(0, 0, 0, 1, 3, 4.5, 6, 30, 70, 130),
  first: share,
  second: share,
  summarizes: fc.boolean(),
  isKeptWarm: fc.boolean(),
});

type Move = typeof anyMove extends fc.Arbitrary<infer Value> ? Value : never;

export function trials(renewal: Renewal, count: number, seed: number) {
  const results = [];
  for (let run = 0; results.length < count; run++) {
    const upkeep = run % 2 === 0;
    const wire = new Wire({ renewal, upkeep }).work(3, 2_000);
    for (const move of fc.sample(anyMove, { numRuns: MOVES_PER_CONVERSATION, seed: seed + run, unbiased: true })) {
      const warmed = leadUpTo(wire, move, upkeep);
      const { forecast, rewrite } = plan(wire, move);
      const shown = forecast.renewals.find((each) => each.renewal === renewal) ?? forecast.renewals[0]!;
      if (rewrite) wire.apply(rewrite);
      // The forecast is for the context as it stands, so a prompt that has to follow it is added to the figure.
      const cacheWrite = shown.cacheWrite + promptIfAnswered(wire);
      const expected = { cacheRead: shown.cacheRead, cacheWrite };
      results.push({ kind: rewrite?.type ?? 'pause', expected, billed: wire.step([500]), warmed });
    }
  }
  return results.slice(0, count);
}

/** The larger of the errors on reads and on writes, as a share of the bill. */
export function errorOf({ expected, billed }: ReturnType<typeof trials>[number]) {
  const error = (part: 'cacheRead' | 'cacheWrite') =>
    Math.abs(expected[part] - billed[part]) / Math.max(billed[part], 1);
  return Math.max(error('cacheRead'), error('cacheWrite'));
}

function leadUpTo(wire: Wire, move: Move, upkeep: boolean) {
  for (const [sizes, thinking] of move.steps) {
    promptIfAnswered(wire);
    wire.step(sizes, thinking);
    wire.wait(0.6);
  }
  if (move.summarizes) wire.summarize();
  if (upkeep && move.isKeptWarm) return wire.pause(move.minutes);
  wire.wait(move.minutes);
  return [];
}

/** Gives the tokens added. */
function promptIfAnswered(wire: Wire) {
  const { context, contextTokens } = wire.conversation;
  const last = context.at(-1);
  if (!last || (last.kind === 'turn' && isAnswer(last.turn))) wire.prompt();
  return wire.conversation.contextTokens - contextTokens;
}

function plan(wire: Wire, { kind, first, second }: Move): { forecast: Forecast; rewrite?: HistoryEvent | Cut } {
  const { conversation, cache, now: at, lastTurn } = wire;
  const from = 1 + Math.floor(first * lastTurn);
  const to = kind === 'tail' ? lastTurn : from + Math.floor(second * (lastTurn - from));
  const range = snapRange(conversation, { from, to });
  if ((kind === 'squash' || kind === 'tail') && range && !rangeProblem(conversation, range)) {
    const squash = wire.draft(range, 600);
    return { forecast: forecastSquash(cache, range, squash, at), rewrite: squash };
  }
  const conclusion = conversation.conclusions[Math.floor(first * conversation.conclusions.length)]?.id;
  let rewrite: HistoryEvent | Cut | undefined;
  if (kind === 'undo' || kind === 'redo') rewrite = conversation.history[kind] && { type: kind, at };
  else if (kind === 'restore' && conclusion) rewrite = { type: 'restore', conclusion };
  else if (kind === 'other' && first < 0.3) rewrite = { type: 'clear' };
  else if (kind === 'other') {
    const model = second < 0.3 ? 'claude-opus-5-5' : 'claude-opus-5-6';
    wire.apply({ type: 'settings', at, model, effort: first < 0.6 ? 'high' : 'medium' });
  }
  return { forecast: rewrite ? forecastRewrite(cache, eventOf(rewrite), at) : forecastUnchanged(cache, at), rewrite };
}
