// One conversation that is open, on screen or off: its engine, with the agent, the preview and the pauses at work on it.

import { EventEmitter } from 'node:events';
import { Closing } from '../agent/stopping';
import { JobList } from '../agent/tools/jobs/job-list';
import { RereadTally } from '../compaction/loss/rereads';
import { expectConclusion } from '../compaction/expected-size';
import type { LogEvent } from '../conversation/events';
import type { Log } from '../conversation/log';
import type { Range } from '../conversation/parts';
import { Engine } from '../engine';
import type { StreamChannel } from '../protocol';
import type { Activity } from '../views';
import { inSlices } from '../storage/pace';
import { Episodes } from '../strategy/episodes/episodes';
import { isTranscript } from '../transcripts/transcript';
import { fileReaderOf } from './file-reader';
import { PluginLink } from './live/plugin-link';
import { Previewer } from './preview/previewer';
import { SummaryStore } from './preview/summary-store';
import { Rebaser } from './rebase/rebaser';
import { Approvals, type Question } from './running/approvals';
import { FileProblems } from './running/file-problems';
import type { Prompt } from './running/prompts';
import { jobsChanged } from './running/job-endings';
import { Queue } from './running/queue';
import { Runner } from './running/runner';
import { Subagents } from './running/subagent-runs';
import type { Services, Settings } from './services';
import { Staleness } from './staleness';
import { PauseTimer } from './unasked/pause-timer';

/** What a sidebar that appears mid-stream is given of each channel. */
const STREAM_KEPT = 200_000;

interface Signals {
  changed: [];
  stream: [channel: StreamChannel, text: string];
  streamEnd: [channel: StreamChannel];
  /** Work that nobody awaits has failed. */
  failed: [error: unknown];
  told: [text: string];
  subagent: [started: OpenConversation];
}

export class OpenConversation extends Engine {
  readonly signals = new EventEmitter<Signals>();
  readonly previewer: Previewer;
  readonly rebaser: Rebaser;
  /** Set for a transcript that a client may be running. */
  readonly plugin: PluginLink | undefined;
  readonly staleness = new Staleness(this);
  readonly streams = new Map<StreamChannel, string>();
  readonly queue = new Queue(this);
  readonly fileProblems = new FileProblems(this);
  readonly jobs = new JobList(this.conversation, (ended) => this.isClosed || jobsChanged(this, ended));
  readonly subagents: Subagents = new Subagents(
    this,
    (log) => new OpenConversation(log, this.services, undefined, this),
  );
  selection: Range | undefined;
  /** The user has gone on to another conversation. */
  isOffScreen = false;
  private isClosed = false;
  readonly approvals: Approvals;
  private readonly runner: Runner;
  private readonly pauses = new PauseTimer(this);

  /** Without `summariesPath`, a summary that is being edited lasts until this closes. A subagent that is to run has a `parent`. */
  constructor(
    log: Log,
    readonly services: Services,
    summariesPath?: string,
    parent?: OpenConversation,
  ) {
    super(log, {
      catalog: services.catalog,
      now: () => services.clock.now(),
      fileReader: fileReaderOf(log.conversation, services),
    });
    this.approvals = new Approvals(this, parent?.approvals);
    this.runner = new Runner(this, this.approvals);
    const summaries = new SummaryStore(summariesPath);
    this.plugin = isTranscript(log) && !log.isSubagent ? new PluginLink(this, log) : undefined;
    this.previewer = new Previewer(this, summaries);
    this.rebaser = new Rebaser(this, summaries);
  }

  get path(): string {
    return this.log.path;
  }

  get settings(): Settings {
    return this.services.settings();
  }

  /** The user can carry it on. A transcript, the sample or a subagent's is only looked at and squashed. */
  get isLive(): boolean {
    return this.conversation.start.source === 'agent' && !this.isSubagent;
  }

  get isSubagent(): boolean {
    return this.conversation.start.subagent === true;
  }

  get isRunning(): boolean {
    return this.runner.isRunning;
  }

