// Reads the files that a conclusion carries, by the very call that the agent would make.

import type { FileReader } from '../../../compaction/carried/carrying';
import { textOf } from '../../../conversation/blocks';
import type { Conversation } from '../../../conversation/conversation';
import { judge, type Rules } from '../../permissions/judge';
import type { Toolbox } from '../toolbox';

const TIMEOUT_MS = 5_000;

/** A file that would need the user's word is left for the agent to ask for. */
export function carriedReader(conversation: Conversation, toolbox: () => Toolbox, rules: () => Rules): FileReader {
  return async (input) => {
    const call = await toolbox().prepare({ type: 'tool_use', id: '', name: 'read', input: { ...input } }, conversation);
    if (judge(call, rules()).verdict !== 'allow') return undefined;
    const { content, whole, isError, seen } = await call.run(AbortSignal.timeout(TIMEOUT_MS), () => undefined);
    // A folder, or a file too large to edit, has no hash.
    const hash = seen?.[0]?.hash;
    if (isError || !hash || content.some(({ type }) => type !== 'text')) return undefined;
    // What is sent may only point at an earlier read, which is about to be squashed.
    const text = whole ?? textOf(content);
    // Another client checks its edits in its own way.
    return { text, hash: conversation.start.source === 'agent' ? hash : undefined };
  };
}
