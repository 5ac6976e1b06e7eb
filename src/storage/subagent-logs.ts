// The logs of a conversation's subagents lie in a folder beside its own, so they are never listed as conversations.

import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Conversation } from '../conversation/conversation';

const ENDING = '.subagents';

export function subagentFolder(path: string): string {
  return path + ENDING;
}

/** Named by the call's place, since its id is the model's text. */
export function subagentPath(path: string, conversation: Conversation, n: number, callId: string): string {
  const turn = conversation.turn(n);
  const index = turn?.kind === 'reply' ? turn.event.calls.findIndex(({ id }) => id === callId) : -1;
  return join(subagentFolder(path), `${n}-${index + 1}.jsonl`);
}

/** For a fork, which must still open them once the original is deleted. */
export async function copySubagentLogs(from: string, to: string, throughTurn: number): Promise<void> {
  const folder = subagentFolder(from);
  const filter = (path: string): boolean =>
    path === folder || (path.endsWith('.jsonl') && Number.parseInt(basename(path)) <= throughTurn);
  if (existsSync(folder)) await cp(folder, subagentFolder(to), { recursive: true, filter });
}

/** Undefined for a log that is not a subagent's, or that was moved away from its parent. */
export function parentPath(path: string): string | undefined {
  const folder = dirname(path);
  const parent = folder.slice(0, -ENDING.length);
  return folder.endsWith(ENDING) && existsSync(parent) ? parent : undefined;
}
