// The one way from a wish to change the context to the event that does it. Nothing here changes anything.

import { isOrphan } from '../compaction/inheritance';
import type { CacheModel } from '../cache/cache-model';
import { forecastRewrite } from '../cache/forecast';
import type { Forecast } from '../cache/cache-figures';
import { freeCallId } from '../compaction/call-id';
import { shrinkProblem } from '../compaction/conclusion-text';
import type { Draft, SquashParts } from '../compaction/draft';
import { withoutRepeats } from '../compaction/ledger/neighbours';
import type { LossReport } from '../compaction/loss/loss-report';
import type { TrimParts } from '../compaction/trim/trim';
import type { Conversation } from '../conversation/conversation';
import type { Cut, LedgerEntry, Squash } from '../conversation/cuts';
import type { RewriteEvent } from '../conversation/events';
import { covers, overlaps } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { formatRange, rangeProblem } from '../conversation/range';
import { inOneGo, type Steps } from '../conversation/long-work';
import { basisOf, type Drafts } from './drafts';

/** A squash before its conclusion is made. With no summary it gets the digest. */
export interface SquashWish extends Range, SquashParts {
  type: 'squash';
  /** All the words stay and the tool output goes. A trim has no summary. */
  trim?: boolean;
  /** For its row, in place of the opening of its text. */
  title?: string;
}

export type Wish = SquashWish | Exclude<Cut, Squash>;

/** What preparing needs of a conversation. */
export interface Preparable {
  readonly conversation: Conversation;
  readonly cache: CacheModel;
  readonly drafts: Drafts;
  now(): number;
}

export interface Refusal {
  /** The cause and the next step. */
  problem: string;
}

export interface Prepared {
  event: RewriteEvent;
  /** Set when the rewrite can be shown, but is not worth applying as it stands. */
  problem?: string;
  /** At this moment's prices. */
  forecast(): Forecast;
  /** One report for each squash. Finding invented names reads every turn, unless recall has done so already. */
  losses(findsInvented?: boolean): LossReport[];
  /** The report of one squash, by its place among them. */
  lossAt(index: number, findsInvented?: boolean): Steps<LossReport>;
  /** False once the conversation has changed in a way that would give another event. */
  isCurrent(): boolean;
}

export function* prepare(source: Preparable, wishes: readonly Wish[]): Steps<Prepared | Refusal> {
  const { conversation, cache } = source;
  const problem = wishes.map((wish) => problemOf(conversation, wish, wishes)).find(Boolean);
  if (problem) return { problem };

  const asked = wishes.filter((wish) => wish.type === 'squash');
  const basis = basisOf(conversation, asked);
  const { nextId } = conversation;
  const drafts: Draft[] = [];
  for (const wish of asked) drafts.push(yield* source.drafts.of(wish));
  const ledgers = yield* ledgersOf(source, drafts);
  const squashes: Squash[] = [];
  for (const [index, wish] of asked.entries()) {
    const [id, entries] = [nextId + index, ledgers[index]];
    const squash = wish.trim
      ? yield* trimFor(source, { ...wish, entries }, id)
      : squashFor(conversation, drafts[index]!, wish, id, entries);
    squashes.push({ ...squash, title: wish.title ?? squash.title });
    if (asked.length > 1) yield;
  }
  const isCurrent = (): boolean => nextId === conversation.nextId && basis === basisOf(conversation, asked);
  if (!isCurrent()) return yield* prepare(source, wishes);

  function* lossAt(index: number, findsInvented?: boolean): Steps<LossReport> {
    const { body, ...squash } = squashes[index]!;
    yield;
    const { kept, files } = asked[index]!;
    if (!squash.trim) return drafts[index]!.loss(body.summary, kept, findsInvented, squash.carried && files);
    // Code copied all of a trim, as it does a ledger, so no name in it needs checking.
    return drafts[index]!.lossOf({
      ...squash,
      body: { ...body, summary: '', ledger: `${body.summary}\n${body.ledger}` },
    });
  }
  const cuts = wishes.map((wish) =>
    wish.type === 'squash' ? squashes[asked.indexOf(wish)]! : cutOf(conversation, wish),
  );
  const event: RewriteEvent = { type: 'rewrite', at: source.now(), cuts };
  return {
    event,
    problem: squashes.map((squash) => shrinkProblem(conversation, squash)).find(Boolean),
    forecast: () => forecastRewrite(cache, event, source.now()),
    losses: (findsInvented) => squashes.map((_, index) => inOneGo(lossAt(index, findsInvented))),
    lossAt,
    isCurrent,
  };
}

