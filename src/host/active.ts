import { noteEvent } from '../agent/scope';
import type { Range } from '../conversation/events';
import type { StreamChannel } from '../protocol';
import type { Journal } from '../storage/journal';
import type { OpenConversation } from './open-conversation';
import { Previewer } from './previewer';
import { Runner } from './runner';
import { Staleness } from './staleness';
import { SummaryStore } from './summary-store';
import { Upkeep } from './upkeep';

/** What a sidebar that appears mid-stream is given of each channel. */
const STREAM_KEPT = 200_000;

/** The conversation on screen, with everything that works on it. */
export class Active {
  readonly runner: Runner;
  readonly previewer: Previewer;
  readonly staleness: Staleness;
  readonly streams = new Map<StreamChannel, string>();
  selection: Range | undefined;
  /** The transcript whose subagent this is. */
  parent: Journal | undefined;
  private readonly upkeep: Upkeep;

  constructor(
    readonly open: OpenConversation,
    summariesPath: string,
  ) {
    this.runner = new Runner(open);
    this.previewer = new Previewer(open, new SummaryStore(summariesPath));
    this.staleness = new Staleness(open);
    this.upkeep = new Upkeep(open, this.runner);
    open.on('stream', (channel, text) => {
      const all = (this.streams.get(channel) ?? '') + text;
      this.streams.set(channel, all.length > 2 * STREAM_KEPT ? all.slice(-STREAM_KEPT) : all);
    });
    open.on('streamEnd', (channel) => this.streams.delete(channel));
  }

  async pinTurn(turn: number): Promise<void> {
    const { open } = this;
    open.append({ type: 'pin', at: open.now(), id: open.conversation.nextId, turn });
    // Its conclusion was written without it, and writing that again has a price to be shown.
    const conclusion = open.conversation.conclusionAt(turn);
    if (conclusion) await this.previewer.show(conclusion);
  }

  /** The pin and the note that shows it to the model go on one turn, so that no squash takes one without the other. */
  pinNote(typed: string): void {
    const { open } = this;
    const text = open.services.workspace ? open.services.toolbox().redact(typed) : typed;
    const { conversation } = open;
    if (!text.trim()) throw new Error('Type the note after /pin.');
    if (conversation.context.length === 0) throw new Error('There is no turn to pin the note to. Send a prompt first.');
    open.betweenTurns(() => {
      const note = noteEvent(open, `The user pinned this note:\n${text}`);
      open.append(
        { type: 'pin', at: note.at, id: conversation.nextId, turn: note.turn, text },
        ...(open.isLive ? [note] : []),
      );
    });
  }

  async close(): Promise<void> {
    this.upkeep.close();
    this.previewer.stopWriting();
    await this.runner.stop();
    // They wait in the log for a Retry. If the log cannot be written, closing must still go on.
    await this.runner.takeQueue().catch(() => undefined);
    this.open.removeAllListeners();
    this.open.journal.close();
  }
}
