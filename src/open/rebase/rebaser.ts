// The rebase that the user is working on. It outlives the tab's page, and follows the conversation while it is watched.

import { EventEmitter } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { LogEvent, ProposalEvent } from '../../conversation/events';
import { squashesOf } from '../../conversation/history';
import type { Range } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import { basisOf } from '../../rewrite/drafts';
import { type Choice, type Group, groupsOf } from '../../rewrite/rebase/choices';
import { type Plan, type Preview, Rebase } from '../../rewrite/rebase/rebase';
import { inSlices, runInSlices } from '../../storage/pace';
import { type Episode, Episodes } from '../../strategy/episodes/episodes';
import { queuedSquashes } from '../../strategy/queued';
import { applyChange } from '../applying';
import { queueUntilFree } from '../changes';
import type { OpenConversation } from '../open-conversation';
import type { SummaryStore } from '../preview/summary-store';
import { type ChosenRange, dividedAt, withRanges } from './chosen-ranges';
import { estimated, exact, type Intent } from './rebase-planning';
import { RebaseSummaries } from './rebase-summaries';

/** Milliseconds before an exact preview: once a target or the typing has settled, and after turns have arrived. */
const PAUSES = { none: 0, input: 120, growth: 500 };

interface Opened {
  rebase: Rebase;
  episodes: readonly Episode[];
  /** Changes with a rewrite or a pin, but not as turns arrive. */
  basis: string;
}

/** The rows with their plan. `preview` is set once the plan is exact. */
export interface Shown extends Opened {
  plan: Plan;
  preview?: Preview;
  /** Made from an earlier reading of the file. It stays on show until it has been made again, and is never applied. */
  isInherited?: true;
}

export class Rebaser {
  /** `wanted`: the user has asked to see it. */
  readonly signals = new EventEmitter<{ changed: []; wanted: [] }>();
  readonly summaries: RebaseSummaries;
  intent: Intent = { by: 'target', ranges: [] };
  shown: Shown | undefined;
  /** Applied, and not yet made: it waits for the agent's turn, or for the running client. */
  waiting: AbortController | undefined;
  private sizeBeforeApply = 0;
  /** The proposals that it was last queued as, and whether the choices and summaries are still theirs. */
  private queue = { cuts: [] as ProposalEvent[], isShown: false };
  private round: { stop: AbortController; done: Promise<void>; isAsked: boolean } | undefined;

  constructor(
    private readonly open: OpenConversation,
    store: SummaryStore,
  ) {
    this.summaries = new RebaseSummaries(open, store, (what) =>
      what === 'wording' ? this.ask(this.intent, 'input') : this.signals.emit('changed'),
    );
    // A rebase that was queued before a reload is shown as it will land. A lone squash is the sidebar's.
    const cuts = queuedSquashes(open.conversation);
    if (cuts.length < 2) return;
    this.queue = { cuts, isShown: true };
    this.sizeBeforeApply = open.conversation.contextTokens;
    this.intent = {
      by: 'user',
      ranges: cuts.map((cut) => ({ from: cut.from, to: cut.to, action: cut.trim ? 'trim' : 'squash' })),
    };
  }

  /** The conclusions that were asked for. A written summary that is too long is among them, so that it can be cut down. */
  get groups(): Group[] {
    return this.shown ? groupsOf(this.shown.rebase.rows, this.shown.plan.choices) : [];
  }

  get key(): string | undefined {
    return this.shown?.preview && `${this.shown.basis} ${this.groups.map(nameOf).join()}`;
  }

  /** The size that it started from, while the last rewrite is this rebase. */
  get appliedTo(): number | undefined {
    const cause = this.open.conversation.history.undo?.cause;
    const made = cause && squashesOf(cause).map((cut) => nameOf({ ...cut, action: cut.trim ? 'trim' : 'squash' }));
    // A running client is also sent the squashes that it had not yet got.
    const { ranges } = this.intent;
    const isOurs =
      this.sizeBeforeApply > 0 && ranges.length > 0 && ranges.every((range) => made?.includes(nameOf(range)));
    return isOurs ? this.sizeBeforeApply : undefined;
  }

  /** What is shown waits, all of it, until it is free. */
  get isQueued(): boolean {
    return this.queue.isShown && this.stillQueued.length === this.queue.cuts.length;
  }

  /** The choices, until they are applied or queued. */
  get unapplied(): Intent | undefined {
    return this.sizeBeforeApply > 0 ? undefined : this.intent;
  }

  get unwritten(): Group[] {
    return this.groups.filter((group) => group.action === 'squash' && !this.summaries.isWritten(group));
  }

