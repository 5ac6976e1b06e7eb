// Where the work stands after each turn: its phase, what blocks a squash, and whether something has just ended.

import { isAnswer, type PromptTurn, type ReplyTurn, type Turn } from '../../conversation/turn';
import { type Failure, failuresAfter } from './checks';
import { type Effects, effectsOf, openTodosAfter } from './effects';
import { type Fault, faultAfter } from './faults';
import { acceptsFix, asksForReview, reportsFault } from './prompt-cues';
import type { Blocker, Phase, Trigger } from '../advice';

export interface Ending {
  trigger: Trigger;
  reason: string;
}

/** Immutable, so that a turn whose results are still arriving can be judged again from the one before. */
export interface Progress {
  readonly last: 'prompt' | 'tools' | 'answer';
  readonly phase?: Phase;
  readonly ending?: Ending;
  /** Turns with edits that no milestone or answer has closed. */
  readonly openEdits: number;
  /** What passing tests have shown of a long change, until the agent wraps it up or goes on. */
  readonly tested?: Ending;
  readonly failures: readonly Failure[];
  readonly fault?: Fault;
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
  readonly readTokens?: number;
  /** The agent spoke of a fault on its way to the first edit. */
  readonly diagnosed?: boolean;
  /** It has stopped to wait for background work, so it is a chain of steps that only its last answer ends. */
  readonly resumed?: boolean;
  readonly edited?: boolean;
  readonly planned?: boolean;
  readonly listed?: boolean;
  readonly lastCheckFailed?: boolean;
  readonly justHalted?: boolean;
}

export const START: Progress = {
  last: 'answer',
  openEdits: 0,
  failures: [],
  reviewing: false,
  openTodos: 0,
  awaited: 0,
  interrupted: false,
  run: {},
};

/** A change with more turns of edits is often tested half way, so passing tests alone do not end it. */
const SHORT_CHANGE_TURNS = 2;
/** Less than this is a glance at the place to edit. */
const LEAST_EXPLORED_TOKENS = 1_000;

const EXPLORED: Ending = { trigger: 'explored', reason: 'exploration complete, implementation starting' };
const ANSWERED: Ending = { trigger: 'explored', reason: 'exploration complete, question answered' };
const PLANNED: Ending = { trigger: 'planned', reason: 'plan written down' };
const FIXED: Ending = { trigger: 'resolved', reason: 'bug resolved, tests pass' };
const ACCEPTED: Ending = { trigger: 'resolved', reason: 'bug resolved, fix accepted' };
const UNCONTESTED: Ending = { trigger: 'resolved', reason: 'bug resolved, fix committed' };
const SET_ASIDE: Ending = { trigger: 'explored', reason: 'exploration complete, fault set aside' };
const SWITCHED: Ending = { trigger: 'switched', reason: 'an unrelated task begins' };
const TESTED: Ending = { trigger: 'milestone', reason: 'tests pass' };
const COMMITTED: Ending = { trigger: 'milestone', reason: 'work committed' };
const DELIVERED: Ending = { trigger: 'milestone', reason: 'changes delivered' };
const REVIEWED: Ending = { trigger: 'milestone', reason: 'review delivered' };

export function advance(before: Progress, turn: Turn, switched: boolean): Progress {
  if (turn.kind === 'prompt') return afterPrompt(before, turn, switched);
  // A reply that follows an answer was woken by background work.
  const isWoken = before.last === 'answer' && before.awaited > 0;
  const woken = isWoken ? { ...before, awaited: before.awaited - 1, run: { ...before.run, resumed: true } } : before;
  return isAnswer(turn) ? afterAnswer(woken) : afterTools(woken, turn);
}

export function blockerOf(progress: Progress): Blocker | undefined {
  if (progress.ending) return undefined;
  if (progress.failures.length > 0 || progress.fault) return 'debugging';
  if (progress.reviewing) return 'reviewing';
  if (progress.openEdits > 0) return 'implementing';
  const { openTodos, awaited, interrupted, run } = progress;
  return openTodos > 0 || awaited > 0 || interrupted || run.resumed ? 'incomplete' : undefined;
}

function afterPrompt(before: Progress, { event }: PromptTurn, switched: boolean): Progress {
  const reviewing = asksForReview(event.title);
  const fault = faultAfter(switched ? undefined : before.fault, event.title, before.last === 'answer');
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
    run: { ...before.run, resumed: false },
  };
  if (before.fault && !blockerOf(progress)) {
    if (acceptsFix(event.title)) return { ...progress, ending: ACCEPTED };
    return { ...progress, ending: before.fault.isCommitted ? UNCONTESTED : SET_ASIDE };
  }
  // What the answer concluded stays concluded until the new work starts.
  return before.ending && before.last === 'answer' && !fault ? { ...progress, ending: before.ending } : progress;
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

