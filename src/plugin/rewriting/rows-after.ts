// The client's rows as they must be after a rewrite. What stays is handed back by its handle, and so stays whole.

import type { Context, Segment } from '../../conversation/context';
import type { HistoryEvent } from '../../conversation/events';
import type { FedLog } from '../../transcripts/folding/fed-log';
import type { Row } from '../client/mod-api';
import { conclusionRows, rowText, speaksFor, turnRows, userRow } from './built-rows';

const OUT_OF_STEP = "Claude Code's context does not match its transcript.";

/** Throws if the rows cannot be told apart well enough to be sure of the result. */
export function rowsAfter(rows: readonly Row[], log: FedLog, event: HistoryEvent): Row[] {
  const before = [...log.conversation.context];
  const after = log.conversation.contextAfter(event);
  const groups = groupsOf(rows, before, log);
  const wanted = new Map(after.map((segment) => [nameOf(segment), segment]));
  // A call that had moved into a conclusion can come back only with its whole turn.
  const had = new Set(before.filter((each) => !regainsCall(each, wanted.get(nameOf(each)))).map(nameOf));
  const added = after.filter((segment) => !had.has(nameOf(segment)));
  const result: Row[] = [];
  let isAfterCut = false;
  let isLastRowGone = false;
  let lastRow: Row | undefined;

  const addUpTo = (place: number): void => {
    while (added[0] && placeOf(added[0]) <= place) {
      const segment = added.shift()!;
      result.push(
        ...(segment.kind === 'turn'
          ? turnRows(segment.turn)
          : conclusionRows(segment.conclusion.squash, result.at(-1))),
      );
      isAfterCut = true;
    }
  };
  for (const [index, segment] of before.entries()) {
    addUpTo(placeOf(segment));
    const own = groups[index]!;
    const kept = had.has(nameOf(segment)) ? wanted.get(nameOf(segment)) : undefined;
    if (kept?.kind === 'turn' && isLastRowGone && ridesOn(lastRow, kept, own)) result.push(...turnRows(kept.turn));
    for (const row of own) {
      const rest = kept && (isAfterCut && isThinking(row) ? undefined : without(row, kept));
      if (rest) result.push(rest);
      isLastRowGone = rest !== row;
      lastRow = row;
    }
  }
  addUpTo(Infinity);
  result.push(...groups.at(-1)!.filter((row) => !isThinking(row)));
  if (unpairedCalls(result) > unpairedCalls(rows) || !changesOnly(rows, result, before, after))
    throw new Error(OUT_OF_STEP);
  return result;
}

/** The rows of each segment, and last those that are too new to be in the transcript. */
function groupsOf(rows: readonly Row[], context: Context, log: FedLog): Row[][] {
  const byCall = new Map<string, number>();
  const byTurn = new Map<number, number>();
  for (const [index, segment] of context.entries()) {
    const last = segment.kind === 'turn' ? segment.first : segment.conclusion.to;
    // A kept prompt comes first, and so keeps its own turn.
    for (let n = segment.first; n <= last; n++) if (!byTurn.has(n)) byTurn.set(n, index);
    if (segment.kind === 'conclusion') byCall.set(segment.conclusion.squash.body.callId, index);
  }
  const known = rows.map((row) => {
    const call = (row.toolUses[0] ?? row.toolResults?.[0])?.tool_use_id;
    const turn = call === undefined ? log.turnOfLine(row.handle ?? '') : log.turnOfCall(call);
    return byCall.get(call ?? '') ?? byTurn.get(turn ?? 0);
  });
  const lastKnown = rows.findLastIndex(({ handle = '' }) => log.hasLine(handle));
  if (lastKnown < 0) throw new Error(OUT_OF_STEP);

  const groups = Array.from({ length: context.length + 1 }, (): Row[] => []);
  let at = 0;
  for (const [index, row] of rows.entries()) {
    // A row that we built is no line of its turn, but has its words. A conclusion's can look like the next prompt.
    const guess =
      [at, at + 1].find((place) => isOfConclusion(context[place], row)) ??
      known[index] ??
      (index > lastKnown ? context.length : at + Number(isRebuilt(context[at + 1], row)));
    // Rows never change places, whatever the transcript says.
    at = Math.max(at, guess);
    groups[at]!.push(row);
  }
  return groups;
}

