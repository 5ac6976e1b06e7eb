// Where the work stands after each turn: its phase, what blocks a squash, and whether something has just ended.

import { isAnswer, type PromptTurn, type ReplyTurn, type Turn } from '../conversation/turn';
import { type Failure, failuresAfter } from './checks';
import { type Effects, effectsOf, openTodosAfter } from './effects';
import { acceptsFix, asksForReview, reportsFault } from './prompts';
import type { Blocker, Phase, Trigger } from './types';

export interface Ending {
  trigger: Trigger;
  reason: string;
}

/** Immutable, so that a turn whose results are still arriving can be judged again from the one before. */
export interface Progress {
  readonly last: 'prompt' | 'tools' | 'answer';
  readonly phase?: Phase;
  readonly ending?: Ending;
  /** There are edits that no passing test, commit or answer has closed. */
  readonly editing: boolean;
  readonly failures: readonly Failure[];
  /** A fault that the user reported, and that no test, commit or word of theirs has closed. */
  readonly fault?: { isRepeated: boolean; promptsSince: number };
  readonly reviewing: boolean;
  readonly openTodos: number;
  /** Background commands and agents that have not reported yet. */
  readonly awaited: number;
  /** The user broke into the run, or a merge stopped half way. */
  readonly interrupted: boolean;
  readonly run: Run;
}

/** What has happened since the last answer. */
interface Run {
  readonly achieved?: Ending;
  readonly explored?: boolean;
  readonly edited?: boolean;
  readonly planned?: boolean;
  readonly listed?: boolean;
  readonly lastCheckFailed?: boolean;
  readonly justHalted?: boolean;
}

export const START: Progress = {
  last: 'answer',
  editing: false,
  failures: [],
  reviewing: false,
  openTodos: 0,
  awaited: 0,
  interrupted: false,
  run: {},
};

/** A reported fault stays open for this many prompts that neither repeat it nor accept a fix. */
const FAULT_PROMPTS = 2;

const EXPLORED: Ending = { trigger: 'explored', reason: 'exploration complete, implementation starting' };
const ANSWERED: Ending = { trigger: 'explored', reason: 'exploration complete, question answered' };
const PLANNED: Ending = { trigger: 'planned', reason: 'plan written down' };
const FIXED: Ending = { trigger: 'resolved', reason: 'bug resolved, tests pass' };
const ACCEPTED: Ending = { trigger: 'resolved', reason: 'bug resolved, fix accepted' };
const SWITCHED: Ending = { trigger: 'switched', reason: 'an unrelated task begins' };
const TESTED: Ending = { trigger: 'milestone', reason: 'tests pass' };
const COMMITTED: Ending = { trigger: 'milestone', reason: 'work committed' };
const DELIVERED: Ending = { trigger: 'milestone', reason: 'changes delivered' };
const REVIEWED: Ending = { trigger: 'milestone', reason: 'review delivered' };

export function advance(before: Progress, turn: Turn, switched: boolean): Progress {
  if (turn.kind === 'prompt') return afterPrompt(before, turn, switched);
  // A reply that follows an answer was woken by background work.
  const woken = before.last === 'answer' && before.awaited > 0 ? { ...before, awaited: before.awaited - 1 } : before;
  return isAnswer(turn) ? afterAnswer(woken) : afterTools(woken, turn);
}

export function blockerOf(progress: Progress): Blocker | undefined {
  if (progress.ending) return undefined;
  if (progress.failures.length > 0 || progress.fault) return 'debugging';
  if (progress.reviewing) return 'reviewing';
  if (progress.editing) return 'implementing';
  return progress.openTodos > 0 || progress.awaited > 0 || progress.interrupted ? 'incomplete' : undefined;
}

function afterPrompt(before: Progress, { event }: PromptTurn, switched: boolean): Progress {
  const reviewing = asksForReview(event.title);
  const fault = faultAfter(switched ? undefined : before.fault, event.title);
  if (switched) return { ...START, last: 'prompt', reviewing, fault, ending: SWITCHED };
  const progress: Progress = {
    ...before,
    last: 'prompt',
    phase: undefined,
    ending: undefined,
    fault,
    reviewing: reviewing || before.reviewing,
    awaited: 0,
    interrupted: before.interrupted || before.last === 'tools',
  };
  if (before.fault && acceptsFix(event.title) && !blockerOf(progress)) return { ...progress, ending: ACCEPTED };
  // What the answer concluded stays concluded until the new work starts.
  return before.ending && before.last === 'answer' && !fault ? { ...progress, ending: before.ending } : progress;
}

function faultAfter(open: Progress['fault'], prompt: string): Progress['fault'] {
  if (reportsFault(prompt)) return { isRepeated: open !== undefined, promptsSince: 0 };
  if (!open || acceptsFix(prompt) || open.promptsSince >= FAULT_PROMPTS) return undefined;
  return { ...open, promptsSince: open.promptsSince + 1 };
}

