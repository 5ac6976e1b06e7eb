import type { Range } from '../conversation/events';
import type { StreamChannel } from '../protocol';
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

  /** Pins a turn, or a note at the last turn. */
  pin(what: { turn: number } | { text: string }): void {
    const { open } = this;
    const { conversation } = open;
    const turn = 'turn' in what ? what.turn : conversation.turns.length;
    if (!conversation.turn(turn)) throw new Error('There is no such turn to pin. Send a prompt first.');
    open.append({ type: 'pin', at: open.now(), id: conversation.nextId, turn, ...what });
    // Its conclusion was written without it, and writing that again has a price to be shown.
    const conclusion = conversation.conclusionAt(turn);
    if (conclusion) this.previewer.show(conclusion);
    else if ('text' in what) this.runner.tell(`The user pinned this note:\n${what.text}`);
  }

  async close(): Promise<void> {
    this.upkeep.close();
    this.previewer.stopWriting();
    await this.runner.stop();
    this.open.removeAllListeners();
    this.open.journal.close();
  }
}