  get problem(): string | undefined {
    const { summaries } = this;
    if (summaries.writing) return 'Claude is still writing the summaries.';
    const written = this.groups.filter((group) => group.action === 'squash' && summaries.isWritten(group));
    const empty = written.find((group) => !summaries.of(group)!.summary.trim());
    if (empty) return `The summary of turns ${formatRange(empty)} is empty. Write one, or use the digest.`;
    return this.shown?.preview?.dropped.find((group) => written.some(({ from }) => from === group.from))?.problem;
  }

  /** Resolves when all that was asked for is in the preview. */
  async settled(): Promise<void> {
    while (this.round?.isAsked) await this.round.done;
  }

  /** Choices that were left half made are found again. After an Apply, it starts afresh. */
  begin(): void {
    if (this.waiting || this.summaries.writing || this.isQueued) return;
    if (this.sizeBeforeApply > 0) this.setTarget(undefined);
    else if (!this.shown) this.replan(this.intent);
  }

  /** Takes up choices from before a reload, unless a queued rebase is on show. */
  resume(intent: Intent): void {
    if (this.isQueued) return;
    this.intent = intent;
    for (const range of intent.ranges) this.summaries.ranges.set(formatRange(range), range);
  }

  /** With no target, what is concluded is squashed. */
  setTarget(target: number | undefined): void {
    const ranges = [...this.intent.ranges, ...this.groups].filter(
      (range) => range.action === 'squash' && this.summaries.isWritten(range),
    );
    const unique = [...new Map(ranges.map((range) => [nameOf(range), range])).values()];
    this.replan({ target, by: 'target', ranges: unique });
  }

  choose(turn: number, choice: Choice): void {
    if (!this.shown) return;
    const { rebase, plan } = this.shown;
    const index = rebase.rows.findLastIndex(({ from }) => from <= turn);
    this.replan({ by: 'user', ranges: groupsOf(rebase.rows, plan.choices.with(index, choice)) });
  }

  /** Fixes the choices, with this range among them, so that nothing moves under a summary that is being worked on. */
  hold(range?: Range): void {
    if (!this.shown) return;
    const { rebase, plan } = this.shown;
    const isCut = !range || this.groups.some((group) => formatRange(group) === formatRange(range));
    const choices = withRanges(rebase.rows, plan.choices, isCut ? [] : [{ ...range, action: 'squash' }]);
    this.intent = { target: this.intent.target, by: 'user', ranges: groupsOf(rebase.rows, choices) };
    if (this.round) this.startRound('input');
  }

  async write(range?: Range): Promise<void> {
    this.hold(range);
    await this.summaries.write(range ? [range] : this.unwritten);
  }

  /** `key` names the cuts that the user saw. With `copy`, a running client is passed by. */
  async apply(when: 'now' | 'cold' | 'copy', key: string): Promise<void> {
    const { open } = this;
    await this.settled();
    if (key !== this.key) throw new Error('The rebase changed before it was applied. Check it, and apply again.');
    if (this.waiting) return;
    const { prepared } = this.shown!.preview!;
    if (this.problem || !prepared) throw new Error(this.problem ?? 'Nothing is trimmed or squashed yet.');
    this.stopRound();
    this.hold();
    this.sizeBeforeApply = open.conversation.contextTokens;
    if (when === 'cold') {
      const { nextId } = open.conversation;
      queueUntilFree(open, prepared);
      const earlier = this.withdrawals();
      this.queue = { cuts: queuedSquashes(open.conversation).filter(({ id }) => id >= nextId), isShown: true };
      return earlier.length > 0 ? open.append(...earlier) : open.changed();
    }
    const { signal } = (this.waiting = new AbortController());
    applyChange(open, () => ({ prepared, ending: this.withdrawals() }), {
      signal,
      toCopy: when === 'copy',
      onCopy: (shown) => void shown.rebaser.apply('copy', key).catch((error: unknown) => shown.fail(error)),
      ended: (isApplied) => {
        if (signal.aborted) return;
        this.waiting = undefined;
        if (!isApplied) this.sizeBeforeApply = 0;
      },
    });
    open.changed();
  }

  cancelWaiting(): void {
    this.stopWaiting();
    if (this.isQueued) this.open.append(...this.withdrawals());
  }

  /** The same file was read again, so the work on it goes on. */
  takeOver({ intent, summaries, queue, shown, sizeBeforeApply }: Rebaser): void {
    Object.assign(this, { intent, queue, sizeBeforeApply, shown: shown && { ...shown, isInherited: true } });
    for (const [key, range] of summaries.ranges) this.summaries.ranges.set(key, range);
  }

