// The number of the reply whose calls have just been answered, as the transcript reader will give it.

import type { Client } from './client/claude-client';
import type { CurrentConversation } from './current-conversation';

export class TurnLabels {
  private last: number | undefined;
  private requests = 0;

  /** Something other than a reply has joined the conversation, and only the reader knows whether it is a turn. */
  interrupt(): void {
    this.last = undefined;
  }

  requesting(): void {
    this.requests++;
  }

  /** The reply may not be in the file yet. If nothing else has happened since the last, there is no need to wait for it. */
  async numberOf(client: Client, current: CurrentConversation, callId: string): Promise<number | undefined> {
    const follows = this.requests === 1 && this.last !== undefined;
    const transcript = follows ? current.transcript : await current.follow(client);
    if (!follows) await transcript.readUntil(client, (log) => log.turnOfCall(callId) !== undefined);
    this.last = transcript.log.turnOfCall(callId) ?? (follows ? this.last! + 1 : undefined);
    this.requests = 0;
    return this.last;
  }
}
