// Where the lines of the subagent that a call started are.

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { ToolUseBlock } from '../../conversation/blocks';
import type { Conversation } from '../../conversation/conversation';
import type { Source } from './source';

/** An id from a transcript becomes part of a path. */
const PLAIN_ID = /^[\w-]{1,128}$/;

export function subagentFile(path: string, { thread }: Source, callId: string): string | undefined {
  const agentId = thread.calls.agents.get(callId);
  if (!agentId || !PLAIN_ID.test(agentId)) return undefined;
  const sessions = [basename(path, '.jsonl'), ...[...thread.sessions].filter((id) => PLAIN_ID.test(id))];
  return [...sessions.map((session) => join(session, 'subagents')), '']
    .map((folder) => join(dirname(path), folder, `agent-${agentId}.jsonl`))
    .find((candidate) => existsSync(candidate));
}

/** Only its prompt ties an inline chain to its call. Calls with the same prompt take their chains in order. */
export function inlineChain(conversation: Conversation, { sidechains }: Source, callId: string): string | undefined {
  if (sidechains.roots.size === 0) return undefined;
  const delegations = conversation.turns.flatMap((turn) =>
    turn.kind === 'reply' && turn.event.calls.some(({ kind }) => kind === 'delegate')
      ? turn.event.body.content.filter((block): block is ToolUseBlock => block.type === 'tool_use')
      : [],
  );
  const prompt = delegations.find(({ id }) => id === callId)?.input.prompt;
  if (typeof prompt !== 'string') return undefined;
  const place = delegations.filter(({ input }) => input.prompt === prompt).findIndex(({ id }) => id === callId);
  return sidechains.roots.get(prompt)?.[place];
}
