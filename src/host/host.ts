// The conversations that are open, which of them is on screen, and what concerns no single one. It knows no editor.

import { createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { LogEvent } from '../conversation/events';
import type { Log } from '../conversation/log';
import { OpenConversation } from '../open/open-conversation';
import { wasLeftPlanning } from '../open/running/plan-mode';
import { newStart, type Prompt } from '../open/running/prompts';
import type { Services } from '../open/services';
import type { StreamChannel, ToWebview } from '../protocol';
import { sampleEvents } from '../sample/sample';
import { ChangedElsewhereError } from '../storage/errors';
import { Library } from '../storage/library';
import { createLog } from '../storage/log-file';
import { runInSlices } from '../storage/pace';
import { parentPath } from '../storage/subagent-logs';
import type { Notice, ViewState } from '../views';
import { explainCountdownDrop } from './countdown-drop';
import { followShown } from './following';
import { noticeOfError, Notices } from './notices';
import { openAnyLog } from './open-any-log';

interface Events {
  switched: [];
  changed: [];
  stream: [channel: StreamChannel, text: string];
  post: [message: ToWebview];
}

type Status = Pick<ViewState, 'hasKey' | 'hasPlugin' | 'transcriptsFound' | 'recentTranscripts' | 'replay'>;

type WayBack = 'leaveSubagent' | 'goBack';

export class Host extends EventEmitter<Events> {
  readonly library: Library;
  /** The sample as it was last left. It is no part of the library. */
  readonly samplePath: string;
  shown: OpenConversation | undefined;
  /** Those that were at work when the user left them. They go on, and stay here until they have been looked at again. */
  readonly offScreen = new Set<OpenConversation>();
  /** Where Back leads: the transcript whose subagent is on screen, or what a new conversation took the place of. */
  private cameFrom: { log: Log; by: WayBack } | undefined;
  status: Status = { hasKey: false, hasPlugin: null, transcriptsFound: 0, recentTranscripts: [], replay: null };
  /** Settles once every switch that was asked for has happened. */
  switching: Promise<unknown> = Promise.resolve();
  private readonly notices = new Notices();
  private stopFollowing: (() => void) | undefined;

  constructor(
    readonly services: Services,
    /** Private to the user, and shared by their windows. */
    private readonly storage: string,
  ) {
    super();
    this.library = new Library(join(storage, 'conversations'));
    this.samplePath = join(storage, 'sample.jsonl');
  }

  get current(): OpenConversation {
    if (!this.shown) throw new Error('No conversation is open. Send a prompt, open a transcript or try the sample.');
    return this.shown;
  }

  get all(): OpenConversation[] {
    return [...(this.shown ? [this.shown] : []), ...this.offScreen];
  }

  /** The command that leads back from the conversation on screen, if one does. */
  get wayBack(): WayBack | undefined {
    return this.shown?.isSubagent ? 'leaveSubagent' : this.cameFrom?.by;
  }

  noticeOf(open: OpenConversation | undefined): Notice | null {
    return this.notices.of(open);
  }

  update(change: Partial<Status> = {}): void {
    this.status = { ...this.status, ...change };
    this.emit('changed');
  }

  /** Null takes the notice down. */
  notify(notice: Notice | null, about = this.shown): void {
    this.notices.set(about, notice);
    this.update(notice?.level === 'error' && about === this.shown ? { replay: null } : {});
  }

  tell(text: string, ...actions: Notice['actions']): void {
    this.notify({ level: 'info', text, actions });
  }

  fail(error: unknown, about = this.shown, actions: Notice['actions'] = []): void {
    if (error instanceof ChangedElsewhereError && about && about === this.shown)
      return void this.catchUp(about).catch((failure) => this.fail(failure));
    this.notify(noticeOfError(error, actions), about);
  }

  /** Puts messages that were not sent back into the composer, ahead of what was typed since. */
  handBack(prompts: Prompt[]): void {
    if (prompts.length === 0) return;
    const text = prompts.map((prompt) => prompt.text).join('\n\n');
    this.emit('post', { type: 'handBack', text, images: prompts.flatMap(({ images }) => images) });
  }

  /** Stops the agent and the summarizer of the conversation on screen. */
  async stop(): Promise<void> {
    const { shown } = this;
    await shown?.stop();
    if (shown === this.shown) this.handBack(shown?.queue.takeBackPrompts() ?? []);
  }

  /** A conversation that the user has left, or a subagent. */
  async stopOffScreen(path: string): Promise<void> {
    await this.outOfSight.find((each) => each.path === path)?.stop();
  }

  /** One of our logs or a transcript. If it cannot be opened, the screen stays as it is. */
  openFile(path: string): Promise<void> {
    return this.show(async () => {
      const open = this.openAt(resolve(path));
      return open?.log ?? openAnyLog(path, join(this.storage, 'transcripts'));
    });
  }

  async openSample(): Promise<void> {
    const path = this.samplePath;
    await this.show(async () => {
      await this.closeOffScreen(path);
      await Promise.all([path, this.summariesOf(path)].map((each) => rm(each, { force: true })));
      return createLog(path, sampleEvents(this.services.clock.now()));
    });
  }

  /** Stores a new conversation and shows it. */
  async start(events: LogEvent[]): Promise<OpenConversation> {
    await this.show(async () => createLog(this.library.newPath(), events));
    return this.current;
  }

  /** The conversation on screen if the agent can work in it, or else a new one. */
  async live(): Promise<OpenConversation> {
    let left: OpenConversation | undefined;
    await this.show(async () => {
      if (this.shown?.isLive) return this.shown.log;
      left = this.shown;
      return createLog(this.library.newPath(), [await newStart(this.services)]);
    });
    if (left) this.offerBack(left.log, `This is a new conversation. The ${left.conversation.start.source} is kept.`);
    return this.current;
  }

  offerBack(to: Log, text: string, ...actions: Notice['actions']): void {
    this.cameFrom = { log: to, by: 'goBack' };
    this.tell(text, ...actions, { label: 'Back', command: 'goBack' });
  }

  async enterSubagent(subagent: () => Promise<Log>): Promise<void> {
    const { log } = this.current;
    await this.show(async () => {
      const stored = await subagent();
      return (
        this.outOfSight.find(({ path }) => path === stored.path && stored.conversation.start.subagent)?.log ?? stored
      );
    });
    // One of our own shows its way back by itself.
    if (this.current.isSubagent) return;
    this.cameFrom = { log, by: 'leaveSubagent' };
    this.tell("This is a subagent's own conversation.", { label: 'Back', command: 'leaveSubagent' });
  }

  async goBack(): Promise<void> {
    const { cameFrom, shown } = this;
    const parent = shown?.isSubagent && parentPath(shown.path);
    if (parent) return this.openFile(parent);
    if (!cameFrom) throw new Error('There is no conversation to go back to. Use Open Conversation.');
    await this.show(async () => cameFrom.log);
    this.cameFrom = undefined;
  }

  async remove(path: string): Promise<void> {
    // One that another window is working on is refused below, and stays on screen.
    const { shown } = this;
    if (shown && (shown.path === path ? !shown.log.isHeldElsewhere : parentPath(shown.path) === path))
      await this.showNone();
    await this.closeOffScreen(path);
    await this.library.remove(path);
    await rm(this.summariesOf(path), { force: true });
  }

  showNone(): Promise<void> {
    return this.show(async () => undefined);
  }

  /** For when the window closes. */
  async close(): Promise<void> {
    await this.switching;
    this.stopFollowing?.();
    await Promise.all([...this.all.map((open) => open.close()), this.services.servers?.close()]);
    this.shown = undefined;
    this.offScreen.clear();
  }

  /** Switches happen one at a time, in the order asked. */
  show(log: () => Promise<Log | undefined>): Promise<void> {
    return this.inTurn(async () => this.switchTo(await log()));
  }

  /**
   * The log on screen has been read again, into a new conversation. The user works on in the old one until the new one
   * is ready, and nothing waits between the two. False if paid work has begun meanwhile, which must end first.
   */
  async showAgain(): Promise<boolean> {
    let isDone = true;
    await this.inTurn(async () => {
      const { shown: left } = this;
      if (!left || left.log.conversation === left.conversation) return;
      const open = this.create(left.log);
      await open.readAll();
      if (left.previewer.subject) await runInSlices(open.drafts.of(left.previewer.subject)).catch(() => undefined);
      if (!(isDone = !left.isBusy)) return open.close();
      this.stopFollowing?.();
      this.notices.set(open, this.noticeOf(left));
      open.takeOver(left);
      this.shown = open;
      this.stopFollowing = followShown(this, open, left);
      this.emit('switched');
      open.changed();
      await left.close();
      // Closing stored the preview as it was then.
      open.previewer.save();
    });
    return isDone;
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    const switched = this.switching.then(change);
    this.switching = switched.catch(() => undefined);
    return switched;
  }

  /** All that is open and not on screen, subagents at work included. */
  private get outOfSight(): OpenConversation[] {
    return this.all.flatMap((open) => [open, ...open.subagents.running]).filter((open) => open !== this.shown);
  }

  /** Undefined for a transcript on screen too, which is read again when it is opened again. */
  private openAt(path: string): OpenConversation | undefined {
    const { shown } = this;
    const isOurs = shown?.conversation.start.source === 'agent';
    return [...(isOurs ? [shown] : []), ...this.outOfSight].find((each) => each.path === path);
  }

  /** Another window has written to the conversation on screen. What was not stored goes back to the composer. */
  private async catchUp(open: OpenConversation): Promise<void> {
    this.handBack(open.queue.takeBackPrompts());
    await this.show(() => openAnyLog(open.path, join(this.storage, 'transcripts')));
    this.tell(
      'Another window changed this conversation, so it was loaded again. Your last step here was not stored: repeat it if you still want it.',
    );
  }

  private async switchTo(log: Log | undefined): Promise<void> {
    const { shown: left } = this;
    if (log && log.conversation === left?.conversation) return;
    this.stopFollowing?.();
    const isReload = log !== undefined && log.path === left?.path;
    // Closed first, so that a reload finds the summary that was being edited.
    if (isReload) await left.close({ keepsJobs: true });
    const open =
      log && (this.outOfSight.find((each) => each.conversation === log.conversation) ?? (await this.open(log)));
    if (isReload) open?.jobs.takeOver(left.jobs);
    const isBack = open?.isOffScreen;
    if (isBack) open.isOffScreen = false;
    if (left && !isReload) await this.leave(left);
    if (isBack) {
      this.offScreen.delete(open);
      open.changed();
    }
    this.shown = open;
    // An inline subagent has its parent's path.
    if (isReload && open?.conversation.start.at === left.conversation.start.at) open.rebaser.takeOver(left.rebaser);
    if (!isReload) this.cameFrom = undefined;
    this.notices.set(undefined, null);
    this.status = { ...this.status, replay: null };
    this.stopFollowing = open && followShown(this, open, isReload ? left : undefined);
    this.emit('switched');
    if (open && !open.isRunning) this.handBack(open.queue.takeBackPrompts());
  }

  private async leave(left: OpenConversation): Promise<void> {
    left.isOffScreen = true;
    left.approvals.keepMode();
    // A subagent at work stays with its parent.
    if (left.isSubagent && left.isRunning) return;
    if (left.isBusy || left.jobs.running.length > 0) this.offScreen.add(left);
    else await left.close();
  }

  private async open(log: Log): Promise<OpenConversation> {
    const open = this.create(log);
    if (wasLeftPlanning(open.conversation)) open.approvals.keepMode('plan');
    await open.catchUp();
    explainCountdownDrop(open, (text) => this.noticeOf(open) ?? open.tell(text));
    return open;
  }

  private create(log: Log): OpenConversation {
    return this.listenTo(new OpenConversation(log, this.services, this.summariesOf(log.path)));
  }

  private listenTo(open: OpenConversation): OpenConversation {
    open.signals
      .on('changed', () => this.emit('changed'))
      .on('subagent', (started) => this.listenTo(started))
      .on('told', (text) => this.notify({ level: 'info', text, actions: [] }, open))
      .on('failed', (error) => this.fail(error, open))
      .on('stream', (channel, text) => open === this.shown && this.emit('stream', channel, text))
      .on('streamEnd', (channel) => open === this.shown && this.emit('post', { type: 'streamEnd', channel }));
    return open;
  }

  async closeOffScreen(path: string): Promise<void> {
    for (const open of this.offScreen) {
      if (open.path !== path) continue;
      this.offScreen.delete(open);
      await open.close();
    }
    this.update();
  }

  private summariesOf(path: string): string {
    return join(this.storage, 'summaries', `${createHash('sha256').update(path).digest('hex').slice(0, 32)}.json`);
  }
}
