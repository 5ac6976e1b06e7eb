// A conversation's pieces of work. Squashes do not change them.

import type { Conversation } from '../../conversation/conversation';
import { oneLine } from '../../conversation/format';
import type { Range } from '../../conversation/parts';
import { isAnswer } from '../../conversation/turn';

export interface Episode extends Range {
  title: string;
  concluded: boolean;
}

export class Episodes {
  private episodes: Episode[] = [];
  private eventsSeen = 0;

  constructor(private readonly conversation: Conversation) {}

  /** Every turn is in exactly one. An episode that changes is replaced, so that a view can tell by identity. */
  get all(): readonly Episode[] {
    this.catchUp();
    return this.episodes;
  }

  /** True once it has followed every turn. */
  catchUp(_shouldPause?: () => boolean): boolean {
    const { turns, events, episodeStarts, clearedThrough } = this.conversation;
    if (this.eventsSeen === events.length) return true;
    this.eventsSeen = events.length;
    const firsts = turns.filter(
      ({ n, kind }) =>
        n === 1 || n === clearedThrough + 1 || (episodeStarts.get(n) ?? (kind === 'prompt' && isAnswer(turns[n - 2]))),
    );
    const known = new Map(this.episodes.map((episode) => [episode.from, episode]));
    this.episodes = firsts.map(({ n: from, event }, index) => {
      const to = (firsts[index + 1]?.n ?? turns.length + 1) - 1;
      const concluded = to < turns.length;
      const old = known.get(from);
      return old?.to === to && old.concluded === concluded
        ? old
        : { from, to, title: oneLine(event.title, 60), concluded };
    });
    return true;
  }
}
