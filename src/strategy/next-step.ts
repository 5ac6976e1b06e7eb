// What to do to the context next, unasked. The host and the replay both carry this out, and ask again after each step.

import type { Context } from '../conversation/context';
import type { ProposalEvent } from '../conversation/events';
import type { Marker, Range } from '../conversation/parts';
import type { Advisor } from './advisor';
import { planUpkeep } from './keep-warm';
import { hintFor } from './model-wording';
import { nextOverflowSquash } from './overflow';
import { queuedSquashes, whenFree } from './queued';
import type { AdvisorMode, Suggestion } from './advice';

/** Space that the summarizer's own request needs beyond the context. */
const SUMMARIZER_ROOM = 16_000;

export interface Policy {
  advisorMode: AdvisorMode;
  toolCallLimit: number;
  /** The user has agreed to spending while they are away. */
  keepWarm: boolean;
}

/**
 * - `request`: the agent is about to send one.
 * - `refused`: the API has just found it too long.
 * - `waiting`: the agent waits for a tool or an approval, so the context must stay as it is.
 * - `pause`: the agent has finished.
 */
export type Moment = 'request' | 'refused' | 'waiting' | 'pause';

/** A step whose `at` is still to come is only a plan: ask again then. */
export type NextStep =
  | { action: 'hint'; at: number; suggestion: Suggestion; text: string }
  | { action: 'squash'; at: number; range: Range; reason: string; writer: 'summarizer' | 'digest' }
  | { action: 'land'; at: number; queued: ProposalEvent[] }
  | { action: 'warm'; at: number; context: Context; markers: Marker[] };

export interface Situation {
  moment: Moment;
  now: number;
  policy: Policy;
  /** The steps that came to nothing since the log last grew. They are not given again. */
  failed: readonly NextStep[];
}

export function nextStep(advisor: Advisor, situation: Situation): NextStep | undefined {
  const { moment, failed } = situation;
  const steps =
    moment === 'request' || moment === 'refused' ? beforeRequest(advisor, situation) : inPause(advisor, situation);
  for (const step of steps) if (!failed.some((other) => isSame(step, other))) return step;
  return undefined;
}

/** In order of preference. */
function* beforeRequest(advisor: Advisor, { moment, now: at, policy }: Situation): Generator<NextStep> {
  const { conversation, cache } = advisor;
  const { window } = cache.catalog.info(conversation.model);
  const overflow = nextOverflowSquash(conversation, advisor, window, moment === 'refused');
  if ((whenFree(cache) ?? Infinity) <= at || (overflow && queuedSquashes(conversation).length > 0))
    yield { action: 'land', at, queued: queuedSquashes(conversation) };

  const canSummarize = moment === 'request' && conversation.contextTokens + SUMMARIZER_ROOM < window;
  const writer = canSummarize ? 'summarizer' : 'digest';
  const due = moment === 'request' && policy.advisorMode === 'automatic' && advisor.due(at);
  if (due) yield squashStep(due, at, writer);
  // A note on a turn that was already sent would change its bytes.
  const canHint = moment === 'request' && !conversation.isMeasured && mayHint(advisor, policy);
  const { suggestion } = canHint ? advisor.suggest(at, policy) : {};
  if (suggestion && deservesHint(advisor, suggestion, policy))
    yield { action: 'hint', at, suggestion, text: hintFor(conversation, suggestion) };
  if (overflow) yield squashStep(overflow, at, writer);
}

function* inPause(advisor: Advisor, { moment, now, policy }: Situation): Generator<NextStep> {
  const { conversation, cache } = advisor;
  const freeAt = whenFree(cache);
  // Nothing is spent on a cache that the user is waiting to see the end of.
  if (freeAt !== undefined) {
    if (moment === 'pause') yield { action: 'land', at: freeAt, queued: queuedSquashes(conversation) };
    return;
  }
  const upkeep = policy.keepWarm && conversation.context.length > 0 && planUpkeep(cache, now, advisor.likelyCut);
  if (!upkeep) return;
  // Concluded work is squashed the first time that the cache would die: keeping it warm first would only add to the bill.
  const concluded = moment === 'pause' && policy.advisorMode === 'automatic' && advisor.dueInPause(now);
  if (concluded) yield squashStep(concluded, upkeep.at, 'summarizer');
  if (upkeep.action === 'warm') yield upkeep;
}

function squashStep(
  { from, to, reason }: Range & { reason: string },
  at: number,
  writer: 'summarizer' | 'digest',
): NextStep {
  return { action: 'squash', at, range: { from, to }, reason, writer };
}

/** In automatic mode, the model is asked only where code cannot tell what is over. */
function mayHint(advisor: Advisor, { advisorMode, toolCallLimit }: Policy): boolean {
  return advisorMode === 'suggest' || (advisorMode === 'automatic' && advisor.isOverdue(toolCallLimit));
}

/** One ending gets one hint. */
function deservesHint({ conversation, work }: Advisor, { trigger, to }: Suggestion, policy: Policy): boolean {
  const { lastHint } = conversation;
  if (trigger === 'manyCalls')
    return work.callsIn({ from: (lastHint?.to ?? 0) + 1, to: to + 1 }) >= policy.toolCallLimit;
  return policy.advisorMode === 'suggest' && (!lastHint || lastHint.to + 1 < to || lastHint.trigger === 'manyCalls');
}

function isSame(a: NextStep, b: NextStep): boolean {
  if (a.action !== 'squash' || b.action !== 'squash') return a.action === b.action;
  return a.range.from === b.range.from && a.range.to === b.range.to;
}
