// Where the work stands after each turn: its phase, what is still open, and what it has to show.

import { isAnswer, jobNewsIn, type PromptTurn, type ReplyTurn, type Turn } from '../../conversation/turn';
import { type Failure, failuresAfter, passedOver } from './checks';
import { type Effects, effectsOf, openTodosAfter } from './effects';
import { acceptsFix, asksForReview, promptText, reportsFault } from './prompt-cues';
import type { Blocker, Phase } from '../advice';

/** What the work has to show, until the next edit. */
export type Result = 'planned' | 'edited' | 'tested' | 'committed' | 'fixed' | 'accepted' | 'reviewed';

/** Immutable, so that a turn whose results are still arriving can be judged again from the one before. */
export interface Progress {
  readonly last: 'prompt' | 'tools' | 'answer';
  readonly phase?: Phase;
  readonly result?: Result;
  readonly failures: readonly Failure[];
  /** The user reported one. Unless a test shows that it is gone, only their next words can. */
  readonly fault?: { isRepeated: boolean; quietPrompts: number };
  readonly reviewing: boolean;
  readonly openTodos: number;
  /** Background commands and agents that have not reported yet. */
  readonly awaited: number;
  /** Our own agent's jobs that still run, each with the number of answers that it has outlived. */
  readonly jobs: readonly { id: number; answers: number }[];
  /** The turn that led here. Notes may have been added to it since. */
  readonly turn?: Turn;
  /** The user broke into the run, or a merge stopped half way. */
  readonly interrupted: boolean;
  readonly run: Run;
}

/** What has happened since the prompt that followed the last answer. */
interface Run {
  readonly readTokens?: number;
  /** It has stopped to wait for background work, so it is a chain of steps that only its last answer ends. */
  readonly resumed?: boolean;
  /** Since the last commit. */
  readonly edited?: boolean;
  /** `result` comes from this run. */
  readonly hasResult?: boolean;
  readonly listed?: boolean;
  readonly justHalted?: boolean;
}

export const START: Progress = {
  last: 'answer',
  failures: [],
  reviewing: false,
  openTodos: 0,
  awaited: 0,
  jobs: [],
  interrupted: false,
  run: {},
};

const MOST_QUIET_PROMPTS = 2;
/** A job that outlives more is a server, which nobody waits for. */
const MOST_ANSWERS_AWAITED = 2;

export function advance(before: Progress, turn: Turn, effects?: Effects): Progress {
  // Filled in place: spreads took a quarter of the time to follow a conversation.
  return Object.assign(after(before, turn, effects), { turn, jobs: jobsAfter(before, turn) });
}

function after(before: Progress, turn: Turn, effects?: Effects): Progress {
  if (turn.kind === 'prompt') return afterPrompt(before, turn);
  // A reply that follows an answer was woken by background work.
  const { last, awaited, run } = before;
  const woken =
    last === 'answer'
      ? { ...before, awaited: Math.max(0, awaited - 1), run: awaited > 0 ? { ...run, resumed: true } : {} }
      : before;
  return isAnswer(turn) ? afterAnswer(woken) : afterTools(woken, turn, effects ?? effectsOf(turn));
}

export function blockerOf(progress: Progress): Blocker | undefined {
  const { failures, fault, reviewing, interrupted, run, last, jobs } = progress;
  if (failures.length > 0 || fault) return 'debugging';
  if (reviewing) return 'reviewing';
  if (run.edited && last !== 'answer') return 'implementing';
  return hasLooseEnds(progress) || jobs.length > 0 || interrupted || run.resumed ? 'incomplete' : undefined;
}

/** Something that the work began has not ended, so whatever comes next most likely belongs to it. */
export function hasLooseEnds(progress: Progress): boolean {
  return progress.failures.some(({ followsEdit }) => followsEdit) || progress.openTodos > 0 || isWaiting(progress);
}

export function isWaiting({ awaited, jobs }: Progress): boolean {
  return awaited > 0 || jobs.some(({ answers }) => answers <= MOST_ANSWERS_AWAITED);
}

function jobsAfter({ jobs, turn: previous }: Progress, turn: Turn): Progress['jobs'] {
  for (const { id, ending } of [previous ?? [], turn].flat().flatMap(jobNewsIn)) {
    if (ending) jobs = jobs.filter((job) => job.id !== id);
    else if (!jobs.some((job) => job.id === id)) jobs = [...jobs, { id, answers: 0 }];
  }
  return isAnswer(turn) ? jobs.map(({ id, answers }) => ({ id, answers: answers + 1 })) : jobs;
}

