// What our plugin leaves in a transcript, and how the client marks the lines that any plugin's hook gave it.

import { LogEvent, type HistoryEvent } from '../../conversation/events';
import type { Squash } from '../../conversation/cuts';
import { squashesOf } from '../../conversation/history';
import { type Entry, objectOf, stringOf } from './entry';

const OUR_TOOL = /^mcp__squashline__(?=(?:compact_scope|recall)$)/;
const RECORD = 'squashline.rewrite';
const REWIND = 'squashline.rewind';
/** The plugin runs it to be asked for the new context. */
export const OUR_COMMAND = /^\/compact squashline:/;

/** The plugin's tools are our agent's, under the longer names that the client gives them. */
export function toolName(recorded: string): string {
  return recorded.replace(OUR_TOOL, '');
}

/** A hook made it up, where the other lines of a compaction are copies. */
export function isBuilt({ type, rowSource, madeBy, isApiErrorMessage }: Entry): boolean {
  return type === 'assistant' ? madeBy === 'other' && !isApiErrorMessage : rowSource === 'hook';
}

/** The client writes nothing of a rewind until the next prompt, so the plugin adds a line where it now stands. */
export function marksRewind({ pluginRow, copyOf }: Entry): boolean {
  return objectOf(pluginRow).name === REWIND && copyOf === undefined;
}

/** A built line has no room for data, so the plugin writes each change as an event of ours, just before it makes it. */
export class PluginRecords {
  /** By the id of a conclusion's call. */
  readonly squashes = new Map<string, Squash>();
  private parts: string[] = [];
  private event: HistoryEvent | undefined;

  add(entry: Entry): void {
    const { name, data } = objectOf(entry.pluginRow);
    if (name !== RECORD) return;
    const { part, parts, text } = objectOf(data);
    if (part === 0) this.parts = [];
    if (this.parts.push(stringOf(text) ?? '') !== parts) return;
    const event = historyEvent(this.parts.join(''));
    for (const squash of event?.type === 'rewrite' ? squashesOf(event) : [])
      this.squashes.set(squash.body.callId, squash);
    if (!entry.copyOf) this.event = event;
  }

  /** The change that was announced since this was last asked. */
  takeEvent(): HistoryEvent | undefined {
    const { event } = this;
    this.event = undefined;
    return event;
  }
}

function historyEvent(json: string): HistoryEvent | undefined {
  try {
    const event = LogEvent.parse(JSON.parse(json));
    return event.type === 'rewrite' || event.type === 'undo' || event.type === 'redo' ? event : undefined;
  } catch {
    // The lines of the compaction still say what stays.
    return undefined;
  }
}
