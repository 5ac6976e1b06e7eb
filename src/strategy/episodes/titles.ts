// What happened in some turns, in a line. Heads choose the few bodies that are read.

import { isScratch } from '../../activity/project-paths';
import { isOrphan } from '../../compaction/inheritance';
import { type CallRecord, callsOf, wordsOf } from '../../compaction/text/passages';
import type { Conversation } from '../../conversation/conversation';
import { plural } from '../../conversation/format';
import type { Range } from '../../conversation/parts';
import { isAnswer, type Turn } from '../../conversation/turn';
import { subjectOf } from './commit-subject';
import { capitalized, clarityOf, fitted, answerHeadline, promptHeadline, lastName, TITLE_WIDTH } from './headline';
import { isBare, isCommand } from './requests';
import { sizeOf } from './seams';

/** Turns that belong together, with the size of their work. */
interface Part {
  turns: Turn[];
  weight: number;
}

/** The `fix(parser): ` of a conventional commit. */
const COMMIT_TYPE = /^[a-z]+(?:\([^)]*\))?!?: /;

/** The request that opens an episode names it, unless a later one led to this many times the work. */
const OPENER_WEIGHT = 8;
/** How far back a step of a run looks for its request, in turns. */
const LONGEST_RUN = 1_000;
/** With fewer long words, a request leans on what came before it. The opening one may have one less. */
const LEAST_CLARITY = 3;
/** This bounds the bodies that are read for one title. */
const MOST_TRIED = 3;
/** With less room than this, an answer is not worth starting on. */
const LEAST_ROOM = 32;

export class Titles {
  /** The open episode is named again after every turn, mostly from the same bodies. */
  private readonly headlines = new WeakMap<Turn, string | undefined>();

  constructor(private readonly conversation: Conversation) {}

  of(range: Range): string {
    const { conversation } = this;
    const squash = conversation.conclusionAt(range.to)?.squash;
    // Its turns are in another file.
    if (squash?.from === range.from && squash.to === range.to && isOrphan(conversation, squash)) return squash.title;
    const turns = conversation.turnsIn(range);
    return byCommit(turns) ?? this.byWords(turns) ?? byDeeds(turns);
  }

  private byWords(turns: readonly Turn[]): string | undefined {
    const parts = partsOf(turns, this.isRequest).filter((part) => part.weight > 0 || this.isRequest(part.turns[0]!));
    if (parts[0]) parts[0].weight *= OPENER_WEIGHT;
    const tried = heaviest(parts).map((part) => part.turns);
    const [file] = editedFiles(turns);
    const edited = file && `edited ${file}`;
    const clear = tried.find((part) => {
      return clarityOf(this.request(part) ?? '') >= LEAST_CLARITY - Number(part === parts[0]?.turns);
    });
    const part = clear ?? tried[0];
    if (!part) return undefined;
    const request = this.request(part);
    // The steps of one run share its request, so their files tell them apart.
    if (request && edited && !this.isRequest(part[0]!))
      return withOutcome(fitted(request, Math.max(LEAST_ROOM, roomBeside(edited))), edited);
    if (request && edited) return withOutcome(request, edited);
    const answer = this.headline(part.find(isAnswer));
    if (!request) return answer && withOutcome(answer, edited);
    return fitted(answer && roomBeside(request) >= LEAST_ROOM ? `${request} · ${answer}` : request);
  }

  /** What the turns were asked for, by their first or by a prompt before them. */
  private request([first]: readonly Turn[]): string | undefined {
    const { conversation } = this;
    const floor = Math.max(0, first!.n - LONGEST_RUN);
    const turn = conversation.turns.slice(floor, first!.n).findLast(this.isRequest);
    return turn && this.headline(turn);
  }

  /** A command is a request only when it is the model that answers it. */
  private readonly isRequest = ({ n, kind, event, abandoned }: Turn): boolean => {
    if (kind !== 'prompt' || abandoned) return false;
    const [before, after] = [this.conversation.turn(n - 1), this.conversation.turn(n + 1)];
    const followsRequest = before?.kind === 'prompt' && !isCommand(before.event.title);
    if (isCommand(event.title)) return after?.kind === 'reply' && !followsRequest;
    return !isBare(event.title) || !before;
  };

  private headline(turn: Turn | undefined): string | undefined {
    if (!turn) return undefined;
    if (!this.headlines.has(turn))
      this.headlines.set(turn, (turn.kind === 'prompt' ? promptHeadline : answerHeadline)(wordsOf(turn)));
    return this.headlines.get(turn);
  }
}

/** Of the commit that closed the most work. */
function byCommit(turns: readonly Turn[]): string | undefined {
  const count = turns.flatMap(commitsOf).filter(({ result }) => result?.detail).length;
  const parts = partsOf(turns, (_, before) => commitsOf(before).length > 0);
  for (const part of heaviest(parts)) {
    const subject = commitsOf(part.turns.at(-1)!).map(subjectOf).find(Boolean);
    if (!subject) continue;
    const words = subject.length > TITLE_WIDTH ? subject.replace(COMMIT_TYPE, '') : subject;
    return withOutcome(capitalized(words), count > 1 ? plural(count, 'commit') : undefined);
  }
  return undefined;
}

function byDeeds(turns: readonly Turn[]): string {
  const files = editedFiles(turns);
  if (files.length > 0) return fitted(`Edit ${files.join(', ')}`);
  const calls = turns.flatMap(callsOf).map(({ call }) => call);
  const read = new Set(calls.flatMap(({ reads = [] }) => reads.map(lastName)));
  if (read.size > 0) return fitted(`Read ${[...read].join(', ')}`);
  // A to-do list's count says nothing of the work.
  const first = calls.find(({ kind }) => kind !== 'plan');
  if (first) return fitted(`${first.tool} ${first.target}`);
  if (calls.length > 0) return 'Planning';
  return turns.some(isAnswer) ? 'A short exchange' : 'No reply yet';
}

function commitsOf(turn: Turn): CallRecord[] {
  return callsOf(turn).filter(({ call, result }) => call.kind === 'commit' && result?.outcome === 'ok');
}

function partsOf(turns: readonly Turn[], begins: (turn: Turn, before: Turn) => boolean): Part[] {
  const parts: Part[] = [];
  for (const [index, turn] of turns.entries()) {
    if (index === 0 || begins(turn, turns[index - 1]!)) parts.push({ turns: [], weight: 0 });
    parts.at(-1)!.turns.push(turn);
    parts.at(-1)!.weight += sizeOf(turn);
  }
  return parts;
}

function heaviest(parts: readonly Part[]): Part[] {
  return parts.toSorted((a, b) => b.weight - a.weight).slice(0, MOST_TRIED);
}

function roomBeside(words: string): number {
  return TITLE_WIDTH - ` · ${words}`.length;
}

/** By name, the most edited first. */
function editedFiles(turns: readonly Turn[]): string[] {
  const edits = new Map<string, number>();
  for (const { call, result } of turns.flatMap(callsOf)) {
    const names = result?.outcome === 'ok' ? call.writes?.filter((path) => !isScratch(path)).map(lastName) : [];
    for (const name of names ?? []) edits.set(name, (edits.get(name) ?? 0) + 1);
  }
  return [...edits].toSorted(([, a], [, b]) => b - a).map(([name]) => name);
}

function withOutcome(words: string, outcome: string | undefined): string {
  const whole = `${words} · ${outcome}`;
  return fitted(outcome && whole.length <= TITLE_WIDTH ? whole : words);
}
