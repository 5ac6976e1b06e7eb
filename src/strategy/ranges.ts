// Which turns a squash at a boundary should take.

import type { Conversation } from '../conversation/conversation';
import type { Range } from '../conversation/events';
import { rangeTokens } from '../conversation/range';

/** A file that was opened or edited this few turns before a boundary may be about to be edited. */
const RECENT_TURNS = 20;
/** What it is worth, in tokens of context, not to have to read such a file again. */
const FILE_WORTH = 10_000;
/** However many files were opened, only a few of them will be edited. */
const MOST_FILES = 4;
/** A turn that is kept after the cut is not freed, and is also written to the cache again. */
const KEPT_WEIGHT = 3;

export interface Cut extends Range {
  /** The tokens that it frees, less what the files that it drops and the turns that it keeps are worth. */
  worth: number;
}

/** Ends the range early where that keeps recently used files in the context for little. */
export function spareFiles(conversation: Conversation, { from, to }: Range): Cut {
  const recent = recentFiles(conversation, Math.max(from, to - RECENT_TURNS));
  const endingAt = (end: number): Cut => {
    const dropped = Math.min(recent.filter((turn) => turn <= end).length, MOST_FILES);
    const kept = rangeTokens(conversation, { from: end + 1, to });
    return {
      from,
      to: end,
      worth: rangeTokens(conversation, { from, to }) - kept * KEPT_WEIGHT - dropped * FILE_WORTH,
    };
  };
  return recent
    .filter((turn) => from < turn && turn <= to)
    .map((turn) => endingAt(turn - 1))
    .reduce((best, cut) => (cut.worth > best.worth ? cut : best), endingAt(to));
}

/** For each recently used file, the last turn that used it. What a shell command reads is almost never edited next. */
function recentFiles(conversation: Conversation, from: number): number[] {
  const lastUse = new Map<string, number>();
  for (const turn of conversation.turnsIn({ from, to: from + 2 * RECENT_TURNS })) {
    if (turn.kind !== 'reply') continue;
    for (const { reads = [], writes = [], target } of turn.event.calls) {
      for (const path of [...reads.filter((read) => read === target), ...writes]) lastUse.set(path, turn.n);
    }
  }
  return [...lastUse.values()];
}

/** Follows which turns the user wants left alone. */
export class Refusals {
  private readonly squashEnds: number[] = [];
  private eventsSeen = 0;
  private through = 0;

  constructor(private readonly conversation: Conversation) {}

  /** The last turn that was cleared, dismissed, or squashed and then brought back. */
  get lastTurn(): number {
    const { conversation } = this;
    for (; this.eventsSeen < conversation.events.length; this.eventsSeen++) {
      const event = conversation.events[this.eventsSeen]!;
      if (event.type === 'squash' && event.author !== 'claude-code') this.squashEnds.push(event.to);
      else if (event.type === 'rewind') this.squashEnds.length = 0;
      else if (event.type === 'undo' || event.type === 'restore' || event.type === 'redo') this.through = -1;
    }
    if (this.through < 0) {
      const isBack = (turn: number): boolean => turn > conversation.clearedThrough && !conversation.conclusionAt(turn);
      this.through = this.squashEnds.reduce((last, turn) => (turn > last && isBack(turn) ? turn : last), 0);
    }
    return conversation.dismissed.reduce(
      (last, { to }) => Math.max(last, to),
      Math.max(this.through, conversation.clearedThrough),
    );
  }
}
