// The sentences that tell the user why turns are left alone. Each names the one cause that holds.

import type { Conversation } from '../conversation/conversation';
import { oneLine, plural } from '../conversation/format';
import { lastHeldTurn } from './held';
import { isBroken } from './work/checks';
import { blockerOf, type Progress } from './work/progress';

const CHECK_LENGTH = 60;

/** A call that is merely running has no sentence, which would come and go with every call. */
export function whyBlocked(progress: Progress): string | undefined {
  switch (blockerOf(progress)) {
    case 'debugging':
      return `Debugging: ${openFault(progress)}.`;
    case 'incomplete':
      return `The task is incomplete: ${looseEnd(progress)}.`;
    case 'implementing':
      return 'Mid-implementation: the latest edits have not been committed or handed over.';
    case 'reviewing':
      return 'A code review is in progress.';
    case undefined:
      return undefined;
  }
}

function openFault({ failures }: Progress): string {
  const failure = failures.findLast(isBroken) ?? failures.at(-1);
  return failure
    ? `“${oneLine(failure.key, CHECK_LENGTH)}” failed and has not passed since`
    : 'you reported a fault, and no fix is confirmed';
}

function looseEnd({ openTodos, awaited, jobs, interrupted }: Progress): string {
  if (openTodos > 0) return `${plural(openTodos, 'to-do item')} still open`;
  if (awaited > 0 || jobs.length > 0) return 'work in the background has not ended';
  return interrupted
    ? 'it was interrupted, denied or stopped by a conflict'
    : 'the agent is going on after work in the background';
}

/** While turns that the user has had their say on are in the context, they may be most of it. */
export function whyHeld(conversation: Conversation): string | undefined {
  const last = lastHeldTurn(conversation);
  return last > conversation.clearedThrough && !conversation.conclusionAt(last)
    ? `Turns up to ${last} are left to you, since you dismissed, undid or queued their squash.`
    : undefined;
}
