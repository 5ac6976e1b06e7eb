// All that code can tell of where a range left the work, as entries of a ledger.

import { roleOf } from '../../activity/roles';
import type { Conversation } from '../../conversation/conversation';
import type { LedgerEntry } from '../../conversation/cuts';
import { plural } from '../../conversation/format';
import type { Steps } from '../../conversation/long-work';
import type { Range } from '../../conversation/parts';
import { isAnswer, type Turn } from '../../conversation/turn';
import { NotableTurns } from '../notable-turns';
import { callsOf, newest } from '../text/passages';
import { issueEntries, isTodoCall, planEntries, rulesEntries, todoEntries } from './agenda';
import { type Check, checkEntry, checksOf, errorLines } from './check-results';
import { fileEntry, type FileFact, filesOf } from './file-facts';
import { gitEntries } from './git-state';
import { carriedNotes } from './ledger';
import { ownJobEntries } from './own-jobs';
import { pinEntries } from './pins';
import { repliesIn } from './replies';
import { commandText, isOutside, jobEntries, outcomeText, outsideEntry, type Run, runOf, runsOf } from './runs';

/** Commands and prose are read in this much of the newest text, which bounds the time on a history of any length. */
export const ANALYSED_TOKENS = 1_000_000;
const MOST_CHECKS = 12;
/** So many of the newest checks also say how they had failed before. */
const MOST_FAILURES = 3;
const LAST_CALLS = 4;
/** Told of elsewhere, a script that one line cannot show, or of no lasting effect. */
const NOT_WORTH_LISTING = /\bgit |\n|^(?:mkdir|sleep|curl|bd show)\b|^.{200}/;

export interface RangeState {
  entries: LedgerEntry[];
  files: FileFact[];
  checks: Check[];
}

export function* stateOf(conversation: Conversation, range: Range): Steps<RangeState> {
  const turns = conversation.turnsIn(range);
  const steps = turns.flatMap(callsOf);
  const files = filesOf(turns, conversation.start.cwd);
  yield;
  const analysed = newest(turns, ANALYSED_TOKENS);
  const runs = runsOf(analysed, conversation.start.cwd);
  const checks = checksOf(runs).slice(-MOST_CHECKS);
  const unnamed = steps.findLast(
    ({ call, result }) =>
      roleOf(call.tool) === 'subagent' || (call.kind === 'edit' && !call.writes && result?.outcome === 'ok'),
  );
  yield;
  const git = gitEntries(analysed, runs, files);
  yield;
  const last = isAnswer(turns.at(-1))
    ? []
    : turns
        .slice(turns.findLastIndex(({ kind }) => kind === 'prompt') + 1)
        .slice(-LAST_CALLS)
        .flatMap(callsOf)
        .filter(({ call }) => call.kind !== 'context')
        .map(runOf);
  const others = runs.filter(
    (run) =>
      run.call.kind === 'run' &&
      !NOT_WORTH_LISTING.test(run.command) &&
      !isOutside(run) &&
      !last.some(({ call }) => call === run.call),
  );
  const entries: LedgerEntry[] = [
    ...conversation
      .reader(NotableTurns)
      .in('spoken', range)
      .flatMap((turn) =>
        repliesIn(turn).map(({ occasion }): LedgerEntry => ({ kind: 'exchange', text: occasion, turn: turn.n })),
      ),
    ...standingEntries(conversation, range),
    ...planEntries(steps),
    ...issueEntries(runs),
    ...rulesEntries(turns),
    ...git,
    ...checks.map((check, index) =>
      checkEntry(
        index < checks.length - MOST_FAILURES ? { ...check, failure: undefined } : check,
        files,
        unnamed && runOf(unnamed),
      ),
    ),
    ...runs.filter(isOutside).map(outsideEntry),
    ...jobEntries(analysed),
    ...ownJobEntries(turns),
    ...others.slice(-LAST_CALLS).map((run) => runEntry('command', run)),
    ...last.map((run) => runEntry('last', run)),
    ...files.map(fileEntry),
    ...turns.flatMap(imageEntry),
  ];
  return { entries, files, checks };
}

/** Pins, to-do items and the host's notes, which hold however old they are. */
export function standingEntries(conversation: Conversation, range: Range): LedgerEntry[] {
  const pins = [...conversation.pins.values()].filter(({ turn }) => range.from <= turn && turn <= range.to);
  // A task that the range closes may have been made before it.
  const planning = conversation
    .reader(NotableTurns)
    .in('todo', { from: conversation.clearedThrough + 1, to: range.to });
  const todos = planning.some(({ n }) => n >= range.from) ? planning.flatMap(callsOf).filter(isTodoCall) : [];
  return [
    ...pinEntries(conversation, pins, true),
    ...todoEntries(todos, range.from),
    ...carriedNotes(conversation, range).map(({ body, turn }): LedgerEntry => ({
      kind: 'note',
      text: 'A note',
      quote: body.text,
      turn,
    })),
  ];
}

function runEntry(kind: 'command' | 'last', run: Run): LedgerEntry {
  const errors = run.outcome === 'failed' && !run.call.check ? errorLines(run, 1) : [];
  return { kind, text: [`${commandText(run.command)}: ${outcomeText(run)}`, ...errors].join(' | '), turn: run.turn };
}

function imageEntry(turn: Turn): LedgerEntry[] {
  return turn.kind === 'prompt' && turn.event.images
    ? [{ kind: 'image', text: plural(turn.event.images, 'image'), turn: turn.n }]
    : [];
}
