// What a squash cost afterwards: the agent read again a file that only the squashed turns had shown it.

import type { Conversation } from '../conversation/conversation';
import { isRewrite, type ToolResultEvent } from '../conversation/events';
import { EMPTY_HISTORY, type History, rewrite } from '../conversation/history';

export interface Rereads {
  files: number;
  tokens: number;
}

/** Follows the log, so that each read is judged against the conclusions that stood at the time. */
class Tally {
  readonly byConclusion = new Map<number, Rereads>();
  private position = 0;
  private lastTurn = 0;
  private history: History = EMPTY_HISTORY;
  /** The last turn that read or wrote each file. */
  private readonly lastSeen = new Map<string, number>();

  catchUp(conversation: Conversation): void {
    for (const { events } = conversation; this.position < events.length; this.position++) {
      const event = events[this.position]!;
      switch (event.type) {
        case 'prompt':
        case 'reply':
          this.lastTurn = event.turn;
          break;
        case 'toolResult':
          if (event.outcome === 'ok') this.count(conversation, event);
          break;
        default:
          if (isRewrite(event)) this.history = rewrite(this.history, event, this.lastTurn);
      }
      if (event.type === 'squash') this.inherit(event.id, event.from, event.to);
    }
  }

  /** An edited conclusion has a new id, and the same past. */
  private inherit(id: number, from: number, to: number): void {
    const edited = this.history.undo?.layout.conclusions.find((each) => each.from === from && each.to === to);
    const rereads = edited && this.byConclusion.get(edited.id);
    if (rereads) this.byConclusion.set(id, rereads);
  }

  private count(conversation: Conversation, result: ToolResultEvent): void {
    const turn = conversation.turn(result.turn);
    const call = turn?.kind === 'reply' ? turn.event.calls.find(({ id }) => id === result.callId) : undefined;
    const { reads = [], writes = [] } = call ?? {};
    for (const path of reads) {
      const earlier = this.lastSeen.get(path) ?? 0;
      const conclusion = this.history.layout.conclusions.find(({ from, to }) => from <= earlier && earlier <= to);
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

const tallies = new WeakMap<Conversation, Tally>();

/** By conclusion id, for those that have any. It reads heads only, and each of them once. */
export function rereadsOf(conversation: Conversation): Map<number, Rereads> {
  const tally = tallies.get(conversation) ?? new Tally();
  tallies.set(conversation, tally);
  tally.catchUp(conversation);
  return new Map(tally.byConclusion);
}
