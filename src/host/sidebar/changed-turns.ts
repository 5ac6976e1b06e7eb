import type { Conversation } from '../../conversation/conversation';
import { type Cursor, type Handlers, ignoring } from '../../conversation/cursor';
import type { Turn } from '../../conversation/turn';

/** Collects the turns whose rows have changed since they were last taken. */
export class ChangedTurns {
  private readonly changed = new Set<number>();
  private readonly cursor: Cursor;

  constructor(private readonly conversation: Conversation) {
    const { changed } = this;
    const { turns, events } = conversation;
    // A request measures the turns from the previous reply on.
    let unmeasuredFrom = Math.max(1, turns.findLastIndex((turn) => turn.kind === 'reply') + 1);
    const own = ({ turn }: { turn: number }): void => void changed.add(turn);
    const handlers: Handlers = {
      reply({ turn }) {
        for (let n = unmeasuredFrom; n <= turn; n++) changed.add(n);
        unmeasuredFrom = turn;
      },
      rewind: ({ abandoned, revived }) => [...abandoned, ...revived].forEach((n) => changed.add(n)),
      prompt: own,
      toolStarted: own,
      toolResult: own,
      note: own,
      stop: own,
      ...ignoring('start', 'request', 'settings', 'dropThinking', 'rewrite', 'undo', 'redo'),
      ...ignoring('pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
    };
    this.cursor = conversation.cursor(handlers, events.length);
  }

  take(): Turn[] {
    this.cursor.catchUp();
    const turns = [...this.changed].map((n) => this.conversation.turn(n)!);
    this.changed.clear();
    return turns;
  }
}