function isOfConclusion(segment: Segment | undefined, row: Row): boolean {
  return segment?.kind === 'conclusion' && speaksFor(segment.conclusion.squash, row);
}

function isRebuilt(segment: Segment | undefined, { text }: Row): boolean {
  return segment?.kind === 'turn' && text !== '' && text.trim() === rowText(segment.turn).trim();
}

/** Of the calls that the client has and the timeline lists, those stay that the timeline keeps, and no others. */
function changesOnly(rows: readonly Row[], result: readonly Row[], before: Context, after: Context): boolean {
  const [listed, wanted, kept] = [listedCalls(before), listedCalls(after), new Set(callsOf(result))];
  return callsOf(rows).every((id) => !listed.has(id) || wanted.has(id) === kept.has(id));
}

function listedCalls(context: Context): Set<string> {
  return new Set(
    context.flatMap((segment) => {
      if (segment.kind === 'conclusion') return segment.conclusion.squash.body.callId;
      const { turn, absorbed } = segment;
      return turn.kind === 'reply' ? turn.event.calls.flatMap(({ id }) => (id === absorbed ? [] : id)) : [];
    }),
  );
}

function callsOf(rows: readonly Row[]): string[] {
  return rows.flatMap(({ toolUses }) => toolUses.map(({ tool_use_id }) => tool_use_id));
}

/** A prompt that was typed in mid-turn is no row. It is attached to the row before it, and would go with that. */
function ridesOn(row: Row | undefined, segment: Segment & { kind: 'turn' }, own: readonly Row[]): boolean {
  if (segment.turn.kind !== 'prompt') return false;
  const words = rowText(segment.turn).trim();
  return own.length === 0 || (!!row?.toolResults?.length && !own.some(({ text }) => text.includes(words)));
}

/** The model's own `compact_scope` call moves from its turn into the conclusion. */
function without(row: Row, segment: Segment): Row | undefined {
  const absorbed = segment.kind === 'turn' ? segment.absorbed : undefined;
  const isOther = ({ tool_use_id }: { tool_use_id: string }): boolean => tool_use_id !== absorbed;
  if (row.toolUses.every(isOther) && (row.toolResults ?? []).every(isOther)) return row;
  const [toolUses, toolResults] = [row.toolUses.filter(isOther), row.toolResults?.filter(isOther)];
  if (!row.text && toolUses.length === 0 && !toolResults?.length) return undefined;
  return { ...userRow(row.text), role: row.role, toolUses, toolResults };
}

function regainsCall(before: Segment, after: Segment | undefined): boolean {
  return before.kind === 'turn' && after?.kind === 'turn' && !!before.absorbed && !after.absorbed;
}

/** Thinking is bound to all that preceded it, so after a cut the API would refuse it. */
function isThinking({ role, text, toolUses }: Row): boolean {
  return role === 'assistant' && text === '' && toolUses.length === 0;
}

function unpairedCalls(rows: readonly Row[]): number {
  const calls = callsOf(rows);
  const results = rows.flatMap(({ toolResults = [] }) => toolResults.map(({ tool_use_id }) => tool_use_id));
  const [called, answered] = [new Set(calls), new Set(results)];
  const repeated = calls.length - called.size;
  return repeated + calls.filter((id) => !answered.has(id)).length + results.filter((id) => !called.has(id)).length;
}

function nameOf(segment: Segment): string {
  return segment.kind === 'turn' ? `turn ${segment.first}` : `conclusion ${segment.conclusion.id}`;
}

/** A conclusion comes after its kept prompt. */
function placeOf({ kind, first }: Segment): number {
  return kind === 'turn' ? first : first + 0.5;
}
