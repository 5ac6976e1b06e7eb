// The rebase as the tab shows it.

import { indexTurns } from '../../agent/recall-tool';
import type { LossReport } from '../../compaction/loss/loss-report';
import type { Squash } from '../../conversation/cuts';
import { promptsOf } from '../../conversation/kept-prompt';
import type { OpenConversation } from '../../open/open-conversation';
import { canTake } from '../../open/rebase/chosen-ranges';
import type { Shown } from '../../open/rebase/rebaser';
import type { Detail, Offer, Progress, SummaryView, TabRow } from '../../rebase-protocol';
import type { Group } from '../../rewrite/rebase/choices';
import type { Preview } from '../../rewrite/rebase/rebase';
import { runInSlices } from '../../storage/pace';
import { whenFree } from '../../strategy/queued';
import { aroundSummary, conclusionPassages, standingPassages } from './context-passages';
import { type Focus, plainRange, type SubjectMessage, type TabSubject } from './tab-subject';

const ACTIONS = ['pick', 'trim', 'squash'] as const;

export class RebaseSubject implements TabSubject {
  /** The last report stays on show while the next of the same range is made, so that typing does not make it flicker. */
  private losses: { squash: Squash; stop: AbortController; report?: LossReport } | undefined;

  constructor(
    private readonly open: OpenConversation,
    private readonly changed: () => void,
  ) {
    open.rebaser.signals.on('changed', changed);
    open.rebaser.refresh();
  }

  dispose(): void {
    this.open.rebaser.signals.off('changed', this.changed);
    this.losses?.stop.abort();
  }

  view(): ReturnType<TabSubject['view']> {
    const { shown, intent, key } = this.open.rebaser;
    if (!shown) return { rows: null, plan: null, offer: {}, progress: null };
    const { choices, sizes, tokensAfter, shortfall } = shown.plan;
    const { leastTokens } = shown.rebase;
    return {
      rows: this.rows(shown),
      plan: { choices, sizes, tokensAfter, shortfall, leastTokens, key, target: intent.target },
      offer: shown.preview ? this.offer(shown.preview) : {},
      progress: this.progress(),
    };
  }

  detail({ turn, limit }: Focus): Detail | undefined {
    const { open } = this;
    const { shown, groups, summaries } = open.rebaser;
    if (!shown?.preview) return undefined;
    const { preview, plan, rebase } = shown;
    const index = Math.max(
      rebase.rows.findLastIndex(({ from }) => from <= turn),
      0,
    );
    const group = groups.find(({ first, last }) => first <= index && index <= last);
    const { first = index, last = index, action = 'pick' } = group ?? {};
    const rows = rebase.rows.slice(first, last + 1);
    if (rows.length === 0) return undefined;
    const place = preview.cuts.findIndex((cut) => cut.first === first);
    const squash = preview.cuts[place]?.squash;
    const standing = standingPassages(open, { from: group ? group.to + 1 : rows[0]!.from, to: rows.at(-1)!.to }, limit);
    const head = {
      ...plainRange(group ?? rows[0]!),
      title: squash?.title ?? rows[0]!.title,
      action,
      tokens: rows.reduce((sum, { tokens }) => sum + tokens, 0),
      tokensAfter: plan.sizes.slice(first, last + 1).reduce((sum, tokens) => sum + tokens, 0),
      moreTurns: standing.moreTurns,
      kept: (group && summaries.of(group)?.kept) ?? [],
      loss: squash && this.lossOf(preview, place),
      warning: preview.dropped.find((each) => each.first <= index && index <= each.last)?.problem,
    } as const;
    if (!group) return { ...head, passages: standing.passages, rest: [] };
    if (squash?.trim) return { ...head, passages: conclusionPassages(open, squash), rest: standing.passages };
    const around = aroundSummary(squash ? promptsOf(open.conversation, squash) : [], squash?.body.ledger ?? '');
    return { ...head, ...around, summary: this.summary(group, squash), rest: [...around.rest, ...standing.passages] };
  }

