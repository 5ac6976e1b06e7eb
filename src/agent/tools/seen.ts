import type { Conversation } from '../../conversation/conversation';

const indexes = new WeakMap<Conversation, { next: number; hashes: Map<string, string> }>();

/** The hash of a file as the agent last saw it. It comes from the log and not the context, so a squash loses nothing. */
export function seenHash(conversation: Conversation, path: string): string | undefined {
  const index = indexes.get(conversation) ?? { next: 0, hashes: new Map<string, string>() };
  indexes.set(conversation, index);
  for (; index.next < conversation.events.length; index.next++) {
    const event = conversation.events[index.next]!;
    if (event.type !== 'toolResult' && event.type !== 'note') continue;
    for (const file of event.seen ?? []) index.hashes.set(file.path, file.hash);
  }
  return index.hashes.get(path);
}
