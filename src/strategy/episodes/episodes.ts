// A conversation's pieces of work: those that the turns show, as the user has split and joined them.

import type { Conversation } from '../../conversation/conversation';
import { type Cursor, ignoring } from '../../conversation/cursor';
import type { HistoryEvent } from '../../conversation/events';
import type { Range } from '../../conversation/parts';
import { unansweredCalls } from '../../conversation/turn';
import { OpenEpisode, type Start } from './open-episode';
import { Titles } from './titles';

export interface Episode extends Range {
  title: string;
  /** Other work has begun since, or it has been cleared. */
  concluded: boolean;
}

interface Latest
  extends Partial<Pick<OpenEpisode, 'explored'>>, Pick<OpenEpisode, 'progress' | 'answered' | 'isBroken'> {
  /** The open episode's first turn. */
  from: number;
  /** The same, or that of the episode before while the open one may yet prove to be a follow-up that needs it. */
  sureFrom: number;
}

export class Episodes {
  private episodes: readonly Episode[] = [];
  /** The first turns that were found. New turns only add to them. */
  private found = [1];
  private readonly starts = new Map<number, Start>();
  /** The first turn after each clear that is in force. */
  private afterClears: number[] = [];
  private open = new OpenEpisode();
  private followed = 0;
  /** The first turn whose episode has to be made again. */
  private staleFrom = Infinity;
  private readonly titles: Titles;
  private readonly cursor: Cursor;

  constructor(private readonly conversation: Conversation) {
    this.titles = new Titles(conversation);
    const grew = ({ turn }: { turn: number }): void => this.outdate(turn - 1);
    const revised = (event: HistoryEvent): void => this.noteClear(conversation.layouts.get(event)!.clearedThrough);
    this.cursor = conversation.cursor({
      prompt: grew,
      reply: grew,
      episode: grew,
      toolResult: ({ turn }) => this.forget(turn),
      rewind: ({ abandoned, revived }) => [...abandoned, ...revived].forEach((n) => this.forget(n)),
      rewrite: revised,
      undo: revised,
      redo: revised,
      ...ignoring('start', 'toolStarted', 'note', 'stop', 'request', 'settings', 'dropThinking'),
      ...ignoring('pin', 'unpin', 'proposal', 'withdraw', 'dismiss'),
    });
  }

  /** Every turn is in exactly one. Only an episode that changes is replaced, so that a view can tell by identity. */
  get all(): readonly Episode[] {
    this.catchUp();
    return this.episodes;
  }

  /** Where the newest work stands. Unlike `all`, this and `startsAfter` make no title. */
  get latest(): Latest {
    const [from = 1, before = 1] = this.startsAfter(0, 2).toReversed();
    const { progress, answered, explored, isBroken, isEstablished } = this.open;
    // After a split or a join, the user's word stands in place of what was found.
    if (from !== this.found.at(-1)) return { from, sureFrom: from, progress, answered, isBroken };
    const isSure =
      isEstablished || this.starts.get(from)?.isSure !== false || this.conversation.episodeStarts.has(from);
    return { from, sureFrom: isSure ? from : before, progress, answered, isBroken, explored };
  }

  /** The first turns of the latest episodes. The user's word is laid over what was found, so that a split or a join moves no other. */
  startsAfter(turn: number, most = Infinity): number[] {
    this.follow();
    const { episodeStarts, turns } = this.conversation;
    const latest = this.found.slice(-most - episodeStarts.size);
    const found = latest.slice(latest.findLastIndex((n) => n <= turn) + 1);
    const chosen = [...found, ...episodeStarts.keys()].filter((n) => episodeStarts.get(n) !== false);
    const starts = new Set([1, ...chosen, ...this.afterClears]);
    return [...starts]
      .filter((n) => turn < n && n <= turns.length)
      .toSorted((a, b) => a - b)
      .slice(-most);
  }

  /** How the episode that starts here was found. Undefined if the user began it. */
  startAt(turn: number): Start | undefined {
    return this.starts.get(turn);
  }

  /** True once it has followed every turn. */
  catchUp(shouldPause?: () => boolean): boolean {
    return this.follow(shouldPause) && (this.staleFrom === Infinity || this.remake(shouldPause));
  }

  private follow(shouldPause?: () => boolean): boolean {
    if (!this.cursor.catchUp(shouldPause)) return false;
    const { turns } = this.conversation;
    const complete = turns.length - Number(unansweredCalls(turns.at(-1)).length > 0);
    while (this.followed < complete) {
      this.followNext();
      if (shouldPause?.()) return false;
    }
    return true;
  }

  private followNext(): void {
    const turn = this.conversation.turns[this.followed++]!;
    const isAfterClear = turn.n !== this.found.at(-1) && this.afterClears.includes(turn.n);
    const start = isAfterClear ? { turn: turn.n } : this.open.follow(turn);
    if (!start) return;
    this.found.push(start.turn);
    this.starts.set(start.turn, start);
    this.open = new OpenEpisode();
    this.followed = start.turn - 1;
    this.outdate(start.turn - 1);
  }

  private remake(shouldPause?: () => boolean): boolean {
    const { conversation, episodes, staleFrom } = this;
    const kept = episodes.slice(0, episodes.findLastIndex(({ to }) => to < staleFrom) + 1);
    const old = new Map(episodes.slice(kept.length).map((episode) => [episode.from, episode]));
    const starts = this.startsAfter(kept.at(-1)?.to ?? 0);
    for (const [index, from] of starts.entries()) {
      const to = (starts[index + 1] ?? conversation.turns.length + 1) - 1;
      const concluded = to < conversation.turns.length || to <= conversation.clearedThrough;
      const title = this.titles.of({ from, to });
      const was = old.get(from);
      const isSame = was?.to === to && was.concluded === concluded && was.title === title;
      kept.push(isSame ? was : { from, to, title, concluded });
      if (index === starts.length - 1 || !shouldPause?.()) continue;
      this.episodes = [...kept, ...episodes.filter((episode) => episode.from > to)];
      this.staleFrom = to + 1;
      return false;
    }
    this.episodes = kept;
    this.staleFrom = Infinity;
    return true;
  }

  private noteClear(through: number): void {
    const before = this.afterClears.at(-1) ?? 1;
    if (before === through + 1) return;
    this.afterClears = [...this.afterClears.filter((n) => n <= through), through + 1];
    const first = before < through + 1 ? through + 1 : through + 2;
    this.forget(first);
    this.outdate(Math.min(before, through));
  }

  /** A turn has changed. Any boundary may rest on it, if it was followed. */
  private forget(turn: number): void {
    this.outdate(turn);
    if (turn > this.followed && this.found.at(-1)! <= turn) return;
    this.found = [1];
    this.starts.clear();
    this.open = new OpenEpisode();
    this.followed = 0;
    this.outdate(0);
  }

  private outdate(turn: number): void {
    this.staleFrom = Math.min(this.staleFrom, turn);
  }
}