  handle(message: SubjectMessage): void | Promise<void> {
    const { rebaser } = this.open;
    const { summaries } = rebaser;
    if ('range' in message) rebaser.hold(message.range);
    switch (message.type) {
      case 'target':
        return rebaser.setTarget(message.tokens);
      case 'choose':
        return rebaser.choose(message.turn, message.choice);
      case 'editSummary':
      case 'useDigest':
      case 'useReplaced':
      case 'keep':
        return summaries.change(message.range, message);
      case 'write':
        return rebaser.write(message.range);
      case 'stopSummary':
        return summaries.stopWriting();
      case 'apply':
        return rebaser.apply(message.when, message.key);
      case 'cancelWaiting':
        return rebaser.cancelWaiting();
    }
  }

  private rows({ rebase: { rows } }: Shown): TabRow[] {
    const { summaries } = this.open.rebaser;
    const written = new Set(
      [...rows.flatMap(({ cut }) => cut ?? []), ...summaries.ranges.values()]
        .filter((range) => summaries.isWritten(range))
        .map(({ from }) => from),
    );
    return rows.map((row, index) => {
      const { from, to, title, concluded, tokens, already } = row;
      const can = ACTIONS.filter((action) => canTake(row, action));
      const continues = row.continues || title === rows[index - 1]?.title;
      const isWritten = written.has(from) && already === undefined;
      return { from, to, title, concluded, continues, tokens, already, can, written: isWritten || undefined };
    });
  }

  private offer({ prepared }: Preview): Offer {
    const { problem, unwritten, summaries } = this.open.rebaser;
    return {
      forecast: prepared?.forecast(),
      problem,
      unwritten: unwritten.length > 0 ? { count: unwritten.length, dollars: summaries.price(unwritten) } : undefined,
    };
  }

  private progress(): Progress | null {
    const { summaries, waiting, isQueued, appliedTo } = this.open.rebaser;
    if (summaries.writing) return { state: 'writing', done: summaries.writing.done, count: summaries.writing.count };
    if (waiting) return { state: 'waiting' };
    const freeAt = isQueued ? whenFree(this.open.cache) : undefined;
    if (freeAt !== undefined) return { state: 'queued', freeAt };
    return appliedTo === undefined ? null : { state: 'applied', tokensBefore: appliedTo };
  }

  private summary(group: Group, squash: Squash | undefined): SummaryView {
    const { summaries } = this.open.rebaser;
    const { writing } = summaries;
    const wording = summaries.of(group);
    const isWriting = writing?.range.from === group.from;
    const text = summaries.isWritten(group) ? wording!.summary : (squash?.body.summary ?? '');
    return {
      text: isWriting ? writing.text : text,
      author: wording?.author ?? 'digest',
      replacedAuthor: wording?.replaced?.[0]?.author,
      dollars: summaries.price([group]),
      isWriting,
    };
  }

  private lossOf({ cuts, prepared }: Preview, place: number): LossReport | undefined {
    const { open, losses: last } = this;
    const { squash } = cuts[place]!;
    if (last?.squash === squash) return last.report;
    last?.stop.abort();
    const isSameRange = last?.squash.from === squash.from && last.squash.to === squash.to;
    const losses = (this.losses = {
      squash,
      stop: new AbortController(),
      report: isSameRange ? last.report : undefined,
    });
    const { signal } = losses.stop;
    // Only a written summary can invent a name, and finding one reads every turn.
    const findsInvented = squash.author !== 'digest';
    Promise.resolve(findsInvented ? indexTurns(open.conversation) : undefined)
      .then(async () => {
        losses.report = await runInSlices(prepared!.lossAt(place, findsInvented), signal);
        this.changed();
      })
      .catch((error: unknown) => signal.aborted || !prepared!.isCurrent() || open.fail(error));
    return losses.report;
  }
}
