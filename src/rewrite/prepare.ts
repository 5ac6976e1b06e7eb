// The one way from a wish to change the context to the event that does it. Nothing here changes anything.

import type { CacheModel } from '../cache/cache-model';
import { forecastRewrite } from '../cache/forecast';
import type { Forecast } from '../cache/cache-figures';
import { shrinkProblem } from '../compaction/conclusion-text';
import type { SquashParts } from '../compaction/draft';
import type { LossReport } from '../compaction/loss/loss-report';
import type { Conversation } from '../conversation/conversation';
import type { Cut, Squash } from '../conversation/cuts';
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

/** A wish with all the slow work done. */
interface Ready {
  squash(id: number): Squash;
  loss(squash: Squash, findsInvented?: boolean): Steps<LossReport>;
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
  const ready: Ready[] = [];
  for (const wish of asked) ready.push(yield* (wish.trim ? readyTrim : readySquash)(source, wish));
  if (basis !== basisOf(conversation, asked)) return yield* prepare(source, wishes);

  const { nextId } = conversation;
  const squashes = ready.map((each, index) => each.squash(nextId + index));
  const lossAt: Prepared['lossAt'] = (index, findsInvented) => ready[index]!.loss(squashes[index]!, findsInvented);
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
    isCurrent: () => nextId === conversation.nextId && basis === basisOf(conversation, asked),
  };
}

function* readySquash({ drafts }: Preparable, wish: SquashWish): Steps<Ready> {
  const draft = yield* drafts.of(wish);
  return {
    squash: (id) => ({ ...draft.squash(wish, id), ...(wish.title && { title: wish.title }) }),
    *loss({ body }, findsInvented) {
      yield;
      return draft.loss(body.summary, wish.kept, findsInvented);
    },
  };
}

function* readyTrim({ drafts }: Preparable, wish: SquashWish): Steps<Ready> {
  const trim = yield* drafts.trim(wish);
  return {
    squash: (id) => ({ ...trim, id, body: { ...trim.body, callId: `trim_${id}_${trim.from}_${trim.to}` } }),
    *loss({ body, ...squash }) {
      // Code copied all of it, as it does a ledger, so no name in it needs checking.
      const copied = { ...body, summary: '', ledger: `${body.summary}\n${body.ledger}` };
      return (yield* drafts.of(wish)).lossOf({ ...squash, body: copied });
    },
  };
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
    case 'restore':
      return conversation.conclusions.some(({ id }) => id === wish.conclusion)
        ? undefined
        : 'That conclusion is no longer in the context.';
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
