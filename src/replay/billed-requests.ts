// A squashed copy, a fork and a resumed session each repeat requests of the file that they came from.

import type { Conversation } from '../conversation/conversation';
import type { RequestEvent } from '../conversation/events';

export class BilledRequests {
  private readonly known = new Set<string>();

  /** The conversation's requests that an earlier one had too. A copy keeps a request's time, usage and reply. */
  repeatedIn({ events }: Conversation): Set<RequestEvent> {
    const identities = events.flatMap((event, index) => {
      if (event.type !== 'request') return [];
      const next = events[index + 1];
      const reply = next?.type === 'reply' ? [next.title, next.calls[0]?.id] : [];
      return { event, identity: JSON.stringify([event.at, event.model, event.usage, reply]) };
    });
    const repeated = identities.filter(({ identity }) => this.known.has(identity));
    for (const { identity } of identities) this.known.add(identity);
    return new Set(repeated.map(({ event }) => event));
  }
}
