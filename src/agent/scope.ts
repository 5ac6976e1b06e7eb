import type { Draft } from '../compaction/draft';
import type { Conversation } from '../conversation/conversation';
import type { LogEvent, NoteEvent, Range, SeenFile } from '../conversation/events';
import type { Recorder } from '../recording';

/** What the agent needs of the conversation that it works in. */
export interface Scope {
  readonly conversation: Conversation;
  readonly recorder: Recorder;
  /** The model's window, in tokens. */
  readonly window: number;
  append(...events: LogEvent[]): void;
  draftInSlices(range: Range): Promise<Draft>;
  now(): number;
}

/** A note from the host, on the last turn. Quoted content cannot close the tag and go on as the user. */
export function noteEvent(scope: Scope, text: string, seen?: SeenFile[]): NoteEvent {
  return scope.recorder.note(`<note>\n${text.replaceAll(/<(\/?note)/gi, '&lt;$1')}\n</note>`, scope.now(), seen);
}