function afterAnswer(before: Progress): Progress {
  const { run, fault } = before;
  if (before.awaited > 0) return { ...before, last: 'answer', phase: undefined, ending: undefined };
  // A failure or a to-do list that the agent has left alone, or moved past, has been set aside.
  const failures = run.lastCheckFailed ? before.failures : [];
  const openTodos = run.listed ? before.openTodos : 0;
  const progress = { ...START, fault, failures, openTodos, interrupted: run.justHalted === true };
  return blockerOf(progress) ? progress : { ...progress, ending: deliveredBy(before) };
}

function deliveredBy({ editing, reviewing, run }: Progress): Ending {
  if (run.achieved && !editing) return run.achieved;
  if (run.edited) return DELIVERED;
  if (run.planned) return PLANNED;
  return reviewing ? REVIEWED : ANSWERED;
}

function afterTools(before: Progress, turn: ReplyTurn): Progress {
  const effects = effectsOf(turn);
  const { edits, commits, checks, kinds } = effects;
  const failures = commits ? [] : failuresAfter(before.failures, edits, checks);
  const achieved = achievedBy(before, effects, failures);
  const openTodos = openTodosAfter(turn.event.calls, before.openTodos);
  const run = commits ? { listed: before.run.listed } : before.run;
  const progress: Progress = {
    last: 'tools',
    phase: undefined,
    ending: undefined,
    editing: (before.editing || edits) && !achieved,
    failures,
    fault: achieved ? undefined : before.fault,
    reviewing: !edits && !commits && (before.reviewing || kinds.has('review')),
    openTodos,
    // An agent that goes on to edit or test is not waiting.
    awaited: (edits || commits || checks.length > 0 ? 0 : before.awaited) + effects.launches,
    interrupted: effects.halts || (before.interrupted && !achieved),
    run: {
      // More passing tests do not turn a resolved bug into a plain milestone.
      achieved: achieved === TESTED && run.achieved === FIXED ? FIXED : (achieved ?? run.achieved),
      explored: run.explored || kinds.has('read') || kinds.has('search'),
      edited: run.edited || (edits && !commits),
      planned: run.planned || effects.writesPlan,
      listed: run.listed || openTodos !== before.openTodos,
      justHalted: effects.halts,
      lastCheckFailed: checks.length > 0 ? checks.some(({ passed }) => !passed) : run.lastCheckFailed,
    },
  };
  // Filled in place: a spread here took a quarter of the time to follow a conversation.
  return Object.assign(progress, {
    phase: phaseOf(before, progress, effects),
    ending: endingOf(before, progress, effects, achieved),
  });
}

function achievedBy(before: Progress, effects: Effects, failures: readonly Failure[]): Ending | undefined {
  if (effects.commits) return COMMITTED;
  if (effects.approvesPlan) return PLANNED;
  const testsPass = failures.length === 0 && effects.checks.some(({ kind }) => kind === 'test');
  if (!testsPass || !(before.editing || effects.edits)) return undefined;
  return before.fault || before.failures.some(({ kind }) => kind === 'test') ? FIXED : TESTED;
}

function endingOf(
  before: Progress,
  after: Progress,
  { edits }: Effects,
  achieved: Ending | undefined,
): Ending | undefined {
  if (achieved === PLANNED) return PLANNED;
  // A commit that closes no edit of this run is housekeeping on the way to something else.
  if (achieved) return blockerOf(after) || !(before.run.edited || edits) ? undefined : achieved;
  if (before.openTodos > 0 && !blockerOf(after)) return after.run.achieved;

  if (!after.run.edited || before.run.edited || !before.run.explored) return undefined;
  // Work that is only now starting is not held back by its own to-do list, or by the report that asked for it.
  const earlier = {
    ...before,
    ending: undefined,
    openTodos: 0,
    fault: before.fault?.isRepeated ? before.fault : undefined,
  };
  if (blockerOf(earlier) || after.failures.length > 0) return undefined;
  return before.run.planned ? PLANNED : EXPLORED;
}

function phaseOf(before: Progress, after: Progress, { kinds, edits, checks }: Effects): Phase {
  const isFailing = ({ failures, fault }: Progress): boolean => fault?.isRepeated === true || failures.length > 0;
  // The run that passes at last belongs to the debugging that it ends.
  if (isFailing(after) || (isFailing(before) && checks.length > 0)) return 'debugging';
  if (after.reviewing) return 'reviewing';
  if (kinds.has('test')) return 'testing';
  if (edits) return 'implementing';
  if (kinds.has('build') || kinds.has('lint')) return before.phase === 'implementing' ? 'implementing' : 'testing';
  if (before.editing || kinds.has('commit')) return before.phase === 'testing' ? 'testing' : 'implementing';
  if (kinds.has('read') || kinds.has('search')) return 'exploring';
  if (kinds.has('plan') && !before.run.edited) return 'planning';
  return before.phase === undefined || before.phase === 'debugging' ? 'exploring' : before.phase;
}
