// The to-do list as the agent last set it, whether or not that turn is squashed.

import { roleOf } from '../../activity/roles';
import { recordsIn } from '../../compaction/ledger/replies';
import { type CallRecord, callsOf, inputOf } from '../../compaction/text/passages';
import type { Conversation } from '../../conversation/conversation';
import { type Cursor, ignoring } from '../../conversation/cursor';
import type { TodoRow } from '../../views';

export class TodoRows {
  private readonly lists: CallRecord[] = [];
  private lastPrompt = 0;
  private readonly cursor: Cursor;

  constructor(private readonly conversation: Conversation) {
    this.cursor = conversation.cursor({
      prompt: ({ turn }) => (this.lastPrompt = turn),
      toolResult: (result) => {
        const step = callsOf(conversation.turn(result.turn)!).find((each) => each.result === result);
        if (step && result.outcome === 'ok' && roleOf(step.call.tool) === 'setTodos') this.lists.push(step);
      },
      ...ignoring('start', 'reply', 'toolStarted', 'note', 'stop', 'request', 'settings', 'dropThinking'),
      ...ignoring('rewrite', 'undo', 'redo', 'rewind', 'pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
    });
  }

  /** A finished list stays until the next prompt. */
  current(): TodoRow[] {
    this.cursor.catchUp();
    const list = this.lists.findLast(({ turn }) => !turn.abandoned);
    if (!list || list.turn.n <= this.conversation.clearedThrough) return [];
    if (list.call.openTodos === 0 && list.turn.n < this.lastPrompt) return [];
    return recordsIn(inputOf(list)['todos']).map(({ content, status }) => ({
      content: String(content),
      status: status === 'completed' || status === 'in_progress' ? status : 'pending',
    }));
  }
}
