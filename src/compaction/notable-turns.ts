// The few turns that every conclusion must look at, however long ago they were.

import { roleOf } from '../activity/roles';
import type { Conversation } from '../conversation/conversation';
import type { Turn } from '../conversation/turn';

export const SQUASH_CALL_PREFIX = 'squash_';
const TODO_ROLES = new Set(['setTodos', 'addTodo', 'updateTodo']);

export function isTodoTool(tool: string): boolean {
  return TODO_ROLES.has(roleOf(tool) ?? '');
}

export function notableTurns(conversation: Conversation): NotableTurns {
  return conversation.reader(NotableTurns).catchUp();
}

class NotableTurns {
  readonly withTodos: Turn[] = [];
  /** The ids of calls that a conclusion's call could be mistaken for. */
  readonly squashIds = new Set<string>();
  private read = 0;

  constructor(private readonly conversation: Conversation) {}

  catchUp(): this {
    for (const turn of this.conversation.turns.slice(this.read)) {
      const calls = turn.kind === 'reply' ? turn.event.calls : [];
      if (calls.some(({ tool }) => isTodoTool(tool))) this.withTodos.push(turn);
      for (const { id } of calls) if (id.startsWith(SQUASH_CALL_PREFIX)) this.squashIds.add(id);
    }
    this.read = this.conversation.turns.length;
    return this;
  }
}
