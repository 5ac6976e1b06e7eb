// The open preview. It shows the very event that Apply appends.

import { indexTurns } from '../agent/recall';
import { forecastSquash } from '../cache/forecast';
import { type Draft, shrinkProblem } from '../compaction/draft';
import { handoffDocument } from '../compaction/handoff';
import { prepareRecall } from '../compaction/recall';
import { promptsOf, sizeWithPrompt } from '../conversation/conclusion';
import type { Range, SquashEvent } from '../conversation/events';
import { messageOf } from '../conversation/format';
import { formatRange, rangeProblem, rangeTokens, snapRange } from '../conversation/range';
import { unansweredCalls } from '../conversation/turn';
import type { Preview } from '../protocol';
import { Pace } from '../storage/pace';
import type { OpenConversation } from './open-conversation';
import { withdrawals } from './rewrites';
import { summaryPrice, writeSummary } from './summaries';
import type { SummaryStore } from './summary-store';
import { digestOf, firstWording, replacing, type Subject, type Wording, worthKeeping } from './wording';

interface State {
  subject: Subject;
  wording: Wording;
  draft: Draft;
  /** What the draft was made from. When that changes, it is made again. */
  basis: string;
  focus?: string;
  writing?: AbortController;
  warning?: string;
  waiting?: boolean;
  /** The costly part of the view, for this draft and wording. */
  built?: { squash: SquashEvent; loss: Preview['loss'] };
}

export class Previewer {
  private state: State | undefined;
  private summaryVersion = 0;
  /** Of two previews asked for at once, the later one opens. */
  private shown = 0;
  private isIndexing = false;

  constructor(
    private readonly open: OpenConversation,
    private readonly store: SummaryStore,
  ) {
    const range = store.open && snapRange(open.conversation, store.open);
    if (store.open && range) this.state = this.stateFor(store.open, open.draft(range), '');
  }

  get subject(): Subject | undefined {
    return this.state?.subject;
  }

  get view(): Preview | null {
    const state = this.state && this.refreshed();
    if (!state) return null;
    const { conversation, cache } = this.open;
    const { subject, wording } = state;
    const { squash, loss } = (state.built ??= {
      squash: this.squashOf(state),
      loss: state.draft.loss(wording.summary, wording.kept, this.isIndexed()),
    });
    const now = this.open.now();
    return {
      ...subject,
      summary: wording.summary,
      author: wording.author,
      kept: wording.kept,
      replacedAuthor: wording.replaced?.author,
      summaryVersion: this.summaryVersion,
      prompts: promptsOf(conversation, squash),
      ledger: squash.body.ledger,
      rangeTokens: rangeTokens(conversation, subject),
      conclusionTokens: sizeWithPrompt(conversation, squash),
      loss,
      forecast: forecastSquash(cache, subject, squash, now),
      summarizerDollars: summaryPrice(this.open, subject),
      focus: state.focus,
      writing: state.writing !== undefined,
      problem: this.problemOf(state, squash),
      warning: state.warning,
      waiting: state.waiting,
    };
  }

  async show(range: Range, options: { action?: Subject['action']; focus?: string } = {}): Promise<void> {
    const { conversation } = this.open;
    // A turn whose calls are still running is not yet whole.
    const isUnfinished = this.open.isRunning && unansweredCalls(conversation.turn(range.to)).length > 0;
    const subject = { from: range.from, to: range.to - (isUnfinished ? 1 : 0), action: options.action ?? 'squash' };
    const problem = rangeProblem(conversation, subject);
    if (problem) throw new Error(problem);
    const basis = this.basisOf(subject);
    const asked = ++this.shown;
    const draft = await this.open.draftInSlices(subject);
    if (asked !== this.shown) return;
    this.stopWriting();
    this.state = { ...this.stateFor(subject, draft, basis), focus: options.focus };
    this.reword({}, 'host');
  }

  edit(summary: string): void {
    this.reword({ summary, author: 'user' }, 'user');
  }

  useDigest(): void {
    const { draft, subject, wording } = this.current();
    this.stopWriting();
    this.reword(replacing(wording, digestOf(this.open.conversation, draft, subject), 'digest'), 'host');
  }

  useReplaced(): void {
    const { wording } = this.current();
    if (wording.replaced) this.reword(replacing(wording, wording.replaced.summary, wording.replaced.author), 'host');
  }

  keep(text: string, isKept: boolean): void {
    const others = this.current().wording.kept.filter((each) => each !== text);
    this.reword({ kept: isKept ? [...others, text] : others }, 'user');
  }

