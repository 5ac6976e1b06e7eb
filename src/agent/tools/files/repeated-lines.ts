// A read points at the lines that an earlier one still shows, and does not send them again.

import { COMPACT_SCOPE, textOf } from '../../../conversation/blocks';
import type { Conversation } from '../../../conversation/conversation';
import type { ToolResultEvent } from '../../../conversation/events';

/** Characters. Fewer are not worth looking back for. */
const SHORTEST_RUN = 600;
const MOST_COMPARED = 12;
/** Of a line that a file has many times, such as a closing brace. */
const MOST_PLACES = 40;
const NUMBERED = /^(\d+)\t/;
const POINTER = /^\[Lines \d+–\d+ are exactly as the read in turn (\d+) /gm;

export interface EarlierRead {
  turn: number;
  /** As it was sent. */
  text: string;
}

interface Line {
  turn: number;
  /** 0 for a remark of ours, a pointer among them. */
  n: number;
  whole: string;
  content: string;
  next?: Line;
}

/** `shown` is what the read gives, with its secrets hidden. */
export function withoutRepeatedLines(conversation: Conversation, path: string, shown: string): string {
  const last = conversation.turns.at(-1);
  // The squash that this reply makes may take the earlier read.
  if (last?.kind === 'reply' && last.event.calls.some(({ tool }) => tool === COMPACT_SCOPE)) return shown;
  const waiting = [...conversation.proposals.values()];
  const results = readsInContext(conversation, path)
    .filter(({ turn }) => !waiting.some(({ from, to }) => from <= turn && turn <= to))
    .slice(-MOST_COMPARED);
  // A model that asks again after a pointer wants the lines themselves.
  if (results.at(-1)?.body.whole === shown) return shown;
  return pointingAt(
    results.map(({ turn, body }) => ({ turn, text: textOf(body.content) })),
    shown,
  );
}

/** A turn that has left the context, and that the file's last read there points at. `hash` is of the file as it is now. */
export function lostSource(conversation: Conversation, path: string, hash: string): number | undefined {
  const reads = readsInContext(conversation, path);
  const last = reads.at(-1);
  if (!last) return undefined;
  const carried = conversation.conclusions.flatMap(({ squash }) => squash.carried ?? []);
  if (carried.some((file) => file.path === path && file.hash === hash)) return undefined;
  return [...textOf(last.body.content).matchAll(POINTER)]
    .map(([, turn]) => Number(turn))
    .find((source) => !reads.some(({ turn }) => turn === source));
}

function readsInContext({ context }: Conversation, path: string): ToolResultEvent[] {
  return context
    .flatMap((segment) => (segment.kind === 'turn' && segment.turn.kind === 'reply' ? segment.turn : []))
    .flatMap(({ results, event }) =>
      results.filter(({ callId, outcome }) => {
        const call = event.calls.find(({ id }) => id === callId);
        return outcome === 'ok' && call?.tool === 'read' && call.reads?.[0] === path;
      }),
    );
}

/**
 * A pointer names lines that were sent, never another pointer. Once sent it cannot change, so it says what holds
 * whether the turn that it names is in the context or not.
 */
export function pointingAt(earlier: readonly EarlierRead[], shown: string): string {
  const lines = linesIn(0, shown);
  const places = new Map<string, Line[]>();
  for (const line of earlier.toReversed().flatMap(({ turn, text }) => linesIn(turn, text))) {
    const known = places.get(line.content) ?? [];
    if (line.n > 0 && known.length < MOST_PLACES) places.set(line.content, [...known, line]);
  }
  const kept: string[] = [];
  for (let start = 0; start < lines.length;) {
    const line = lines[start]!;
    // An edit further up moves lines, so they are known by their text. Those that have not moved are tried first.
    const sources = (places.get(line.content) ?? []).toSorted(
      (a, b) => Number(b.n === line.n) - Number(a.n === line.n),
    );
    const lengths = sources.map((source) => lengthAlike(line, source));
    const length = Math.max(1, ...lengths);
    const source = sources[lengths.indexOf(length)];
    const text = lines
      .slice(start, (start += length))
      .map(({ whole }) => whole)
      .join('\n');
    kept.push(source && text.length >= SHORTEST_RUN ? pointer(line, source, length) : text);
  }
  return kept.join('\n');
}

function linesIn(turn: number, text: string): Line[] {
  const lines = text.split('\n').map((whole): Line => {
    const [number = '', n = 0] = NUMBERED.exec(whole) ?? [];
    return { turn, n: Number(n), whole, content: whole.slice(number.length) };
  });
  for (const [index, line] of lines.entries()) line.next = lines[index + 1];
  return lines;
}

function lengthAlike(a: Line | undefined, b: Line | undefined): number {
  let length = 0;
  for (; a?.n && b?.n && a.content === b.content; a = a.next, b = b.next) length++;
  return length;
}

function pointer(line: Line, source: Line, length: number): string {
  const span = ({ n }: Line): string => `${n}–${n + length - 1}`;
  const there = source.n === line.n ? 'them' : `lines ${span(source)}`;
  return `[Lines ${span(line)} are exactly as the read in turn ${source.turn} gave ${there}. If you can no longer see that, read again to get them.]`;
}
