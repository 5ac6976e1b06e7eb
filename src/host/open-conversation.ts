import { EventEmitter } from 'node:events';
import type { Scope } from '../agent/scope';
import { CacheModel } from '../cache/cache-model';
import type { Catalog } from '../cache/catalog';
import { expectedBill } from '../cache/forecast';
import { placeMarkers } from '../cache/markers';
import { analyse } from '../compaction/analysis';
import { Draft } from '../compaction/draft';
import { rereadsOf } from '../compaction/rereads';
import { expectConclusion } from '../compaction/size';
import type { Context } from '../conversation/context';
import type { Conversation } from '../conversation/conversation';
import type { LogEvent, Marker, Range, RequestEvent } from '../conversation/events';
import type { StreamChannel } from '../protocol';
import { Recorder } from '../recording';
import type { Journal } from '../storage/journal';
import { inSlices, runInSlices } from '../storage/pace';
import { Advisor } from '../strategy/advisor';
import type { Services } from './services';

interface Events {
  changed: [];
  stream: [channel: StreamChannel, text: string];
  streamEnd: [channel: StreamChannel];
  /** Work that nobody awaits has failed. */
  failed: [error: unknown];
  told: [text: string];
}

/** A journal with the models that follow it. The runner, the previewer and the views all work through this. */
export class OpenConversation extends EventEmitter<Events> implements Scope {
  readonly conversation: Conversation;
  readonly catalog: Catalog;
  readonly recorder: Recorder;
  readonly cache: CacheModel;
  readonly advisor: Advisor;
  /** Set while the agent runs. */
  private waiting: (() => void)[] | undefined;

  constructor(
    readonly journal: Journal,
    readonly services: Services,
  ) {
    super();
    this.conversation = journal.conversation;
    this.catalog = services.catalog;
    this.recorder = new Recorder(this.conversation);
    this.cache = new CacheModel(this.conversation, this.catalog);
    this.advisor = new Advisor(this.conversation, this.cache);
  }

  /** A transcript or the sample is only looked at and squashed. */
  get isLive(): boolean {
    return this.conversation.start.source === 'agent';
  }

  get isRunning(): boolean {
    return this.waiting !== undefined;
  }

  get window(): number {
    return this.catalog.info(this.conversation.model).window;
  }

  /** The models catch up by themselves when asked. On opening that is long work, so it is done first, in slices. */
  async catchUp(): Promise<void> {
    const { conversation, cache, advisor } = this;
    await inSlices(
      (shouldPause) => cache.catchUp(shouldPause),
      (shouldPause) => advisor.work.catchUp(shouldPause),
      () => Boolean(rereadsOf(conversation)),
      () => Boolean(expectConclusion(conversation, { from: 1, to: 1 })),
    );
  }

  now(): number {
    return this.services.clock.now();
  }

  append(...events: LogEvent[]): void {
    // A squash carries its forecast, for the receipt to be held against.
    const priced = events.map((event) =>
      event.type === 'squash' ? { ...event, expected: expectedBill(this.cache, event, this.now()) } : event,
    );
    this.journal.append(...priced);
    this.emit('changed');
  }

  draft(range: Range): Draft {
    return new Draft(this.conversation, range, { window: this.window, estimator: this.recorder.estimator });
  }

  /** For a range that may be long, so that the editor stays responsive. */
  async draftInSlices(range: Range): Promise<Draft> {
    const options = { window: this.window, estimator: this.recorder.estimator };
    return new Draft(this.conversation, range, options, await runInSlices(analyse(this.conversation, range, options)));
  }

  markers(purpose: RequestEvent['purpose'], context?: Context): Marker[] {
    const { likelyCut } = this.advisor;
    return placeMarkers(this.cache, this.now(), {
      purpose,
      context,
      likelyCut,
      upkeep: this.services.settings().keepWarm,
    });
  }

  /** Runs a change to the context now, or once the agent's turn has ended. */
  betweenTurns(change: () => void): void {
    if (this.waiting) this.waiting.push(change);
    else change();
  }

  /** Lets the changes that waited through; later ones wait only if the agent goes on. */
  reachBoundary(state: 'running' | 'idle'): void {
    const changes = this.waiting ?? [];
    this.waiting = undefined;
    for (const change of changes) {
      try {
        change();
      } catch (error) {
        this.emit('failed', error);
      }
    }
    this.waiting = state === 'running' ? [] : undefined;
    this.emit('changed');
  }
}