/** Conclusions that are made together repeat no file, and the newest alone has the state. */
function* ledgersOf(source: Preparable, drafts: readonly Draft[]): Steps<LedgerEntry[][]> {
  if (drafts.length < 2) return drafts.map(({ analysis }) => analysis.entries);
  const inOrder = drafts.toSorted((a, b) => a.range.from - b.range.from);
  const state = yield* source.drafts.passingState({ from: inOrder[0]!.range.from, to: inOrder.at(-1)!.range.to });
  const ledgers = withoutRepeats(
    inOrder.map(({ analysis }) => analysis.entries),
    state,
  );
  return drafts.map((draft) => ledgers[inOrder.indexOf(draft)]!);
}

/** The files stay behind if the squash would not be worth applying with them. */
function squashFor(
  conversation: Conversation,
  draft: Draft,
  wish: SquashWish,
  id: number,
  entries?: LedgerEntry[],
): Squash {
  const squash = draft.squash(wish, id, entries);
  const isEdit = conversation.conclusions.some((each) => covers(each, wish));
  if (!squash.carried || isEdit || !shrinkProblem(conversation, squash)) return squash;
  return draft.squash({ ...wish, files: [] }, id, entries);
}

function* trimFor({ conversation, drafts }: Preparable, wish: Range & TrimParts, id: number): Steps<Squash> {
  const trim = yield* drafts.trim(wish);
  return { ...trim, id, body: { ...trim.body, callId: freeCallId(conversation, wish, id) } };
}

/** Throws a refusal. What is left can be shown, though it may still have a problem. */
export function unlessRefused(prepared: Prepared | Refusal): Prepared {
  if (!('event' in prepared)) throw new Error(prepared.problem);
  return prepared;
}

export function canCommit(prepared: Prepared | Refusal): prepared is Prepared & { problem: undefined } {
  return prepared.problem === undefined;
}

function problemOf(conversation: Conversation, wish: Wish, all: readonly Wish[]): string | undefined {
  switch (wish.type) {
    case 'squash': {
      const rival = all.find((other) => other !== wish && other.type === 'squash' && overlaps(other, wish));
      if (rival?.type === 'squash')
        return `Turns ${formatRange(wish)} and ${formatRange(rival)} overlap. Give each turn to one squash.`;
      if (wish.trim && conversation.conclusions.some((each) => covers(each, wish)))
        return `Turns ${formatRange(wish)} are squashed already, so there is no output to trim. Restore them first.`;
      return rangeProblem(conversation, wish);
    }
    case 'restore': {
      const conclusion = conversation.conclusions.find(({ id }) => id === wish.conclusion);
      if (!conclusion) return 'That conclusion is no longer in the context.';
      return isOrphan(conversation, conclusion.squash)
        ? 'Its turns are in the conversation that this one was copied from, so they cannot be restored here.'
        : undefined;
    }
    case 'clear':
      return clearProblem(conversation, wish.through);
  }
}

function clearProblem(conversation: Conversation, through: number | undefined): string | undefined {
  if (conversation.start.source === 'transcript')
    return 'A transcript cannot be cleared here. Clear it in its own client, or squash the turns.';
  if (conversation.context.length === 0) return 'The context is empty already.';
  if (through === undefined) return undefined;
  if (!conversation.turn(through)) return `There is no turn ${through}. The last is ${conversation.turns.length}.`;
  return through <= conversation.clearedThrough ? `Turn ${through} is no longer in the context.` : undefined;
}

/** A clear takes the whole of a conclusion that it ends in. */
function cutOf(conversation: Conversation, wish: Exclude<Cut, Squash>): Cut {
  if (wish.type !== 'clear' || wish.through === undefined) return wish;
  return { type: 'clear', through: conversation.conclusionAt(wish.through)?.to ?? wish.through };
}
