import * as z from 'zod';
import { recallForAgent } from '../compaction/recall/search-turns';
import { WordIndex } from '../compaction/recall/word-index';
import type { Conversation } from '../conversation/conversation';
import { inSlices } from '../storage/pace';

const Input = z.object({ query: z.string().optional(), turn: z.int().optional(), offset: z.int().optional() });

/** The first search reads every body. This does that a slice at a time, so that the editor stays responsive. */
export function indexTurns(conversation: Conversation, signal?: AbortSignal): Promise<void> {
  return inSlices((shouldPause) => signal?.aborted || conversation.reader(WordIndex).catchUp(shouldPause));
}

export async function recall(conversation: Conversation, input: unknown): Promise<{ text: string; isError: boolean }> {
  const parsed = Input.safeParse(input);
  if (!parsed.success) return { text: z.prettifyError(parsed.error), isError: true };
  if (parsed.data.query) await indexTurns(conversation);
  return recallForAgent(conversation, parsed.data);
}
