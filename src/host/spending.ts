import { MODELS } from '../cache/models';
import type { OpenConversation } from './open-conversation';

/** What has been spent since some moment. A request at an unknown price counts at the dearest known one. */
export class Spending {
  private seen: number;
  private total = 0;

  constructor(private readonly open: OpenConversation) {
    this.seen = open.conversation.events.length;
  }

  get dollars(): number {
    const { conversation, catalog } = this.open;
    for (const event of conversation.events.slice(this.seen)) {
      if (event.type !== 'request') continue;
      const dearest = (): number => Math.max(...MODELS.map(({ id }) => catalog.dollars(id, event.usage) ?? 0));
      this.total += catalog.dollars(event.model, event.usage) ?? dearest();
    }
    this.seen = conversation.events.length;
    return this.total;
  }
}
