// Where the work stands after each turn: its phase, what blocks a squash, and whether something just ended.

import { isAnswer, type PromptTurn, type ReplyTurn, type Turn } from '../conversation/turn';
import { type CheckRun, type Effects, effectsOf, openTodosAfter } from './effects';
import { asksForReview } from './prompts';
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
  /** Edits that no passing test, commit or answer has closed. */
  readonly editing: boolean;
  readonly failing: readonly CheckRun[];
  readonly reviewing: boolean;
  readonly openTodos: number;
  /** The user broke into a run, and no answer has come since. */
  readonly interrupted: boolean;
  /** What the agent has achieved since the last answer. */
  readonly achieved?: Ending;
  readonly run: Run;
}

/** What has happened since the last answer. */
interface Run {
  readonly explored?: boolean;
  readonly edited?: boolean;
  readonly checked?: boolean;
  readonly planned?: boolean;
  readonly listed?: boolean;
}

export const START: Progress = {
  last: 'answer',
  editing: false,
  failing: [],
  reviewing: false,
  openTodos: 0,
  interrupted: false,
  run: {},
};

const EXPLORED: Ending = { trigger: 'explored', reason: 'exploration complete, implementation starting' };
const ANSWERED: Ending = { trigger: 'explored', reason: 'exploration complete, question answered' };
const PLANNED: Ending = { trigger: 'planned', reason: 'plan written down' };
const RESOLVED: Ending = { trigger: 'resolved', reason: 'bug resolved, tests pass' };
const milestone = (reason: string): Ending => ({ trigger: 'milestone', reason });

export function advance(before: Progress, turn: Turn, switched: boolean): Progress {
  if (turn.kind === 'prompt') return afterPrompt(before, turn, switched);
  return isAnswer(turn) ? afterAnswer(before) : afterTools(before, turn);
}

export function blockerOf(progress: Progress): Blocker | undefined {
  if (progress.failing.length > 0) return 'debugging';
  if (progress.ending) return undefined;
  if (progress.reviewing) return 'reviewing';
  if (progress.editing) return 'implementing';
  return progress.openTodos > 0 || progress.interrupted ? 'incomplete' : undefined;
}

function afterPrompt(before: Progress, turn: PromptTurn, switched: boolean): Progress {
  const reviewing = asksForReview(turn.event.title);
  if (switched)
    return { ...START, last: 'prompt', reviewing, ending: { trigger: 'switched', reason: 'a new task begins' } };
  return {
    ...before,
    last: 'prompt',
    phase: undefined,
    ending: undefined,
    reviewing: reviewing || before.reviewing,
    interrupted: before.interrupted || before.last === 'tools',
  };
}

function afterAnswer(before: Progress): Progress {
  const { run } = before;
  // A failure or a to-do list that a whole exchange has left alone has been set aside.
  const failing = run.checked ? before.failing : [];
  const openTodos = run.listed ? before.openTodos : 0;
  const ending = failing.length > 0 || openTodos > 0 ? undefined : deliveredBy(before);
  return { ...START, failing, openTodos, ending };
}

function deliveredBy({ achieved, editing, reviewing, run }: Progress): Ending {
  if (achieved && !editing) return achieved;
  if (run.edited) return milestone('changes delivered');
  if (run.planned) return PLANNED;
  return reviewing ? milestone('review delivered') : ANSWERED;
}

function afterTools(before: Progress, turn: ReplyTurn): Progress {
  const effects = effectsOf(turn);
  const failing = effects.commits ? [] : effects.checks.reduce(failingAfter, before.failing);
  const openTodos = openTodosAfter(turn.event.calls, before.openTodos);
  const wasEditing = before.editing || effects.edits;
  const testsPass = failing.length === 0 && effects.checks.some(({ kind }) => kind === 'test');
  const reviewing = !effects.edits && !effects.commits && (before.reviewing || effects.kinds.has('review'));

  let achieved: Ending | undefined;
  if (effects.commits) achieved = milestone('work committed');
  else if (effects.approvesPlan) achieved = PLANNED;
  else if (testsPass && wasEditing)
    achieved = before.failing.some(({ kind }) => kind === 'test') ? RESOLVED : milestone('tests pass');

  const startsEditing = effects.edits && !before.run.edited && before.run.explored && !before.interrupted;
  let ending = achieved;
  if (openTodos > 0 && !effects.commits && !effects.approvesPlan) ending = undefined;
  if (startsEditing && !achieved && failing.length === 0) ending = before.run.planned ? PLANNED : EXPLORED;

  const phase = phaseOf(before, effects, failing.length > 0, reviewing);
  return {
    last: 'tools',
    phase,
    ending,
    editing: wasEditing && !achieved,
    failing,
    reviewing,
    openTodos,
    interrupted: before.interrupted && !achieved,
    achieved: achieved ?? before.achieved,
    run: {
      explored: before.run.explored || effects.kinds.has('read') || effects.kinds.has('search'),
      edited: before.run.edited || effects.edits,
      checked: before.run.checked || effects.checks.length > 0,
      planned: before.run.planned || effects.writesPlan,
      listed: before.run.listed || openTodos !== before.openTodos,
    },
  };
}

/** Agents rarely repeat a check to the letter: they narrow it, widen it or run it through another tool. */
function failingAfter(failing: readonly CheckRun[], run: CheckRun): readonly CheckRun[] {
  const others = failing.filter(({ key, kind }) => key !== run.key && kind !== run.kind);
  if (!run.passed) return [...others, run];
  return run.kind === 'test' ? others.filter(({ kind }) => kind !== 'build') : others;
}

function phaseOf(before: Progress, { kinds, edits, checks }: Effects, isFailing: boolean, reviewing: boolean): Phase {
  // The run that passes at last belongs to the debugging that it ends.
  if (isFailing || (before.failing.length > 0 && checks.length > 0)) return 'debugging';
  if (reviewing) return 'reviewing';
  if (kinds.has('test')) return 'testing';
  if (edits) return 'implementing';
  if (kinds.has('build') || kinds.has('lint')) return before.editing ? 'implementing' : 'testing';
  if (kinds.has('commit')) return before.phase === 'testing' ? 'testing' : 'implementing';
  if (before.editing) return before.phase === 'testing' ? 'testing' : 'implementing';
  if (kinds.has('read') || kinds.has('search')) return 'exploring';
  if (kinds.has('plan') && !before.run.edited) return 'planning';
  return before.phase === undefined || before.phase === 'debugging' ? 'exploring' : before.phase;
}
