// Where work is over, and what to call that. Only later turns make it certain.

import { wordsOf } from '../compaction/text/passages';
import type { Conversation } from '../conversation/conversation';
import { rangeTokens } from '../conversation/range';
import { Episodes } from './episodes/episodes';
import { asks } from './episodes/requests';
import { blockerOf, type Result } from './work/progress';
import { Work } from './work/work';
import type { Trigger } from './advice';

/** Less reading than this is part of the change or the discussion that it belongs to. */
const LEAST_EXPLORED_TOKENS = 20_000;

interface Name {
  trigger: Trigger;
  reason: string;
}

export interface Ending extends Name {
  /** The last turn of the work. */
  to: number;
  /** Nothing that has happened since confirms it. */
  isGuess?: boolean;
}

const ANSWERED: Name = { trigger: 'explored', reason: 'exploration complete, question answered' };
const EXPLORED: Name = { trigger: 'explored', reason: 'exploration complete' };
const SWITCHED: Name = { trigger: 'switched', reason: 'left behind for an unrelated task' };
const NAMES: Record<Result, Name> = {
  planned: { trigger: 'planned', reason: 'plan written down' },
  edited: { trigger: 'milestone', reason: 'changes made, other work has begun' },
  tested: { trigger: 'milestone', reason: 'tests pass' },
  committed: { trigger: 'milestone', reason: 'work committed' },
  reviewed: { trigger: 'milestone', reason: 'review delivered' },
  fixed: { trigger: 'resolved', reason: 'bug resolved, tests pass' },
  accepted: { trigger: 'resolved', reason: 'bug resolved, fix accepted' },
};

/** The end of all that is certainly over: the concluded episodes, and the exploration that led to the open one's edits. */
export function concludedEnding(conversation: Conversation): Ending | undefined {
  const { from, sureFrom, explored: to = 0, isBroken } = conversation.reader(Episodes).latest;
  if (!isBroken && rangeTokens(conversation, { from, to }) >= LEAST_EXPLORED_TOKENS)
    return { ...(conversation.reader(Work).resultAt(to) === 'planned' ? NAMES.planned : EXPLORED), to };
  return sureFrom > 1 ? endingBefore(conversation, sureFrom) : undefined;
}

/** Of the episode before the one that starts at this turn. */
export function endingBefore(conversation: Conversation, start: number): Ending {
  const { isUnrelated, after } = conversation.reader(Episodes).startAt(start) ?? {};
  const name = isUnrelated ? SWITCHED : after ? NAMES[after] : ANSWERED;
  return { ...name, to: start - 1 };
}

/** The agent has answered, and has something to show. Whether the next prompt goes on with it, only its reader can tell. */
export function likelyEnding(conversation: Conversation): Ending | undefined {
  const { progress, answered } = conversation.reader(Episodes).latest;
  if (!answered?.turn) return undefined;
  // A prompt that accepts a fix is a result too.
  const shown = progress.run.hasResult ? progress : answered;
  if (blockerOf(shown)) return undefined;
  const { result, run } = shown;
  // The answer stays, since it is what the user replies to.
  const guess = { to: answered.turn.n - 1, isGuess: true };
  if (result && run.hasResult) return result === 'edited' ? undefined : { ...NAMES[result], ...guess };
  const isExplored = (run.readTokens ?? 0) >= LEAST_EXPLORED_TOKENS && !asks(wordsOf(answered.turn));
  return isExplored ? { ...ANSWERED, ...guess } : undefined;
}
