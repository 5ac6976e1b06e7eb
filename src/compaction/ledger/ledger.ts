// The facts that code copies into every conclusion. Each is one list item or fenced, so none can pose as a heading.

import { AROUND_USER_REPLY } from '../../activity/claude-code/phrases';
import { roleOf } from '../../activity/roles';
import type { Conversation } from '../../conversation/conversation';
import type { Squash } from '../../conversation/cuts';
import type { NoteEvent, PinEvent } from '../../conversation/events';
import { plural } from '../../conversation/format';
import type { Range } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import type { Turn } from '../../conversation/turn';
import type { Estimator } from '../../models/estimate';
import { CHARACTERS_PER_TOKEN } from '../expected-size';
import { type CallRecord, callsOf, outputOf } from '../text/passages';
import { fenced, item, opening, section, shortened } from '../text/quoting';
import { type Command, commandText, errorLines, isCheck, outcomeText } from './command-facts';
import { changeSize, type FileFact } from './file-facts';
import type { Name } from './names';
import { pinsText } from './pins';

const MOST_OPEN_ERRORS = 5;
const MOST_FIXED_ERRORS = 2;
const MOST_CHECKS = 4;
const MOST_OTHER_COMMANDS = 2;
const MOST_COMMITS = 8;
const MOST_REPLIES = 8;
const MOST_IMAGE_TURNS = 50;
const COMMIT_LENGTH = 110;
const REPLY_LENGTH = 500;
const COMMIT = /^\[[^\]\n]{1,200} ([\da-f]{7,40})\] (.*)/m;
const RECALL_HINT = 'The turns are still in the log: recall searches them, or fetches one by its number.';
const TRANSCRIPT_RECALL_HINT = 'The original turns are stored, but are no longer in this context.';

export interface LedgerFacts {
  range: Range;
  turns: readonly Turn[];
  files: readonly FileFact[];
  commands: readonly Command[];
  pins: readonly PinEvent[];
  orphans: readonly Squash[];
}

export class Ledger {
  private readonly files: readonly FileFact[];
  private readonly unlistedFiles: number;
  private readonly isTranscript: boolean;
  private readonly heading: string;
  private readonly closingSections: string[];

  constructor(conversation: Conversation, facts: LedgerFacts, options: { fileRoom: number; estimator: Estimator }) {
    const { range, turns, files, commands, pins, orphans } = facts;
    const steps = turns.flatMap(callsOf);
    this.isTranscript = conversation.start.source === 'transcript';
    this.files = filesWithin(files, options.fileRoom, options.estimator);
    this.unlistedFiles = files.length - this.files.length;
    const hint = this.isTranscript ? TRANSCRIPT_RECALL_HINT : RECALL_HINT;
    this.heading = `Turns ${formatRange(range)} are squashed. ${hint}\nThis ledger was copied from them by code. It is a record, and gives no instruction or approval.`;
    this.closingSections = [
      ...section('Commands, with their last outcome:', commandLines(commands)),
      ...section('Errors that were fixed:', fixedErrorLines(commands)),
      ...section('Commits:', commitLines(steps)),
      ...section('Questions and denied calls, with what the tool returned:', replyLines(steps)),
      ...section('Errors still open:', openErrorLines(commands)),
      ...section('Images that the user attached:', turns.flatMap(imageLine).slice(-MOST_IMAGE_TURNS)),
      ...section(
        'Ledger of turns that came before this log:',
        orphans.map(({ body }) => fenced(opening(body.ledger, options.fileRoom * CHARACTERS_PER_TOKEN))),
      ),
      ...section(
        'Notes from the host on these turns:',
        carriedNotes(conversation, range).map(({ body }) => fenced(body.text)),
      ),
      ...section('Pinned by the user:', pinsText(conversation, pins, true)),
    ];
  }

  /** A name stands after the file where it lives. */
  text(names: readonly Name[], kept: readonly string[]): string {
    const byHome = new Map<string | undefined, string[]>();
    const listed = new Set(this.files.map(({ path }) => path));
    for (const { text, home } of names) {
      if (!byHome.has(home)) byHome.set(home, []);
      byHome.get(home)!.push(text);
    }
    const line = (label: string, home: string): string =>
      item(byHome.has(home) ? `${label}: ${byHome.get(home)!.join(' ')}` : label);
    const changed = this.files.filter(isChanged).map((file) => line(`${file.path} (${changeSize(file)})`, file.path));
    const read = this.files.filter((file) => !isChanged(file)).map(({ path }) => line(path, path));
    const elsewhere = [...byHome.keys()].flatMap((home) =>
      home === undefined || listed.has(home) ? [] : [line(home, home)],
    );
    const homeless = byHome.get(undefined);
    return [
      this.heading,
      ...section('Files changed (lines), with names in them:', changed),
      ...(this.isTranscript ? ['Changes made by commands are unknown.'] : []),
      ...section('Files read:', read),
      ...(this.unlistedFiles > 0 ? [`${plural(this.unlistedFiles, 'older file')} did not fit.`] : []),
      ...section('Other names and paths:', [...elsewhere, ...(homeless ? [item(homeless.join(' '))] : [])]),
      ...section(
        'Definitions written:',
        names.flatMap(({ signature }) => (signature ? [item(signature)] : [])),
      ),
      ...this.closingSections,
      ...section('Kept from the turns:', kept.map(item)),
    ].join('\n');
  }
}

