// What the client has taken in since the model's last request: a prompt typed in mid-turn, or news of a background job.
// It is no row, but rides on the last one, and it reaches the transcript a moment later than that row.

import { textOf } from '../conversation/blocks';
import type { FedLog } from '../transcripts/folding/fed-log';
import { resultBlocks } from '../transcripts/lines/content';
import type { Appending } from './client/mod-api';

export class UnreadDeliveries {
  private deliveries: Appending[] = [];

  add(delivery: Appending): void {
    this.deliveries.push(delivery);
  }

  clear(): void {
    this.deliveries = [];
  }

  areIn(log: FedLog): boolean {
    return this.deliveries.every(({ uuid }) => log.hasLine(uuid));
  }

  /** Those that are no turn, in the client's own words, which say that they are not the user's. */
  news(log: FedLog): string[] {
    return this.deliveries.flatMap(({ uuid, message }) =>
      log.isPrompt(uuid) ? [] : textOf(resultBlocks(message.content)) || [],
    );
  }
}
