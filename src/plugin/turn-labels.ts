// The number of the reply whose calls have just been answered, as the transcript reader will give it.

import type { Client } from './client/claude-client';
import type { CurrentConversation } from './current-conversation';

export class TurnLabels {
  private last: { callId: string; n: number } | undefined;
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
    const last = this.requests === 1 ? this.last : undefined;
    if (!last) await current.readToCall(client, callId);
    const { log } = current.transcript;
    // A comment that the user gave with an approval is a prompt too, and shows only in the transcript.
    const n = log.turnOfCall(callId) ?? (last && Math.max(log.turnOfCall(last.callId) ?? last.n, log.lastPrompt) + 1);
    this.last = n === undefined ? undefined : { callId, n };
    this.requests = 0;
    return n;
  }
}
