import { MODELS } from '../../models/known-models';
import { type Cursor, ignoring } from '../../conversation/cursor';
import type { RequestEvent } from '../../conversation/events';
import type { Engine } from '../../engine';

/** What has been spent since some moment. A request at an unknown price counts at the dearest known one. */
export class Spending {
  private total = 0;
  private readonly cursor: Cursor;

  constructor({ conversation, catalog }: Engine) {
    const request = ({ model, usage }: RequestEvent): void => {
      this.total +=
        catalog.dollars(model, usage) ?? Math.max(...MODELS.map(({ id }) => catalog.dollars(id, usage) ?? 0));
    };
    const handlers = {
      request,
      ...ignoring('start', 'prompt', 'reply', 'toolStarted', 'toolResult', 'note', 'stop', 'settings', 'dropThinking'),
      ...ignoring('rewrite', 'undo', 'redo', 'rewind', 'pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
    };
    this.cursor = conversation.cursor(handlers, conversation.events.length);
  }

  dollars(): number {
    this.cursor.catchUp();
    return this.total;
  }
}
