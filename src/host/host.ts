// Which conversation is active, and what concerns no single one. It knows no editor.

import { createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { ApiFailure } from '../agent/api-failure';
import type { LogEvent } from '../conversation/events';
import { messageOf, plural } from '../conversation/format';
import type { Turn } from '../conversation/turn';
import type { Notice, StreamChannel, ToWebview, ViewState } from '../protocol';
import { ChangedElsewhereError } from '../storage/errors';
import type { Journal } from '../storage/journal';
import { Library } from '../storage/library';
import { createLog } from '../storage/log-file';
import { Transcript } from '../transcripts/transcript';
import { Active } from './active';
import { follow } from './follow';
import { glimpseOf } from './glimpse';
import { OpenConversation } from './open-conversation';
import { openJournal } from './open-journal';
import { newStart, type Prompt } from './prompts';
import { sampleEvents } from './sample/sample';
import { MissingKey, type Services } from './services';

const PROBLEMS_NAMED = 5;
const SET_KEY = { label: 'Set API Key', command: 'setApiKey' } as const;

interface Events {
  switched: [];
  changed: [];
  stream: [channel: StreamChannel, text: string];
  post: [message: ToWebview];
}

type Status = Pick<ViewState, 'hasKey' | 'transcriptsFound' | 'notice' | 'replay'>;

export class Host extends EventEmitter<Events> {
  readonly library: Library;
  active: Active | undefined;
  status: Status = { hasKey: false, transcriptsFound: 0, notice: null, replay: null };
  /** A long conversation that is being read, with its latest turns if they are known. It is on screen meanwhile. */
  opening: { path: string; turns: Turn[] } | undefined;
  /** Settles once every switch that was asked for has happened. */
  switching: Promise<unknown> = Promise.resolve();
  private stopFollowing: (() => void) | undefined;

  constructor(
    readonly services: Services,
    /** Private to the user, and shared by their windows. */
    private readonly storage: string,
  ) {
    super();
    this.library = new Library(join(storage, 'conversations'));
  }

  get current(): Active {
    if (!this.active) throw new Error('No conversation is open. Send a prompt, open a transcript or try the sample.');
    return this.active;
  }

  update(change: Partial<Status> = {}): void {
    this.status = { ...this.status, ...change };
    this.emit('changed');
  }

  tell(text: string, ...actions: Notice['actions']): void {
    this.update({ notice: { level: 'info', text, actions } });
  }

  fail(error: unknown, ...actions: Notice['actions']): void {
    if (error instanceof ChangedElsewhereError) return void this.catchUp().catch((failure) => this.fail(failure));
    const needsKey = error instanceof MissingKey || (error instanceof ApiFailure && error.kind === 'key');
    this.update({
      notice: { level: 'error', text: messageOf(error), actions: needsKey ? [SET_KEY] : actions },
      replay: null,
    });
  }

  /** Puts messages that were not sent back into the composer. */
  handBack(prompts: Prompt[]): void {
    if (prompts.length === 0) return;
    const text = prompts.map((prompt) => prompt.text).join('\n\n');
    this.emit('post', { type: 'insert', text, images: prompts.flatMap(({ images }) => images) });
  }

  /** Stops the agent and the summarizer. */
  async stop(): Promise<void> {
    const { active } = this;
    active?.previewer.stopWriting();
    await active?.runner.stop();
    this.handBack(active?.runner.queue.splice(0) ?? []);
    this.update();
  }

  /** One of our logs or a transcript. If it cannot be opened, the active conversation stays. */
  async openFile(path: string, { again = false } = {}): Promise<void> {
    await this.show(async () => {
      const open = this.active?.open;
      if (!again && open?.isLive && open.journal.path === resolve(path)) return open.journal;
      const glimpse = await glimpseOf(path);
      if (glimpse) {
        this.opening = { path, turns: glimpse };
        this.emit('switched');
      }
      return openJournal(path, join(this.storage, 'transcripts'));
    });
  }

  async openSample(): Promise<void> {
    const path = join(this.storage, 'sample.jsonl');
    await this.show(async () => {
      await Promise.all([path, this.summariesOf(path)].map((each) => rm(each, { force: true })));
      return createLog(path, sampleEvents(this.services.clock.now()));
    });
  }

  /** Stores a new conversation and makes it the active one. */
  async start(events: LogEvent[]): Promise<Active> {
    await this.show(async () => createLog(this.library.newPath(), events));
    return this.current;
  }

  /** The active conversation if the agent can work in it, or else a new one. */
  async live(): Promise<Active> {
    await this.show(async () =>
      this.active?.open.isLive
        ? this.active.open.journal
        : createLog(this.library.newPath(), [await newStart(this.services)]),
    );
    return this.current;
  }

  async enterSubagent(subagent: () => Promise<Journal>): Promise<void> {
    const parent = this.current.open.journal;
    await this.show(subagent);
    this.current.parent = parent;
    this.tell("This is a subagent's own conversation.", { label: 'Back', command: 'leaveSubagent' });
  }

  async leaveSubagent(): Promise<void> {
    const { parent } = this.current;
    if (!parent) throw new Error('No subagent is open.');
    await this.show(async () => parent);
  }

  async remove(path: string): Promise<void> {
    if (this.active?.open.journal.path === path) await this.close();
    await this.library.remove(path);
    await rm(this.summariesOf(path), { force: true });
  }

  close(): Promise<void> {
    return this.show(async () => undefined);
  }

  /** Switches happen one at a time, in the order asked. */
  show(journal: () => Promise<Journal | undefined>): Promise<void> {
    const switched = this.switching
      .then(async () => this.activate(await journal()))
      .catch((error: unknown) => {
        if (this.opening) this.switched();
        throw error;
      });
    this.switching = switched.catch(() => undefined);
    return switched;
  }

  /** Another window has written to the active conversation. What was not stored goes back to the composer. */
  private async catchUp(): Promise<void> {
    const { open, runner } = this.current;
    const unsent = runner.queue.splice(0);
    await this.openFile(open.journal.path, { again: true });
    this.handBack(unsent);
    this.tell(
      'Another window changed this conversation, so it was loaded again. Your last step here was not stored: repeat it if you still want it.',
    );
  }

  private async activate(journal: Journal | undefined): Promise<void> {
    if (journal && journal.conversation === this.active?.open.conversation) return;
    this.stopFollowing?.();
    this.stopFollowing = undefined;
    const open = journal && new OpenConversation(journal, this.services);
    await Promise.all([this.active?.close(), open?.catchUp()]);
    this.active = open && new Active(open, this.summariesOf(open.journal.path));
    this.status = { ...this.status, notice: null, replay: null };
    open?.on('changed', () => this.emit('changed'));
    open?.on('told', (text) => this.tell(text));
    open?.on('failed', (error) => this.fail(error));
    open?.on('stream', (channel, text) => this.emit('stream', channel, text));
    open?.on('streamEnd', (channel) => this.emit('post', { type: 'streamEnd', channel }));
    if (journal instanceof Transcript) this.follow(journal);
    this.switched();
  }

  private switched(): void {
    this.opening = undefined;
    this.emit('switched');
  }

  private follow(transcript: Transcript): void {
    let reported = 0;
    const reportProblems = (): void => {
      const { problems } = transcript;
      if (problems.length === reported) return;
      reported = problems.length;
      const named = problems.slice(0, PROBLEMS_NAMED).map(({ line, reason }) => `line ${line}: ${reason}`);
      this.tell(
        `Skipped ${plural(reported, 'damaged line')} (${named.join('; ')}${reported > PROBLEMS_NAMED ? '; …' : ''}).`,
      );
    };
    reportProblems();
    this.stopFollowing = follow(transcript, {
      grew: () => {
        reportProblems();
        this.active?.open.emit('changed');
      },
      replaced: () => void this.show(async () => transcript).catch((error) => this.fail(error)),
      failed: (error) => this.fail(error),
    });
  }

  private summariesOf(path: string): string {
    return join(this.storage, 'summaries', `${createHash('sha256').update(path).digest('hex').slice(0, 32)}.json`);
  }
}
