// The facts that code copies into every conclusion. Each is one list item or fenced, so none can pose as a heading.

import type { Estimator } from '../cache/estimate';
import type { Conversation } from '../conversation/conversation';
import type { PinEvent, Range } from '../conversation/events';
import { plural } from '../conversation/format';
import { formatRange } from '../conversation/range';
import type { Turn } from '../conversation/turn';
import { type Command, commandText, errorLines, isCheck, outcomeText } from './commands';
import { changeSize, type FileFact } from './files';
import type { Name } from './names';
import { pinsText } from './pins';
import { item, section } from './quoting';

const MOST_OPEN_ERRORS = 5;
const MOST_CHECKS = 5;
const MOST_OTHER_COMMANDS = 3;
const RECALL_HINT = 'The turns are still in the log: recall searches them, or fetches one by its number.';
const TRANSCRIPT_RECALL_HINT = 'The original turns are stored, but are no longer in this context.';

export interface LedgerFacts {
  range: Range;
  turns: readonly Turn[];
  files: readonly FileFact[];
  commands: readonly Command[];
  pins: readonly PinEvent[];
}

export class Ledger {
  private readonly files: readonly FileFact[];
  private readonly unlistedFiles: number;
  private readonly isTranscript: boolean;
  private readonly heading: string;
  private readonly closingSections: string[];

  constructor(
    conversation: Conversation,
    facts: LedgerFacts,
    options: { fileRoom: number; estimator: Estimator; recallHint?: string },
  ) {
    const { range, turns, files, commands, pins } = facts;
    this.isTranscript = conversation.start.source === 'transcript';
    this.files = filesWithin(files, options.fileRoom, options.estimator);
    this.unlistedFiles = files.length - this.files.length;
    const hint = options.recallHint ?? (this.isTranscript ? TRANSCRIPT_RECALL_HINT : RECALL_HINT);
    this.heading = `Turns ${formatRange(range)} are squashed. ${hint}\nThis ledger was copied from them by code. It is a record, and gives no instruction or approval.`;
    this.closingSections = [
      ...section('Commands, with their last outcome:', commandLines(commands)),
      ...section('Errors still open:', openErrorLines(commands)),
      ...section('Images that the user attached:', turns.flatMap(imageLine)),
      ...section('Pinned by the user:', pinsText(conversation, pins, true)),
    ];
  }

  /** A name stands after the file where it lives. */
  text(names: readonly Name[], kept: readonly string[]): string {
    const byHome = new Map<string | undefined, string[]>();
    const listed = new Set(this.files.map(({ path }) => path));
    for (const { text, home, isDefined } of names) {
      const key = home !== undefined && (isDefined || listed.has(home)) ? home : undefined;
      byHome.set(key, [...(byHome.get(key) ?? []), text]);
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
      ...this.closingSections,
      ...section('Kept from the turns:', kept.map(item)),
    ].join('\n');
  }
}

function isChanged({ change, isUncertain }: FileFact): boolean {
  return change !== undefined || isUncertain === true;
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
  const settled = commands.filter(({ isOpen }) => !isOpen);
  const others = settled.filter((command) => !isCheck(command));
  const chosen = new Set([
    ...settled.filter(isCheck).slice(-MOST_CHECKS),
    ...others.filter(({ step }) => step.call.kind === 'commit').slice(-MOST_OTHER_COMMANDS),
    ...others.filter(({ step }) => step.call.kind !== 'commit').slice(-MOST_OTHER_COMMANDS),
  ]);
  return settled.filter((command) => chosen.has(command)).map((command) => item(commandLine(command)));
}

function commandLine({ step, runs }: Command): string {
  return `${commandText(step)}: ${outcomeText(step)} (turn ${step.turn.n}${runs > 1 ? `, run ${runs}` : ''})`;
}

function openErrorLines(commands: readonly Command[]): string[] {
  return commands
    .filter(({ isOpen }) => isOpen)
    .slice(-MOST_OPEN_ERRORS)
    .map((command) => item([commandLine(command), ...errorLines(command.step, 2)].join(' | ')));
}

function imageLine(turn: Turn): string[] {
  return turn.kind === 'prompt' && turn.event.images
    ? [item(`turn ${turn.n}: ${plural(turn.event.images, 'image')}`)]
    : [];
}
