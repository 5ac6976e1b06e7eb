import type { Conversation } from '../conversation/conversation';
import type { LogEvent } from '../conversation/events';

/** A conversation together with the place where its events are kept. */
export interface Journal {
  readonly path: string;
  readonly conversation: Conversation;
  /** Stores the events, all or none, and only then applies them. Throws an error for the user if it cannot. */
  append(...events: LogEvent[]): void;
  close(): void;
}
