// Which turns a squash at a boundary should take.

import { isScratch } from '../activity/project-paths';
import type { Conversation } from '../conversation/conversation';
import type { Range } from '../conversation/parts';
import { rangeTokens } from '../conversation/range';
import type { Trigger } from './advice';

/** What it is worth, in tokens of context, not to have to read again a file that has just been used. */
const FILE_WORTH = 10_000;
/** The chance that a file is edited next halves with this many turns since its last use. */
const HALF_LIFE_TURNS = 10;
const RECENT_TURNS = 4 * HALF_LIFE_TURNS;
/** However many files were opened, only a few of them will be edited. */
const MOST_FILES = 4;
/** A turn that is kept after the cut is not freed, and is also written to the cache again. */
const KEPT_WEIGHT = 3;

export interface SparingRange extends Range {
  /** The tokens that it frees, less what the files that it drops and the turns that it keeps are worth. */
  worth: number;
}

interface FileUse {
  /** The last turn that used it. */
  turn: number;
  isEdited: boolean;
}

/** Ends the range early where that keeps recently used files in the context for little. */
export function spareFiles(conversation: Conversation, { from, to }: Range, trigger: Trigger): SparingRange {
  // Once work is done, a file that it only read was for reference.
  const isDone = trigger === 'milestone' || trigger === 'resolved';
  const lastUses = filesAround(conversation, to)
    .filter(({ turn, isEdited }) => from <= turn && turn <= to && (isEdited || !isDone))
    .map(({ turn }) => turn);
  const endingAt = (end: number): SparingRange => {
    const dropped = lastUses.reduce((sum, turn) => sum + (turn <= end ? 0.5 ** ((to - turn) / HALF_LIFE_TURNS) : 0), 0);
    const kept = rangeTokens(conversation, { from: end + 1, to });
    const lost = kept * KEPT_WEIGHT + Math.min(dropped, MOST_FILES) * FILE_WORTH;
    return { from, to: end, worth: rangeTokens(conversation, { from, to }) - lost };
  };
  return [...new Set(lastUses)]
    .filter((turn) => turn > from)
    .map((turn) => endingAt(turn - 1))
    .reduce((best, cut) => (cut.worth > best.worth ? cut : best), endingAt(to));
}

/** What a shell command reads is almost never edited next, and nor is a scratch file. */
function filesAround(conversation: Conversation, middle: number): FileUse[] {
  const uses = new Map<string, FileUse>();
  for (const turn of conversation.turnsIn({ from: Math.max(1, middle - RECENT_TURNS), to: middle + RECENT_TURNS })) {
    if (turn.kind !== 'reply') continue;
    for (const { reads = [], writes = [], target } of turn.event.calls) {
      if (reads.includes(target)) uses.set(target, { turn: turn.n, isEdited: uses.get(target)?.isEdited ?? false });
      for (const path of writes) uses.set(path, { turn: turn.n, isEdited: true });
    }
  }
  return [...uses].filter(([path]) => !isScratch(path)).map(([, use]) => use);
}
