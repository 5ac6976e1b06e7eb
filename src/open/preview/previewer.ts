// The open preview. It shows the very event that Apply appends.

import { projectPath } from '../../activity/project-paths';
import { indexTurns } from '../../agent/recall-tool';
import { conclusionText } from '../../compaction/conclusion-text';
import { handoffDocument } from '../../compaction/handoff';
import type { SummarySubject } from '../../compaction/instructions';
import { WordIndex } from '../../compaction/recall/word-index';
import type { StartEvent } from '../../conversation/events';
import { messageOf } from '../../conversation/format';
import { inOneGo } from '../../conversation/long-work';
import type { Range } from '../../conversation/parts';
import { formatRange, rangeProblem, snapRange } from '../../conversation/range';
import { unansweredCalls } from '../../conversation/turn';
import { estimatorFor } from '../../models/estimate';
import { prepare, unlessRefused } from '../../rewrite/prepare';
import { Pace, runInSlices } from '../../storage/pace';
import type { Preview, SelectionView } from '../../views';
import { applyChange, type Change } from '../applying';
import { queueUntilFree } from '../changes';
import type { OpenConversation } from '../open-conversation';
import { newStart } from '../running/prompts';
import { writeSummary } from '../summaries';
import { movedWarning, openingOf } from './first-wording';
import { type PreviewState, problemOf, sizesOf, squashOf, stopWaiting, viewOf } from './preview-state';
import type { SummaryStore } from './summary-store';
import {
  digestOf,
  replacing,
  reworded,
  standingWording,
  textsOf,
  withReplaced,
  type Wording,
  type WordingChange,
  worthKeeping,
} from './wording';

export class Previewer {
  private state: PreviewState | undefined;
  /** The subject of the last preview, unless that was applied. */
  private unapplied: SummarySubject | undefined;
  private summaryVersion = 0;
  /** Of two previews asked for at once, the later one opens. */
  private shown = 0;
  /** Of two readings of the carried files, the later one counts. */
  private reads = 0;
  private isIndexing = false;

  constructor(
    private readonly open: OpenConversation,
    private readonly store: SummaryStore,
  ) {}

  get subject(): SummarySubject | undefined {
    return this.state?.subject;
  }

  get isWriting(): boolean {
    return this.state?.writing !== undefined;
  }

  get view(): Preview | null {
    return this.state ? viewOf(this.open, this.state, this.summaryVersion) : null;
  }

  /** What a preview of this range would open with. */
  async quote(asked: Range, signal?: AbortSignal): Promise<SelectionView> {
    const { open } = this;
    const range = this.whole(snapRange(open.conversation, asked) ?? asked);
    const wish = {
      type: 'squash',
      ...range,
      author: 'digest',
      files: await open.filesToCarry(range),
      ...openingOf(open.conversation, this.store, { ...range, action: 'squash' }, this.unapplied)?.wording,
    } as const;
    const prepared = await runInSlices(prepare(open, [wish]), signal);
    if (!('event' in prepared)) return { range, problem: prepared.problem };
    return { range, ...sizesOf(open.conversation, prepared), forecast: prepared.forecast() };
  }

  async show(
    range: Range,
    { action = 'squash', focus }: Partial<Pick<Preview, 'action' | 'focus'>> = {},
  ): Promise<void> {
    const { open } = this;
    if (this.state?.waiting)
      throw new Error(
        `The squash of turns ${formatRange(this.state.subject)} lands when this turn ends. Wait for it, or cancel it.`,
      );
    const subject = { ...this.whole(range), action };
    const asked = ++this.shown;
    const start = action === 'handoff' ? await newStart(open.services) : undefined;
    unlessRefused(await runInSlices(prepare(open, [{ type: 'squash', ...subject, author: 'digest' }])));
    // A handoff's conversation starts afresh, and reads what it needs.
    const files = action === 'handoff' ? [] : await open.filesToCarry(subject);
    if (asked !== this.shown) return;
    this.stopWriting();
    const opening = openingOf(open.conversation, this.store, subject, this.unapplied);
    const wording = opening?.wording ?? { summary: digestOf(open, subject), author: 'digest', kept: [] };
    this.state = {
      subject,
      wording,
      files,
      focus,
      warning: opening?.warning,
      ...this.build({ subject, wording, files }, start),
    };
    this.summaryVersion++;
    this.save();
    open.changed();
  }