function deliveredBy({ openEdits, tested, reviewing, run }: Progress): Ending {
  if (tested) return tested;
  if (run.achieved && openEdits === 0) return run.achieved;
  if (run.edited) return DELIVERED;
  if (run.planned) return PLANNED;
  return reviewing ? REVIEWED : ANSWERED;
}

function afterTools(before: Progress, turn: ReplyTurn): Progress {
  const effects = effectsOf(turn);
  const { edits, commits, checks, kinds } = effects;
  const failures = commits ? [] : failuresAfter(before.failures, edits, checks);
  const openTodos = openTodosAfter(turn, before.openTodos);
  const tested = failures.length === 0 ? shownByTests(before, effects) : undefined;
  const achieved = achievedBy(before, effects, openTodos, tested);
  const fault = tested || effects.approvesPlan ? undefined : before.fault;
  const run = commits ? { listed: before.run.listed, resumed: before.run.resumed } : before.run;
  // An agent that goes on to edit or test is not waiting, unless it has stopped to wait before.
  const movesOn = (edits || commits || checks.length > 0) && !run.resumed;
  const progress: Progress = {
    last: 'tools',
    phase: undefined,
    ending: undefined,
    openEdits: achieved ? 0 : before.openEdits + Number(edits),
    tested: achieved ? undefined : tested,
    failures,
    fault: fault && commits ? { ...fault, isCommitted: true } : fault,
    reviewing: !edits && !commits && (before.reviewing || kinds.has('review')),
    openTodos,
    awaited: (movesOn ? 0 : before.awaited) + effects.launches,
    interrupted: effects.halts || (before.interrupted && !achieved),
    run: {
      // More passing tests do not turn a resolved bug into a plain milestone.
      achieved: achieved === TESTED && run.achieved === FIXED ? FIXED : (achieved ?? run.achieved),
      readTokens: (run.readTokens ?? 0) + effects.readTokens,
      diagnosed: run.diagnosed || (!run.edited && reportsFault(turn.event.title)),
      edited: run.edited || (edits && !commits),
      planned: run.planned || effects.writesPlan,
      listed: run.listed || openTodos !== before.openTodos,
      resumed: run.resumed,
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

/** For a turn that leaves no check failing. */
function shownByTests(before: Progress, { edits, checks }: Effects): Ending | undefined {
  if (before.tested && !edits) return before.tested;
  if (!checks.some(({ kind }) => kind === 'test') || (before.openEdits === 0 && !edits)) return undefined;
  return before.fault || before.failures.some(({ kind }) => kind === 'test') ? FIXED : TESTED;
}

function achievedBy(before: Progress, effects: Effects, openTodos: number, tested?: Ending): Ending | undefined {
  if (effects.commits) return COMMITTED;
  if (effects.approvesPlan) return PLANNED;
  const isShort = before.openEdits + Number(effects.edits) <= SHORT_CHANGE_TURNS;
  const checksRest = before.tested && !effects.edits && effects.checks.some(({ kind }) => kind !== 'test');
  return isShort || checksRest || (before.openTodos > 0 && openTodos === 0) ? tested : undefined;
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

  if (!after.run.edited || before.run.edited || (before.run.readTokens ?? 0) < LEAST_EXPLORED_TOKENS) return undefined;
  // Work that is only now starting is not held back by its own to-do list.
  if (blockerOf({ ...before, ending: undefined, openTodos: 0 }) || after.failures.length > 0) return undefined;
  if (before.run.planned) return PLANNED;
  // The first edit after a diagnosis is an attempt, and the evidence is needed if it fails.
  return after.run.diagnosed ? undefined : EXPLORED;
}

function phaseOf(before: Progress, after: Progress, { kinds, edits, checks }: Effects): Phase {
  const isFailing = ({ failures, fault }: Progress): boolean => fault?.isRepeated === true || failures.length > 0;
  // The run that passes at last belongs to the debugging that it ends.
  if (isFailing(after) || (isFailing(before) && checks.length > 0)) return 'debugging';
  if (after.reviewing) return 'reviewing';
  if (kinds.has('test')) return 'testing';
  if (edits) return 'implementing';
  if (kinds.has('build') || kinds.has('lint')) return before.phase === 'implementing' ? 'implementing' : 'testing';
  if (before.openEdits > 0 || kinds.has('commit')) return before.phase === 'testing' ? 'testing' : 'implementing';
  if (kinds.has('read') || kinds.has('search')) return 'exploring';
  if (kinds.has('plan') && !before.run.edited) return 'planning';
  return before.phase === undefined || before.phase === 'debugging' ? 'exploring' : before.phase;
}
