import type { Conversation } from '../../../conversation/conversation';
import { type Cursor, ignoring } from '../../../conversation/cursor';
import type { SeenFile } from '../../../conversation/parts';

/** The hash of each file as the agent last saw it. It comes from the log and not the context, so a squash loses nothing. */
export class SeenFiles {
  private readonly last = new Map<string, { hash: string; turn: number }>();
  private readonly cursor: Cursor;

  constructor(private readonly conversation: Conversation) {
    const see = ({ seen = [], turn }: { seen?: SeenFile[]; turn: number }): void =>
      seen.forEach(({ path, hash }) => this.last.set(path, { hash, turn }));
    this.cursor = conversation.cursor({
      toolResult: see,
      note: see,
      ...ignoring('start', 'prompt', 'reply', 'toolStarted', 'stop', 'request', 'settings', 'dropThinking'),
      ...ignoring('rewrite', 'undo', 'redo', 'rewind', 'pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
    });
  }

  hashOf(path: string): string | undefined {
    this.cursor.catchUp();
    // What a conclusion carries counts only while it stands: after an undo, the agent has never seen that text.
    const carried = this.conversation.conclusions.flatMap(({ squash }) => squash.carried ?? []);
    let newest: { hash?: string; turn: number } | undefined = this.last.get(path);
    for (const file of carried) if (file.path === path && file.hash && file.turn >= (newest?.turn ?? 0)) newest = file;
    return newest?.hash;
  }
}
