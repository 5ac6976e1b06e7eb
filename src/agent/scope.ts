import type { Catalog } from '../cache/catalog';
import type { Conversation } from '../conversation/conversation';
import type { LogEvent } from '../conversation/events';
import type { Recorder } from '../recording';

/** What the agent needs of the conversation that it works in. */
export interface Scope {
  readonly conversation: Conversation;
  readonly recorder: Recorder;
  readonly catalog: Catalog;
  append(...events: LogEvent[]): void;
  now(): number;
}
