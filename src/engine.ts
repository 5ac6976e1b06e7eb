// A log with all that reads it and prices it. The agent, the editor, the command line and the replay each work on one.

import { CacheModel } from './cache/cache-model';
import type { Catalog } from './models/catalog';
import type { Estimator } from './models/estimate';
import { placeMarkers } from './cache/markers';
import { type FileReader, readCarried } from './compaction/carried/carrying';
import type { Context } from './conversation/context';
import type { Conversation } from './conversation/conversation';
import type { FileCopy } from './conversation/cuts';
import type { LogEvent, NoteEvent, RequestEvent } from './conversation/events';
import type { Log } from './conversation/log';
import type { Marker, Range } from './conversation/parts';
import { Recorder } from './recording';
import { Drafts } from './rewrite/drafts';
import { Advisor } from './strategy/advisor';
import { queuedSquashes } from './strategy/queued';

export interface EngineOptions {
  catalog: Catalog;
  now: () => number;
  /** For a conversation whose sizes are not in its model's own tokens. */
  estimator?: Estimator;
  /** Without one, conclusions only name the files that are still in use. */
  fileReader?: FileReader;
}

export class Engine {
  readonly conversation: Conversation;
  readonly catalog: Catalog;
  readonly recorder: Recorder;
  readonly cache: CacheModel;
  readonly advisor: Advisor;
  readonly drafts: Drafts;
  readonly now: () => number;
  readonly fileReader: FileReader | undefined;

  constructor(
    readonly log: Log,
    { catalog, now, estimator, fileReader }: EngineOptions,
  ) {
    this.conversation = log.conversation;
    this.catalog = catalog;
    this.now = now;
    this.fileReader = fileReader;
    this.recorder = new Recorder(this.conversation, estimator && (() => estimator));
    this.cache = new CacheModel(this.conversation, catalog);
    this.advisor = new Advisor(this.conversation, this.cache, fileReader !== undefined);
    this.drafts = new Drafts(this.conversation, () => ({ window: this.window, estimator: this.recorder.estimator }));
  }

  get window(): number {
    return this.cache.window;
  }

  append(...events: LogEvent[]): void {
    this.log.append(...events);
  }

  /** For the `files` of a wish to squash this range. */
  async filesToCarry(range: Range): Promise<FileCopy[]> {
    return readCarried(this.conversation, range, this.recorder.estimator, this.fileReader);
  }

  /** No hour is paid for while a squash waits for the cache to die. */
  markers(purpose: RequestEvent['purpose'], keepWarm: boolean, context?: Context): Marker[] {
    const upkeep = keepWarm && queuedSquashes(this.conversation).length === 0;
    return placeMarkers(this.cache, this.now(), { purpose, context, likelyCut: this.advisor.likelyCut, upkeep });
  }

  /** A note from the host, on the last turn. Quoted content cannot close the tag and go on as the user. */
  note(
    text: string,
    about: Pick<NoteEvent, 'seen' | 'hint' | 'pin' | 'revert' | 'gives' | 'planMode'> = {},
  ): NoteEvent {
    const tagged = `<note>\n${text.replaceAll(/<(\/?note)/gi, '&lt;$1')}\n</note>`;
    return { ...this.recorder.note(tagged, this.now()), apart: true, ...about };
  }
}
