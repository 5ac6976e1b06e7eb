// When a plugin's hook answers a compaction, the client writes the whole new context again after the boundary: a copy
// of each line that stays, and the lines that the hook built. None of them is a new turn. They say which turns stay.

import { COMPACT_SCOPE, textOf, type ToolUseBlock } from '../../conversation/blocks';
import { blocksOf, replyBlocks, resultBlocks } from '../lines/content';
import { countOf, type Entry, objectOf, stringOf } from '../lines/entry';
import type { PluginRecords } from '../lines/plugin-lines';
import type { Calls } from './call-pairing';
import { type CompactionStep, type KeptRow, type Place, stepsUpTo, type ThreadStep, type TurnStep } from './facts';

interface Known {
  places: ReadonlyMap<string, Place>;
  calls: Calls;
  records: PluginRecords;
}

export class HookRows {
  /** What each built line stands for, so that its copies stand for the same. */
  private readonly built = new Map<string, KeptRow[]>();
  /** A forked session has copies without their originals. The first copy is then the original. */
  private readonly standIns = new Map<string, string>();
  private rows: KeptRow[] = [];
  /** The turns that a hook could build again, the first one last. */
  private ahead: TurnStep[] = [];
  private reached = 0;

  constructor(private readonly known: Known) {}

  open(compaction: CompactionStep): void {
    this.rows = compaction.rows = [];
    // What follows a summary may quote a turn, but does not bring it back.
    this.ahead = compaction.summary ? [] : [...stepsUpTo(compaction)].filter(isSpoken);
    this.reached = 0;
  }

  /** For a line that is read as any other. */
  pass(entry: Entry, uuid: string): void {
    if (typeof entry.copyOf === 'string' && !this.known.places.has(entry.copyOf)) this.standIns.set(entry.copyOf, uuid);
  }

  /** Takes a line of the open compaction, and gives its place. */
  add(entry: Entry, uuid: string, compaction: CompactionStep): Place {
    const copyOf = stringOf(entry.copyOf);
    const original = copyOf && (this.standIns.get(copyOf) ?? copyOf);
    const rows = original ? this.copied(entry, original) : this.made(entry);
    if (!original) this.built.set(uuid, rows);
    for (const row of rows) {
      this.rows.push(row);
      this.reached = Math.max(this.reached, row.conclusion?.range.to ?? lastTurnOf(row.step));
    }
    const first = this.known.places.get(original ?? '');
    const owner = rows.at(-1)?.step ?? first?.owner ?? first?.step;
    return { step: compaction, owner, original: original ?? uuid, rowsKept: this.rows.length };
  }

  private copied(entry: Entry, original: string): KeptRow[] {
    const built = this.built.get(original);
    if (built) return built;
    const { owner, step } = this.known.places.get(original) ?? {};
    if (entry.type !== 'assistant') return step?.id === original ? [{ step, text: '' }] : [];
    if (!owner) return [];
    return replyBlocks(objectOf(entry.message).content).map((block) => ({
      step: owner,
      text: textOf([block]),
      callId: block.type === 'tool_use' ? block.id : undefined,
    }));
  }

  private made(entry: Entry): KeptRow[] {
    const { content } = objectOf(entry.message);
    const isPrompt = entry.type === 'user';
    const blocks = blocksOf(content);
    for (const block of blocks) if (block.type === 'tool_result') this.answer(block);
    const calls = replyBlocks(content).flatMap((block) => (block.type === 'tool_use' ? [this.call(block)] : []));
    const text = textOf(replyBlocks(content));
    return text ? [{ step: calls[0]?.step ?? this.saying(text, isPrompt), text, isPrompt }, ...calls] : calls;
  }

  private call({ id: callId, name, input }: ToolUseBlock): KeptRow {
    if (name !== COMPACT_SCOPE) return { step: this.known.calls.replyOf(callId), callId, text: '' };
    const squash = this.known.records.squashes.get(callId);
    const range = squash ?? { from: countOf(input.discard_from), to: countOf(input.discard_to) };
    return { callId, text: '', conclusion: { range, squash, summary: stringOf(input.summary) ?? '', ledger: '' } };
  }

  /** A conclusion can have the id of the call that asked for it. With that call's own result, it is the call again. */
  private answer({ tool_use_id: id, content }: Entry): void {
    const row = this.rows.findLast(({ callId }) => callId === id);
    if (!row?.conclusion) return;
    const ledger = textOf(resultBlocks(content));
    if (ledger !== this.known.calls.resultText(row.callId!)) row.conclusion.ledger = ledger;
    else Object.assign(row, { conclusion: undefined, step: this.known.calls.replyOf(row.callId!) });
  }

  /** A range is built again in order, so only the next turn can be the one. */
  private saying(text: string, isPrompt: boolean | undefined): ThreadStep | undefined {
    while ((this.ahead.at(-1)?.turn ?? Infinity) <= this.reached) this.ahead.pop();
    const next = this.ahead.at(-1);
    if (next?.kind !== (isPrompt ? 'prompt' : 'reply')) return undefined;
    const [said, built] = [textOf(next.content), text].map((each) => each.replace(/\s/g, '')) as [string, string];
    return built.includes(said) || said.includes(built) ? next : undefined;
  }
}

/** For the client's summary, the last turn that it stands for. */
function lastTurnOf(step: ThreadStep | undefined): number {
  if (step?.kind !== 'compaction') return step?.turn ?? 0;
  const kept = new Set([...step.preserved, ...(step.rows ?? []).map((row) => row.step)]);
  for (const earlier of stepsUpTo(step)) if (earlier.turn && !kept.has(earlier)) return earlier.turn;
  return 0;
}

/** A reply of nothing but thinking cannot be built again, and nothing is lost with it. */
export function isSpoken(step: ThreadStep): step is TurnStep {
  return step.kind !== 'compaction' && step.content.some(({ type }) => !type.endsWith('thinking'));
}
