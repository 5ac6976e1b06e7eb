// A transcript whose text is handed in by code that has no file system: the plugin inside Claude Code.

import type { Conversation } from '../../conversation/conversation';
import type { LogEvent } from '../../conversation/events';
import type { Log } from '../../conversation/log';
import { parseLine } from '../lines/line';
import { Sidechains } from '../threads/sidechains';
import { Thread } from '../threads/thread';
import { Fold } from './fold';
import { Overlay } from './overlay';

/** Its turns have the numbers that opening the file gives. What is appended to it stays in memory. */
export class FedLog implements Log {
  private readonly thread = new Thread();
  private readonly sidechains = new Sidechains();
  private readonly overlay = new Overlay();
  private fold = new Fold(this.thread);
  private lines = 0;
  private unfinished = '';

  constructor(readonly path: string) {}

  /** As of the last `catchUp`. */
  get conversation(): Conversation {
    return this.fold.conversation;
  }

  /** The turn of the latest prompt that has been fed. Like the four methods below, it needs no `catchUp`. */
  get lastPrompt(): number {
    return this.thread.lastPrompt;
  }

  turnOfCall(callId: string): number | undefined {
    return this.thread.calls.replyOf(callId)?.turn;
  }

  /** A line that is no part of a turn goes with the one before it. A summary, and what a hook made up, go with none. */
  turnOfLine(uuid: string): number | undefined {
    const place = this.thread.places.get(uuid);
    return (place?.owner ?? place?.step)?.turn;
  }

  isPrompt(uuid: string): boolean {
    const step = this.thread.places.get(uuid)?.step;
    return step?.kind === 'prompt' && step.id === uuid;
  }

  hasLine(uuid: string): boolean {
    return this.thread.places.has(uuid);
  }

  /** The next piece of the file's text, which may end in the middle of a line. */
  feed(text: string): void {
    const lines = text.split('\n');
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop()!;
    for (const line of lines) {
      this.lines++;
      for (const entry of parseLine(line, true).entries)
        if (this.sidechains.chainOf(entry) === undefined) this.thread.add(entry, this.lines);
    }
  }

  /**
   * Folds what has been fed. True if `conversation` is a new object, as it is when a reply that was folded has gained
   * a line since. `waitForReply` avoids most of that, by leaving the last reply out until it is known to have ended.
   */
  catchUp({ waitForReply = false } = {}): boolean {
    const isReplaced = this.thread.revisedFrom < this.fold.count;
    if (isReplaced) this.fold = new Fold(this.thread);
    this.thread.revisedFrom = Infinity;
    while (this.overlay.advance(this.fold, waitForReply));
    return isReplaced;
  }

  append(...events: LogEvent[]): void {
    this.overlay.add(this.fold, events);
  }
}
