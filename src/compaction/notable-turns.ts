// The few turns that a conclusion must look at however old they are, so that a merge need not walk through them all.

import { roleOf } from '../activity/roles';
import type { Conversation } from '../conversation/conversation';
import { type Cursor, ignoring } from '../conversation/cursor';
import type { ToolResultEvent } from '../conversation/events';
import type { Range } from '../conversation/parts';
import type { Turn } from '../conversation/turn';

export const SQUASH_CALL_PREFIX = 'squash_';
const TODO_ROLES = new Set(['setTodos', 'addTodo', 'updateTodo']);

/** `spoken` turns are prompts, and replies whose results may hold the user's words. */
type Kind = 'spoken' | 'todo' | 'revert' | 'gives';

export function isTodoTool(tool: string): boolean {
  return TODO_ROLES.has(roleOf(tool) ?? '');
}

export class NotableTurns {
  private readonly lists: Record<Kind, Turn[]> = { spoken: [], todo: [], revert: [], gives: [] };
  private readonly squashIds = new Set<string>();
  private readonly cursor: Cursor;

  constructor(private readonly conversation: Conversation) {
    this.cursor = conversation.cursor({
      prompt: ({ turn }) => this.add('spoken', turn),
      reply: ({ turn, calls }) => {
        if (calls.some(({ tool }) => isTodoTool(tool))) this.add('todo', turn);
        if (calls.some(({ tool }) => roleOf(tool) === 'question')) this.add('spoken', turn);
        for (const { id } of calls) if (id.startsWith(SQUASH_CALL_PREFIX)) this.squashIds.add(id);
      },
      toolResult: ({ turn, outcome, saidBlocks }: ToolResultEvent) =>
        (outcome === 'denied' || saidBlocks) && this.add('spoken', turn),
      note: ({ turn, revert, gives }) => {
        if (revert) this.add('revert', turn);
        if (gives) this.add('gives', turn);
      },
      ...ignoring('start', 'toolStarted', 'stop', 'request', 'settings', 'dropThinking', 'rewind', 'rewrite'),
      ...ignoring('undo', 'redo', 'pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
    });
  }

  in(kind: Kind, { from, to }: Range): Turn[] {
    this.cursor.catchUp();
    return this.lists[kind].filter(({ n, abandoned }) => from <= n && n <= to && !abandoned);
  }

  /** For an id that begins as those of conclusions do. */
  hasSquashCall(id: string): boolean {
    this.cursor.catchUp();
    return this.squashIds.has(id);
  }

  /** In a transcript, a result can arrive after later turns. */
  private add(kind: Kind, n: number): void {
    const list = this.lists[kind];
    const before = list.findLastIndex((turn) => turn.n <= n);
    const turn = this.conversation.turn(n);
    if (turn && list[before] !== turn) list.splice(before + 1, 0, turn);
  }
}
