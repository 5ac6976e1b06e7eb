import type { Conversation } from './conversation';
import type { LogEvent } from './events';

/** A conversation together with the place where its events are kept: one of our files, a transcript, or memory. */
export interface Log {
  readonly path: string;
  readonly conversation: Conversation;
  /** Stores the events, all or none, and only then applies them. Throws an error for the user if it cannot. */
  append(...events: LogEvent[]): void;
  /** Keeps other windows from appending until it is released. Throws if an append would be refused now. */
  hold?(): () => void;
  /** Another window or program holds it. */
  readonly isHeldElsewhere?: boolean;
  /** Reports what others write to it, until the result is called. */
  follow?(listener: LogListener): () => void;
  /** The lines that could not be read, in order. */
  readonly skipped?: readonly { line: number; reason: string }[];
  subagentOf?(turn: number, callId: string): (() => Promise<Log>) | undefined;
}

export interface LogListener {
  grew(): void;
  /** Another window has begun to work on it. */
  held?(): void;
  /** What was read no longer holds. This log has the conversation as it is now. */
  replaced(log: Log): void;
  failed(error: unknown): void;
}

export function memoryLog(conversation: Conversation): Log {
  return { path: '', conversation, append: (...events) => events.forEach((event) => conversation.apply(event)) };
}
