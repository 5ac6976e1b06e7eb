import type { Conversation } from '../../../conversation/conversation';
import { type Cursor, ignoring } from '../../../conversation/cursor';
import type { SeenFile } from '../../../conversation/parts';

/** The hash of each file as the agent last saw it. It comes from the log and not the context, so a squash loses nothing. */
export class SeenFiles {
  private readonly hashes = new Map<string, string>();
  private readonly cursor: Cursor;

  constructor(conversation: Conversation) {
    const see = ({ seen = [] }: { seen?: SeenFile[] }): void =>
      seen.forEach(({ path, hash }) => this.hashes.set(path, hash));
    this.cursor = conversation.cursor({
      toolResult: see,
      note: see,
      ...ignoring('start', 'prompt', 'reply', 'toolStarted', 'stop', 'request', 'settings', 'dropThinking'),
      ...ignoring('rewrite', 'undo', 'redo', 'rewind', 'pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
    });
  }

  hashOf(path: string): string | undefined {
    this.cursor.catchUp();
    return this.hashes.get(path);
  }
}
