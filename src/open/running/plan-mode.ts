// What the model is told of plan mode, and what the log then shows of it.

import { hasTool } from '../../agent/tools/tool';
import type { Conversation } from '../../conversation/conversation';
import { resultOf } from '../../conversation/turn';
import type { Note } from './attachments';

/** It speaks of one prompt, since the user can leave plan mode by the picker, and the model is not told of that. */
export function planModeNote(conversation: Conversation): Note {
  const text = hasTool(conversation, 'plan')
    ? 'Plan mode is on for this prompt, until the user approves a plan. Read and search, change nothing, and end by calling plan.'
    : 'Plan mode is on for this prompt. Read and search, change nothing, and answer with a plan.';
  return { text, planMode: true };
}

/** Its last prompt was sent in plan mode, and no plan has been approved since. A log can only restrict, never approve. */
export function wasLeftPlanning({ turns }: Conversation): boolean {
  const last = turns.findLast((turn) =>
    turn.kind === 'prompt'
      ? !turn.abandoned
      : turn.event.calls.some(({ id, tool }) => tool === 'plan' && resultOf(turn, id)?.outcome === 'ok'),
  );
  return last?.notes.some(({ planMode }) => planMode) ?? false;
}
