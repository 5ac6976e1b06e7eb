// How every reader of a log learns of its events.

import type { EventOf, LogEvent } from './events';

type EventType = LogEvent['type'];

/** One for every type, so that a new kind of event does not compile until each reader has said what it means to it. */
export type Handlers = { [Type in EventType]: ((event: EventOf<Type>) => void) | null };

/** Events between two looks at the clock. */
const STRIDE = 64;

export function ignoring<Type extends EventType>(...types: Type[]): Record<Type, null> {
  return Object.fromEntries(types.map((type) => [type, null])) as Record<Type, null>;
}

/** Hands each event to a reader once, in order, when the reader asks. So a reader that nobody uses costs nothing. */
export class Cursor {
  constructor(
    private readonly events: readonly LogEvent[],
    private readonly handlers: Handlers,
    private next = 0,
  ) {}

  /** True once every event has been handed over. */
  catchUp(shouldPause?: () => boolean): boolean {
    while (this.next < this.events.length) {
      const event = this.events[this.next++]!;
      (this.handlers[event.type] as ((event: LogEvent) => void) | null)?.(event);
      if (this.next % STRIDE === 0 && shouldPause?.()) return false;
    }
    return true;
  }
}