function afterPrompt(before: Progress, turn: PromptTurn): Progress {
  const text = promptText(turn);
  const isAccepted = before.fault !== undefined && acceptsFix(text);
  return {
    ...before,
    last: 'prompt',
    phase: undefined,
    result: isAccepted ? 'accepted' : before.result,
    fault: isAccepted ? undefined : faultAfter(before, text),
    reviewing: before.reviewing || asksForReview(text),
    awaited: 0,
    interrupted: before.interrupted || before.last === 'tools',
    run: before.last === 'answer' ? { hasResult: isAccepted } : { ...before.run, resumed: false },
  };
}

function faultAfter({ fault, last }: Progress, prompt: string): Progress['fault'] {
  if (reportsFault(prompt)) return { isRepeated: fault !== undefined, quietPrompts: 0 };
  if (!fault || last !== 'answer') return fault;
  return fault.quietPrompts < MOST_QUIET_PROMPTS ? { ...fault, quietPrompts: fault.quietPrompts + 1 } : undefined;
}

function afterAnswer(before: Progress): Progress {
  const { run, fault, reviewing, result } = before;
  if (before.awaited > 0) return { ...before, last: 'answer', phase: undefined };
  return {
    ...START,
    fault,
    result: reviewing ? 'reviewed' : result,
    failures: passedOver(before.failures, run.edited === true),
    // A to-do list has been set aside once other work is handed over without it.
    openTodos: run.listed || !run.hasResult ? before.openTodos : 0,
    interrupted: run.justHalted === true,
    run: { readTokens: run.readTokens, hasResult: run.hasResult },
  };
}

function afterTools(before: Progress, turn: ReplyTurn, effects: Effects): Progress {
  const { edits, commits, checks, kinds } = effects;
  const { run } = before;
  const isEdited =
    edits || (before.result !== undefined && before.result !== 'planned' && before.result !== 'reviewed');
  const failures = failuresAfter(commits ? passedOver(before.failures, true) : before.failures, checks, {
    edits,
    followsEdit: isEdited,
  });
  const openTodos = openTodosAfter(turn, before.openTodos);
  const result = resultOf(before, effects, failures);
  // An agent that goes on to edit or test is not waiting, unless it has stopped to wait before.
  const movesOn = (edits || commits || checks.length > 0) && !run.resumed;
  const progress: Progress = {
    last: 'tools',
    phase: undefined,
    result: result ?? before.result,
    failures,
    fault: result === 'fixed' || effects.approvesPlan ? undefined : before.fault,
    reviewing: !edits && !commits && (before.reviewing || kinds.has('review')),
    openTodos,
    awaited: (movesOn ? 0 : before.awaited) + effects.launches,
    jobs: before.jobs,
    interrupted: effects.halts || (before.interrupted && !commits),
    run: {
      readTokens: (run.readTokens ?? 0) + effects.readTokens,
      resumed: run.resumed,
      edited: !commits && (run.edited || edits),
      hasResult: run.hasResult || result !== undefined,
      listed: run.listed || openTodos !== before.openTodos || (openTodos > 0 && kinds.has('plan')),
      justHalted: effects.halts,
    },
  };
  return Object.assign(progress, { phase: phaseOf(before, progress, effects) });
}

/** What this turn adds, if anything. */
function resultOf(before: Progress, effects: Effects, failures: readonly Failure[]): Result | undefined {
  const { edits, commits, checks } = effects;
  const passes = failures.length === 0 && checks.some(({ kind }) => kind === 'test');
  if (passes && (edits || before.result === 'edited' || before.failures.length > 0))
    return before.fault || before.failures.some(({ kind }) => kind === 'test') ? 'fixed' : 'tested';
  if (commits) return before.result === 'fixed' && !edits ? 'fixed' : 'committed';
  if (edits) return 'edited';
  return effects.approvesPlan || (effects.writesPlan && !before.run.edited) ? 'planned' : undefined;
}

function phaseOf(before: Progress, after: Progress, { kinds, edits, checks }: Effects): Phase {
  const isFailing = ({ failures, fault }: Progress): boolean => fault?.isRepeated === true || failures.length > 0;
  // The run that passes at last belongs to the debugging that it ends.
  if (isFailing(after) || (isFailing(before) && checks.length > 0)) return 'debugging';
  if (after.reviewing) return 'reviewing';
  if (kinds.has('test')) return 'testing';
  if (edits) return 'implementing';
  if (kinds.has('build') || kinds.has('lint')) return before.phase === 'implementing' ? 'implementing' : 'testing';
  if (before.run.edited || kinds.has('commit')) return before.phase === 'testing' ? 'testing' : 'implementing';
  if (kinds.has('read') || kinds.has('search')) return 'exploring';
  if (kinds.has('plan') && before.result !== 'committed') return 'planning';
  return before.phase === undefined || before.phase === 'debugging' ? 'exploring' : before.phase;
}