  /** The text so far stays until a whole summary has come. */
  async write(steer: string): Promise<void> {
    const { open } = this;
    const state = this.current();
    if (state.writing) return;
    const { signal } = (state.writing = new AbortController());
    state.warning = undefined;
    open.emit('changed');
    try {
      const summary = await writeSummary(open, state.subject, {
        action: state.subject.action,
        steer: steer.trim() || undefined,
        signal,
        onText: (text) => open.emit('stream', 'summary', text),
        onRestart: () => open.emit('streamEnd', 'summary'),
      });
      if (!signal.aborted) this.reword(replacing(state.wording, summary, 'summarizer'), 'host');
    } catch (error) {
      if (!signal.aborted) state.warning = `${messageOf(error)} You can try again, or keep the summary as it is.`;
    }
    state.writing = undefined;
    open.emit('streamEnd', 'summary');
    open.emit('changed');
  }

  stopWriting(): void {
    this.state?.writing?.abort();
  }

  cancel(): void {
    if (this.state) this.close(worthKeeping(this.state.wording));
  }

  apply(when: 'now' | 'cold'): void {
    const { open } = this;
    const state = this.applicable();
    const { subject, wording, basis } = state;
    if (when === 'cold') {
      const { from, to } = subject;
      const body = { summary: wording.summary, kept: wording.kept };
      const id = open.conversation.nextId;
      open.append(...withdrawals(open, subject), {
        type: 'proposal',
        at: open.now(),
        id,
        from,
        to,
        author: wording.author,
        until: 'cold',
        body,
      });
      return this.close(undefined);
    }
    state.waiting = true;
    open.emit('changed');
    open.betweenTurns(() => {
      if (this.state !== state || !state.waiting || this.refreshed()?.basis !== basis) return;
      state.waiting = false;
      open.append(...withdrawals(open, subject), this.squashOf(state));
      this.close(undefined);
    });
  }

  /** The text of HANDOFF.md. The preview stays open until the file is safely written. */
  handoff(): string {
    return handoffDocument(this.open.conversation, this.squashOf(this.applicable()));
  }

  /** On a long conversation the first report goes without invented names, and is made again once they can be found. */
  private isIndexed(): boolean {
    const { open } = this;
    const pace = new Pace();
    if (prepareRecall(open.conversation, () => pace.isDue)) return true;
    if (this.isIndexing) return false;
    this.isIndexing = true;
    indexTurns(open.conversation).then(
      () => {
        this.isIndexing = false;
        if (this.state) this.state.built = undefined;
        open.emit('changed');
      },
      (error: unknown) => open.emit('failed', error),
    );
    return false;
  }

  private applicable(): State {
    const problem = this.view?.problem;
    if (problem) throw new Error(problem);
    return this.current();
  }

  private current(): State {
    if (!this.state) throw new Error('No preview is open.');
    return this.state;
  }

  private stateFor(subject: Subject, draft: Draft, basis: string): State {
    const wording = this.store.wordingOf(subject) ?? firstWording(this.open.conversation, draft, subject);
    return { subject, wording, draft, basis };
  }

  /** After another rewrite or a new pin, the preview keeps its text and is worked out again. */
  private refreshed(): State | undefined {
    const state = this.current();
    if (state.basis === this.basisOf(state.subject)) return state;
    const range = snapRange(this.open.conversation, state.subject);
    if (!range) {
      this.cancel();
      return undefined;
    }
    const subject = { ...state.subject, ...range };
    if (formatRange(range) !== formatRange(state.subject) && state.wording.author !== 'digest') {
      state.warning = `This summary was written for turns ${formatRange(state.subject)}, and the range is now ${formatRange(range)}. Check that it covers them.`;
    }
    Object.assign(state, {
      subject,
      draft: this.open.draft(range),
      basis: this.basisOf(range),
      built: undefined,
      waiting: false,
    });
    this.store.save(subject, worthKeeping(state.wording), 'open');
    if (state.wording.author === 'digest') {
      state.wording = { ...state.wording, summary: digestOf(this.open.conversation, state.draft, subject) };
      this.summaryVersion++;
    }
    return state;
  }

  private basisOf({ to }: Range): string {
    const { conversation } = this.open;
    return [conversation.rewrites, unansweredCalls(conversation.turn(to)).length, ...conversation.pins.keys()].join();
  }

  private reword(change: Partial<Wording>, by: 'host' | 'user'): void {
    const state = this.current();
    Object.assign(state, { wording: { ...state.wording, ...change }, built: undefined, waiting: false });
    if (by === 'host') this.summaryVersion++;
    this.open.emit('changed');
    this.store.save(state.subject, worthKeeping(state.wording), 'open');
  }

  private close(wording: Wording | undefined): void {
    const { subject } = this.current();
    this.stopWriting();
    this.state = undefined;
    this.open.emit('changed');
    this.store.save(subject, wording, 'closed');
  }

  private squashOf({ draft, wording }: State): SquashEvent {
    return draft.squash({ ...wording, at: this.open.now() });
  }

  private problemOf({ subject, wording, writing }: State, squash: SquashEvent): string | undefined {
    if (writing) return 'Claude is still writing the summary.';
    if (!wording.summary.trim()) return 'The summary is empty. Write one, or use the digest.';
    return subject.action === 'squash' ? shrinkProblem(this.open.conversation, squash) : undefined;
  }
}