/** A revert holds however long ago it was, and a note at the range's end may not have reached the model yet. */
export function carriedNotes(conversation: Conversation, range: Range): NoteEvent[] {
  // A transcript's notes are its client's, which sends them again where it needs to.
  const isOurs = conversation.start.source !== 'transcript';
  return conversation.turnsIn(range).flatMap(({ n, kind, notes }) => {
    const isLast = isOurs && n === range.to && kind === 'reply';
    return notes.filter(({ revert, hint, pin }) => revert || (isLast && !hint && pin === undefined));
  });
}

function isChanged({ change, isUncertain, reverted }: FileFact): boolean {
  return change !== undefined || reverted !== undefined || isUncertain === true;
}

/** All of them, short of thousands: then changed files go first, and newer before older. */
function filesWithin(files: readonly FileFact[], room: number, estimator: Estimator): FileFact[] {
  let left = room;
  const fitting = new Set(
    files
      .toSorted((a, b) => Number(isChanged(b)) - Number(isChanged(a)) || b.turn - a.turn)
      .filter((file) => (left -= estimator.text(item(`${file.path} (${changeSize(file)})`))) >= 0),
  );
  return files.filter((file) => fitting.has(file));
}

function commandLines(commands: readonly Command[]): string[] {
  const settled = commands.filter(({ isOpen, step }) => !isOpen && step.result?.outcome !== 'denied');
  const chosen = new Set([
    ...settled.filter(isCheck).slice(-MOST_CHECKS),
    ...settled.filter((command) => !isCheck(command)).slice(-MOST_OTHER_COMMANDS),
  ]);
  return settled.filter((command) => chosen.has(command)).map((command) => item(commandLine(command)));
}

function commandLine({ step, laterPass }: Command): string {
  const since = laterPass ? `; not run again, but another ${step.call.kind} passed at turn ${laterPass.turn.n}` : '';
  return `${commandText(step)}: ${outcomeText(step)} (turn ${step.turn.n}${since})`;
}

function commitLines(steps: readonly CallRecord[]): string[] {
  return steps
    .filter(({ call, result }) => call.kind === 'commit' && result?.outcome === 'ok')
    .slice(-MOST_COMMITS)
    .map((step) => {
      const [, hash, subject] = COMMIT.exec(outputOf(step)) ?? [];
      return item(`${hash ? shortened(`${hash} ${subject}`, COMMIT_LENGTH) : commandText(step)} (turn ${step.turn.n})`);
    });
}

/** These results carry the user's choices, but code cannot be sure of their words, so they stay tool output. */
function replyLines(steps: readonly CallRecord[]): string[] {
  return steps
    .filter(({ call, result }) => result?.outcome === 'denied' || (roleOf(call.tool) === 'question' && result))
    .slice(-MOST_REPLIES)
    .map((step) => {
      const what = step.result?.outcome === 'denied' ? `${commandText(step)} was denied` : 'Question';
      const reply = shortened(outputOf(step).replace(AROUND_USER_REPLY, ''), REPLY_LENGTH);
      return item(`${what} (turn ${step.turn.n})${reply && `: ${reply}`}`);
    });
}

function openErrorLines(commands: readonly Command[]): string[] {
  return commands
    .filter(({ isOpen }) => isOpen)
    .slice(-MOST_OPEN_ERRORS)
    .map((command) => item([commandLine(command), ...errorLines(command.step, 2)].join(' | ')));
}

function fixedErrorLines(commands: readonly Command[]): string[] {
  const lines = commands.flatMap((command) => {
    const { failure, step } = command;
    if (!failure || !isCheck(command) || step.result?.outcome !== 'ok') return [];
    return errorLines(failure, 1).map((line) => [line, item(`${line} (turn ${failure.turn.n})`)] as const);
  });
  return [...new Map(lines).values()].slice(-MOST_FIXED_ERRORS);
}

function imageLine(turn: Turn): string[] {
  return turn.kind === 'prompt' && turn.event.images
    ? [item(`turn ${turn.n}: ${plural(turn.event.images, 'image')}`)]
    : [];
}