  /** Shows the preview that was open when the window closed, if its turns are still there to squash. */
  async reopen(): Promise<void> {
    const { open: subject } = this.store;
    const range = subject && snapRange(this.open.conversation, subject);
    if (!range) return;
    const isShown = await this.show(range, subject).then(
      () => true,
      () => false,
    );
    const wording = this.store.wordingOf(subject);
    if (!isShown || !wording || formatRange(range) === formatRange(subject)) return;
    this.current().warning = movedWarning(subject, range);
    this.reword(wording, 'host');
  }

  /** After another rewrite or a new pin, the preview keeps its text and is worked out again. */
  refresh(): void {
    const { state } = this;
    if (state && !state.isLanding && !state.prepared.isCurrent()) this.rework(state);
  }

  /** The files that come along are shown as they now are. An Apply that waits was for the text that the user saw. */
  async fileChanged(absolutePath: string): Promise<void> {
    const { open, state } = this;
    const path = projectPath(absolutePath, open.conversation.cwd);
    if (!state?.files.some((file) => file.path === path)) return;
    const reading = ++this.reads;
    const files = await open.filesToCarry(state.subject);
    if (reading !== this.reads || state !== this.state || state.waiting || state.isLanding) return;
    state.files = files;
    this.rework(state);
    open.changed();
  }

  /** The same file was read again, so the preview goes on as it stands. */
  takeOver({ state, unapplied, summaryVersion }: Previewer): void {
    this.store.read();
    Object.assign(this, { state: state && { ...state }, unapplied, summaryVersion });
    if (this.state) this.rework(this.state);
  }

  /** For a summary whose squash was taken away, so that a preview of its turns offers it. False if it was kept before. */
  keepFor(range: Range, wording: Wording): boolean {
    const { conversation } = this.open;
    const { from, to } = conversation.conclusionAt(range.from) ?? range;
    const subject = { from, to, action: 'squash' } as const;
    const stored = this.store.wordingOf(subject);
    const first = stored ?? standingWording(conversation, subject) ?? wording;
    this.persist(subject, withReplaced(first, [wording, ...textsOf(stored)]), 'closed');
    this.save();
    return !textsOf(stored).some(({ summary }) => summary === wording.summary);
  }

  private rework(state: PreviewState): void {
    const { open } = this;
    const range = snapRange(open.conversation, state.subject);
    if (!range || rangeProblem(open.conversation, range)) return this.close(worthKeeping(state.wording));
    const before = conclusionText(open.conversation, squashOf(state.prepared));
    const subject = { ...state.subject, ...range };
    const standing = standingWording(open.conversation, subject)?.summary;
    // Another window, or /squash in Claude Code, has made this very squash.
    if (standing !== state.standing && standing === state.wording.summary && !state.writing)
      return this.close(worthKeeping(state.wording));
    if (state.wording.author === 'digest') {
      const summary = digestOf(open, subject);
      // A new version overwrites the letters that are on their way here.
      if (summary !== state.wording.summary) this.summaryVersion++;
      state.wording = { ...state.wording, summary };
    } else if (formatRange(range) !== formatRange(state.subject)) state.warning = movedWarning(state.subject, range);
    Object.assign(state, { subject }, this.build({ ...state, subject }, state.fresh?.start));
    // An Apply that waits for the turn was for the text that the user saw.
    if (state.waiting && before !== conclusionText(open.conversation, squashOf(state.prepared))) {
      stopWaiting(state);
      state.warning = 'The conclusion changed before it could land. Check it, and apply again.';
    }
    this.save();
  }

  change(change: WordingChange): void {
    const state = this.current();
    const isByHost = change.type === 'useDigest' || change.type === 'useReplaced';
    if (change.type === 'useDigest') this.stopWriting();
    if (isByHost) state.warning = undefined;
    this.reword(reworded(this.open, state.subject, state.wording, change), isByHost ? 'host' : 'user');
  }

  /** The text so far stays until a whole summary has come. */
  async write(steer: string): Promise<void> {
    const { open } = this;
    const state = this.current();
    if (state.writing) return;
    const { signal } = (state.writing = new AbortController());
    state.warning = undefined;
    open.changed();
    try {
      const summary = await writeSummary(open, state.subject, {
        steer: steer.trim() || undefined,
        signal,
        onText: (text) => open.stream('summary', text),
        onRestart: () => open.endStream('summary'),
      });
      if (!signal.aborted) this.reword(replacing(state.wording, summary, 'summarizer'), 'host');
    } catch (error) {
      if (!signal.aborted) state.warning = `${messageOf(error)} You can try again, or keep the summary as it is.`;
    }
    state.writing = undefined;
    open.endStream('summary');
    open.changed();
  }