  /** Catches up with the conversation. Turns that arrive do not cut a round short, or a busy one would never have a preview. */
  refresh(): void {
    const { shown } = this;
    if (this.signals.listenerCount('changed') === 0) return;
    if (shown?.preview && (shown.basis !== this.basis || (!this.round?.isAsked && this.isOutdated(shown.preview)))) {
      shown.preview = undefined;
      this.startRound('none');
    } else if (!this.round && !(shown?.preview && this.isCurrent(shown)))
      this.startRound(shown?.isInherited ? 'input' : shown ? 'growth' : 'none');
    this.signals.emit('changed');
  }

  close(): void {
    this.stopRound();
    this.signals.removeAllListeners();
  }

  private get basis(): string {
    return basisOf(this.open.conversation, []);
  }

  private get stillQueued(): ProposalEvent[] {
    return this.queue.cuts.filter(({ id }) => this.open.conversation.proposals.get(id)?.until === 'cold');
  }

  /** Ends what it was queued as, which would otherwise land on top of what is applied in its place. */
  private withdrawals(): LogEvent[] {
    return this.stillQueued.map(({ id }) => ({ type: 'withdraw', at: this.open.now(), id }));
  }

  /** A proposal has taken its ids, or one of its summaries was changed in the sidebar. */
  private isOutdated({ prepared, cuts, dropped }: Preview): boolean {
    const isReworded = [...cuts, ...dropped].some((cut) => !isDeepStrictEqual(cut.edit, this.summaries.editOf(cut)));
    return isReworded || prepared?.isCurrent() === false;
  }

  private isCurrent({ rebase, episodes }: Opened): boolean {
    return rebase.isCurrent && episodes === this.open.conversation.reader(Episodes).all;
  }

  private replan(intent: Intent): void {
    if (this.summaries.writing) throw new Error('Claude is writing the summaries. Stop that, or wait for it.');
    const { shown } = this;
    this.sizeBeforeApply = 0;
    if (shown?.basis === this.basis)
      this.shown = { ...shown, plan: estimated(shown.rebase, intent, this.summaries), preview: undefined };
    this.ask(intent, shown ? 'input' : 'none');
  }

  private ask(intent: Intent, pause: keyof typeof PAUSES): void {
    this.intent = intent;
    // An Apply that waits for the turn was for what the user saw then.
    this.stopWaiting();
    this.queue.isShown = false;
    this.startRound(pause);
    this.signals.emit('changed');
  }

  private stopWaiting(): void {
    this.waiting?.abort();
    this.waiting = undefined;
  }

  private stopRound(): void {
    this.round?.stop.abort();
    this.round = undefined;
  }

  private startRound(pause: keyof typeof PAUSES): void {
    this.stopRound();
    const stop = new AbortController();
    const { basis } = this;
    const end = (failure?: { error: unknown }): void => {
      if (stop.signal.aborted) return;
      this.round = undefined;
      // A rewrite in the middle of a round can take its turns away.
      if (failure && basis === this.basis) this.open.fail(failure.error);
      else this.refresh();
    };
    const done = this.work(PAUSES[pause], stop.signal).then(
      () => end(),
      (error: unknown) => end({ error }),
    );
    this.round = { stop, done, isAsked: pause !== 'growth' };
  }

  private async work(pause: number, signal: AbortSignal): Promise<void> {
    const { intent, summaries } = this;
    await setTimeout(pause, undefined, { signal });
    const opened = this.shown && this.isCurrent(this.shown) ? this.shown : await this.openRows(signal);
    const { rebase } = opened;
    if (!this.shown?.preview && opened !== this.shown) {
      this.shown = { ...opened, plan: estimated(rebase, intent, summaries) };
      this.signals.emit('changed');
    }
    const preview = await runInSlices(exact(rebase, intent, summaries), signal);
    signal.throwIfAborted();
    const tooLong = preview.dropped.filter((group) => group.action === 'squash' && summaries.isWritten(group));
    const choices = withRanges(rebase.rows, preview.choices, tooLong);
    this.shown = { ...opened, plan: { ...preview, choices }, preview };
  }

  private async openRows(signal: AbortSignal): Promise<Opened> {
    const { open } = this;
    const reader = open.conversation.reader(Episodes);
    await inSlices((shouldPause) => reader.catchUp(shouldPause));
    const [episodes, basis] = [reader.all, this.basis];
    // A trim that ended inside its row and has been applied needs a row of its own, or it would be asked for again.
    const isMade = (range: Range): boolean =>
      open.conversation.conclusions.some((each) => formatRange(each) === formatRange(range));
    const squashed = this.intent.ranges.filter((range) => range.action === 'squash' || isMade(range));
    const rebase = await runInSlices(Rebase.open(open, dividedAt(episodes, squashed)), signal);
    signal.throwIfAborted();
    return { rebase, episodes, basis };
  }
}

function nameOf({ action, from, to }: ChosenRange): string {
  return `${action} ${from}-${to}`;
}
