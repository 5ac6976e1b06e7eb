import { resolve } from 'node:path';
import type { Conversation } from '../conversation/conversation';
import type { LogEvent } from '../conversation/events';
import type { Log, LogListener } from '../conversation/log';
import { Pace } from '../storage/pace';
import { Fold } from './folding/fold';
import { follow } from './files/follow';
import type { Problem } from './lines/line';
import { StoredOverlay } from './files/stored-overlay';
import { Source } from './files/source';

interface OpenOptions {
  /** Where our squashes and pins are kept. Without it they last until the transcript is closed. */
  overlayFolder?: string;
}

/** After `replaced`, `conversation` is a new object. Its turns keep their numbers unless the file was rewritten. */
type Change = 'same' | 'grew' | 'replaced';

/** A conversation recorded by Claude Code, with our own events laid over it. The file is never written. */
export class Transcript implements Log {
  private reading: Promise<unknown> = Promise.resolve();
  private unreported: Change = 'same';

  private constructor(
    readonly path: string,
    private readonly options: OpenOptions,
    private state: { source: Source; overlay: StoredOverlay; fold: Fold },
  ) {}

  static open(path: string, options: OpenOptions = {}): Promise<Transcript> {
    return Transcript.openChain(resolve(path), options, undefined);
  }

  private static async openChain(path: string, options: OpenOptions, chain: string | undefined): Promise<Transcript> {
    const source = await Source.read(path, chain);
    const overlay = await StoredOverlay.read(options.overlayFolder, source.thread);
    return new Transcript(path, options, { source, overlay, fold: await foldAfresh(source, overlay) });
  }

  get conversation(): Conversation {
    return this.state.fold.conversation;
  }

  /** The lines that were skipped, in order. */
  get skipped(): Problem[] {
    return this.state.source.problems;
  }

  get isSubagent(): boolean {
    const { chain, sidechains } = this.state.source;
    return chain !== undefined || sidechains.isSubagentFile === true;
  }

  /** Which lines make which turn, for the writer. */
  get fold(): Fold {
    return this.state.fold;
  }

  append(...events: LogEvent[]): void {
    this.state.overlay.append(this.state.fold, events);
  }

  follow(listener: LogListener): () => void {
    return follow(this, listener);
  }

  /** What it is read from: the client's file, and ours, to which another window can add. */
  get files(): string[] {
    const { path } = this.state.overlay;
    return path ? [this.path, path] : [this.path];
  }

  /** A reply has been read that is not in the conversation yet. */
  get isWaiting(): boolean {
    const { count, thread } = this.state.fold;
    return count < thread.facts.length;
  }

  /**
   * Reads what was added to the file. The result is what opening it afresh would give.
   *
   * The client writes a reply a block at a time, and each block after the first would replace the conversation.
   * `waitForReply` leaves a reply out until it is known to have ended. Not every client marks the end, so read again
   * without it when the file has gone quiet and `isWaiting` is still true.
   */
  async readMore({ waitForReply = false } = {}): Promise<Change> {
    await this.refresh(waitForReply);
    const change = this.unreported;
    this.unreported = 'same';
    return change;
  }

  /** Reads on, and leaves the change for whoever follows the file to hear of from `readMore`. */
  refresh(waitForReply = false): Promise<void> {
    const done = this.reading.then(async () => {
      const change = await this.catchUp(waitForReply);
      if (change !== 'same' && this.unreported !== 'replaced') this.unreported = change;
    });
    this.reading = done.catch(() => {});
    return done;
  }

  subagentOf(turn: number, callId: string): (() => Promise<Transcript>) | undefined {
    const reply = this.conversation.turn(turn);
    if (reply?.kind !== 'reply' || !reply.event.calls.some(({ id }) => id === callId)) return undefined;
    const { subagents } = this.state.source;
    const file = subagents.fileOf(callId);
    const chain = file ? undefined : subagents.chainOf(callId);
    return (file ?? chain) ? () => Transcript.openChain(file ?? this.path, this.options, chain) : undefined;
  }

  private async catchUp(waitForReply: boolean): Promise<Change> {
    let { source, overlay } = this.state;
    const { fold } = this.state;
    const isRewritten = !(await source.readMore());
    if (isRewritten) source = await Source.read(this.path, source.chain);
    const { overlayFolder } = this.options;
    if (overlayFolder && (isRewritten || overlay.isStale))
      overlay = await StoredOverlay.read(overlayFolder, source.thread);

    // Events never change, so a reply that has gained a line since it was shown takes a new conversation.
    if (isRewritten || overlay !== this.state.overlay || source.thread.revisedFrom < fold.count) {
      this.state = { source, overlay, fold: await foldAfresh(source, overlay) };
      return 'replaced';
    }
    const before = fold.conversation.events.length;
    await foldRest(fold, overlay, waitForReply);
    return fold.conversation.events.length > before ? 'grew' : 'same';
  }
}

export function isTranscript(log: Log): log is Transcript {
  return log instanceof Transcript;
}

async function foldAfresh(source: Source, overlay: StoredOverlay): Promise<Fold> {
  const { count } = overlay;
  const fold = new Fold(source.thread);
  await foldRest(fold, overlay, false);
  // An event that was appended meanwhile may belong at a place that this fold had already passed.
  return overlay.count === count ? fold : foldAfresh(source, overlay);
}

async function foldRest(fold: Fold, overlay: StoredOverlay, waitForReply: boolean): Promise<void> {
  const pace = new Pace();
  fold.thread.revisedFrom = Infinity;
  while (overlay.advance(fold, waitForReply)) if (pace.isDue) await pace.rest();
}