  stopWriting(): void {
    this.state?.writing?.abort();
  }

  cancel(): void {
    if (this.state) this.close(worthKeeping(this.state.wording));
    this.open.changed();
  }

  apply(toCopy = false): void {
    const state = this.applicable();
    if (state.waiting) return;
    const { signal } = (state.waiting = new AbortController());
    const landing = (): Change => {
      state.isLanding = true;
      return { prepared: state.prepared };
    };
    const ended = (isApplied: boolean): void => {
      if (signal.aborted) return;
      stopWaiting(state);
      if (isApplied) this.settle(undefined);
    };
    applyChange(this.open, landing, { signal, toCopy, ended, onCopy: ({ previewer }) => previewer.apply(true) });
  }

  applyWhenFree(): void {
    const state = this.applicable();
    queueUntilFree(this.open, state.prepared);
    // The text is kept too, in case a wider squash or a clear ends the proposal and is then undone.
    this.settle(worthKeeping(state.wording));
    this.open.changed();
  }

  /** So that a reload finds the preview as it is, whatever another window has stored meanwhile. */
  save(): void {
    if (this.state) this.persist(this.state.subject, worthKeeping(this.state.wording), 'open');
  }

  /** The text of HANDOFF.md. The preview stays open until the file is safely written. */
  handoff(): string {
    return handoffDocument(this.open.conversation, squashOf(this.applicable().prepared));
  }

  /** A turn whose calls are still running is not yet whole. */
  private whole({ from, to }: Range): Range {
    const isUnfinished = this.open.isRunning && unansweredCalls(this.open.conversation.turn(to)).length > 0;
    return { from, to: to - Number(isUnfinished) };
  }

  private build(
    { subject, wording, files }: Pick<PreviewState, 'subject' | 'wording' | 'files'>,
    start: StartEvent | undefined,
  ): Pick<PreviewState, 'prepared' | 'loss' | 'fresh' | 'standing'> {
    const { open } = this;
    const prepared = unlessRefused(inOneGo(prepare(open, [{ ...subject, ...wording, files, type: 'squash' }])));
    const page = (): string => handoffDocument(open.conversation, squashOf(prepared));
    const fresh = start && { start, tokens: estimatorFor(start.model).text(page()) };
    const standing = standingWording(open.conversation, subject)?.summary;
    return { prepared, fresh, standing, loss: prepared.losses(this.index())[0]! };
  }

  /** False on a long conversation, whose first report goes without invented names and is made again once they can be found. */
  private index(): boolean {
    const { open } = this;
    const pace = new Pace();
    if (open.conversation.reader(WordIndex).catchUp(() => pace.isDue)) return true;
    if (this.isIndexing) return false;
    this.isIndexing = true;
    indexTurns(open.conversation)
      .then(() => {
        this.isIndexing = false;
        if (this.state) this.state.loss = this.state.prepared.losses()[0]!;
        open.changed();
      })
      .catch((error: unknown) => open.fail(error));
    return false;
  }

  private applicable(): PreviewState {
    const state = this.current();
    const problem = problemOf(state);
    if (problem) throw new Error(problem);
    return state;
  }

  private current(): PreviewState {
    if (!this.state) throw new Error('No preview is open.');
    return this.state;
  }

  private reword(change: Partial<Wording>, by: 'host' | 'user'): void {
    const state = this.current();
    const changed = { ...state.wording, ...change };
    // The text in force stays within reach of any edit.
    const standing = standingWording(this.open.conversation, state.subject);
    const wording = withReplaced(changed, [...(changed.replaced ?? []), ...(standing ? [standing] : [])]);
    stopWaiting(state);
    Object.assign(state, { wording }, this.build({ ...state, wording }, state.fresh?.start));
    if (by === 'host') this.summaryVersion++;
    this.save();
    this.open.changed();
  }

  /** The preview may have closed already, on seeing its own squash in the log. */
  private settle(kept: Wording | undefined): void {
    if (this.state) this.close(kept);
    this.unapplied = undefined;
  }

  private close(wording: Wording | undefined): void {
    const { subject, waiting } = this.current();
    waiting?.abort();
    this.stopWriting();
    this.state = undefined;
    this.persist(subject, wording, 'closed');
  }

  /** The text is still in memory, so a full disk stops nothing. */
  private persist(...entry: Parameters<SummaryStore['save']>): void {
    [this.unapplied] = entry;
    try {
      this.store.save(...entry);
    } catch (error) {
      this.open.fail(error);
    }
  }
}
