// What a squash cost afterwards: the agent read again a file that only the squashed turns had shown it.

import type { Conversation } from '../../conversation/conversation';
import { type Cursor, ignoring } from '../../conversation/cursor';
import type { EventOf, HistoryEvent, ToolResultEvent } from '../../conversation/events';
import { EMPTY_HISTORY, type Layout } from '../../conversation/history';
import { formatRange } from '../../conversation/range';

export interface Rereads {
  files: number;
  tokens: number;
}

/** Follows the log, so that each read is judged against the conclusions that stood at the time. */
export class RereadTally {
  private readonly byConclusion = new Map<number, Rereads>();
  private layout = EMPTY_HISTORY.layout;
  /** The last turn that read or wrote each file. */
  private readonly lastSeen = new Map<string, number>();
  readonly cursor: Cursor;

  constructor(private readonly conversation: Conversation) {
    const follow = (event: HistoryEvent | EventOf<'rewind'>): void => this.follow(conversation.layouts.get(event)!);
    this.cursor = conversation.cursor({
      toolResult: (result) => result.outcome === 'ok' && this.count(result),
      rewrite: follow,
      undo: follow,
      redo: follow,
      rewind: follow,
      ...ignoring('start', 'prompt', 'reply', 'toolStarted', 'note', 'stop', 'request', 'settings', 'dropThinking'),
      ...ignoring('pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
    });
  }

  of(conclusionId: number): Rereads | undefined {
    this.cursor.catchUp();
    return this.byConclusion.get(conclusionId);
  }

  /** An edited conclusion has a new id, and the same past. */
  private follow(layout: Layout): void {
    const before = new Map(this.layout.conclusions.map((each) => [formatRange(each), this.byConclusion.get(each.id)]));
    for (const each of layout.conclusions) {
      const rereads = before.get(formatRange(each));
      if (rereads) this.byConclusion.set(each.id, rereads);
    }
    this.layout = layout;
  }

  private count(result: ToolResultEvent): void {
    const turn = this.conversation.turn(result.turn);
    const call = turn?.kind === 'reply' ? turn.event.calls.find(({ id }) => id === result.callId) : undefined;
    const { reads = [], writes = [] } = call ?? {};
    for (const path of reads) {
      const earlier = this.lastSeen.get(path) ?? 0;
      const conclusion = this.layout.conclusions.find(({ from, to }) => from <= earlier && earlier <= to);
      if (!conclusion) continue;
      const { files, tokens } = this.byConclusion.get(conclusion.id) ?? { files: 0, tokens: 0 };
      this.byConclusion.set(conclusion.id, {
        files: files + 1,
        tokens: tokens + Math.round(result.tokens / reads.length),
      });
    }
    for (const path of [...reads, ...writes]) this.lastSeen.set(path, result.turn);
  }
}