  /** Closing it now would cut short work that is being paid for, or a change that is on its way to the client. */
  get isBusy(): boolean {
    const isWriting = this.previewer.isWriting || this.rebaser.summaries.writing !== undefined;
    return this.isRunning || isWriting || this.plugin?.isApplying === true;
  }

  get activity(): Activity {
    return this.question ? { state: 'asking', approval: this.question.approval } : this.runner.activity;
  }

  get question(): Question | undefined {
    return this.approvals.question;
  }

  /** The readers catch up by themselves when asked. On opening that is long work, so it is done first, in slices. */
  async readAll(): Promise<void> {
    const { conversation, cache, advisor } = this;
    await inSlices(
      (shouldPause) => cache.catchUp(shouldPause),
      (shouldPause) => advisor.work.catchUp(shouldPause),
      (shouldPause) => conversation.reader(RereadTally).cursor.catchUp(shouldPause),
      (shouldPause) => conversation.reader(Episodes).catchUp(shouldPause),
      () => Boolean(expectConclusion(conversation, { from: 1, to: 1 })),
    );
    await this.plugin?.listen();
  }

  async catchUp(): Promise<void> {
    await this.readAll();
    await this.previewer.reopen();
    this.changed();
  }

  /** Goes on with what the user was doing in an earlier reading of the same file. */
  takeOver(before: OpenConversation): void {
    this.selection = before.selection;
    this.previewer.takeOver(before.previewer);
    this.rebaser.takeOver(before.rebaser);
    if (this.plugin) this.plugin.onCopy = before.plugin?.onCopy;
  }

  override append(...events: LogEvent[]): void {
    if (this.isClosed) throw new Error(`${this.path} is closed. Open it again to carry on.`);
    super.append(...events);
    this.changed();
  }

  /** Brings all that depends on the log, the settings or the time up to date, and then tells whoever listens. */
  changed(): void {
    try {
      this.previewer.refresh();
    } catch (error) {
      this.previewer.cancel();
      this.fail(error);
    }
    this.rebaser.refresh();
    this.staleness.refresh();
    this.plugin?.tellWishes();
    this.pauses.schedule(this.runner.moment);
    this.signals.emit('changed');
  }

  tell(text: string): void {
    this.signals.emit('told', text);
  }

  fail(error: unknown): void {
    this.signals.emit('failed', error);
  }

  stream(channel: StreamChannel, text: string): void {
    const all = (this.streams.get(channel) ?? '') + text;
    this.streams.set(channel, all.length > 2 * STREAM_KEPT ? all.slice(-STREAM_KEPT) : all);
    this.signals.emit('stream', channel, text);
  }

  endStream(channel: StreamChannel): void {
    this.streams.delete(channel);
    this.signals.emit('streamEnd', channel);
  }

  /** Resolves when the agent has finished. With no prompt it goes on from where it stands; while it runs, a prompt is queued. */
  run(prompt?: Prompt): Promise<void> {
    if (prompt) this.queue.addPrompt(prompt);
    return this.runner.run();
  }

  /** Resolves once the agent and the summarizer have come to rest. */
  stop(reason?: unknown): Promise<void> {
    this.previewer.stopWriting();
    this.rebaser.summaries.stopWriting();
    this.plugin?.stopApplying();
    return this.runner.stop(reason);
  }

  /** Makes a change now, or once the agent's turn has ended. While it waits, the user sees its label and can cancel it. */
  betweenTurns(change: () => void, label?: string): void {
    if (this.isRunning) this.queue.addChange(change, label);
    else change();
  }

  /** With `keepsJobs`, they wait for the conversation that takes them over. */
  async close({ keepsJobs = false } = {}): Promise<void> {
    this.pauses.close();
    this.plugin?.close();
    await this.stop(new Closing());
    if (!keepsJobs) await this.jobs.close();
    // They wait in the log for a Retry. If the log cannot be written, closing must still go on.
    await this.queue.storePrompts().catch(() => undefined);
    this.previewer.save();
    this.rebaser.close();
    this.isClosed = true;
    this.signals.removeAllListeners();
  }
}
