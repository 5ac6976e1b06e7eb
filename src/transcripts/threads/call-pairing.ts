// Pairs tool calls with their results by id, in whichever order the lines were written.

import { resultBlocks } from '../lines/content';
import { type Entry, listOf, objectOf, stringOf } from '../lines/entry';
import { type Fact, type LineCounts, type Place, placeIn, type ReplyStep, type ResultFact } from './facts';

interface RecordedCall {
  reply: ReplyStep;
  result?: ResultFact;
}

interface EarlyResult {
  output: ResultFact['output'];
  at: number;
  place: Place;
}

export class Calls {
  /** The subagent that a call started, by call id. */
  readonly agents = new Map<string, string>();
  private readonly calls = new Map<string, RecordedCall>();
  private readonly early = new Map<string, EarlyResult>();
  private readonly open = new Set<string>();

  constructor(
    private readonly facts: Fact[],
    private readonly revise: (index: number) => void,
  ) {}

  /** False if the reply already has this call. */
  addCall(id: string, reply: ReplyStep): boolean {
    if (this.calls.get(id)?.reply === reply) return false;
    this.calls.set(id, { reply });
    this.open.add(id);
    const early = this.early.get(id);
    if (early) {
      this.early.delete(id);
      Object.assign(early.place, placeIn(reply, undefined));
      this.answer(id, early.output, early.at);
    }
    return true;
  }

  /** Moves `place` to the reply that made the call, now or when that is read. */
  addResult(block: Entry, entry: Entry, at: number, place: Place): void {
    const id = stringOf(block.tool_use_id);
    if (!id) return;
    const details = objectOf(entry.toolUseResult);
    const output = { content: resultBlocks(block.content), isError: block.is_error === true, lines: linesOf(details) };
    this.addAgent(id, details.agentId);
    const call = this.calls.get(id);
    if (call) {
      Object.assign(place, placeIn(call.reply, place.step));
      this.answer(id, output, at);
    } else this.early.set(id, { output, at, place });
  }

  addAgent(callId: unknown, agentId: unknown): void {
    if (typeof callId === 'string' && typeof agentId === 'string') this.agents.set(callId, agentId);
  }

  /** The conversation goes on, so the calls that are still open get no result. */
  close(at: number): void {
    for (const id of this.open) this.answer(id, undefined, at);
  }

  private answer(callId: string, output: ResultFact['output'], at: number): void {
    const call = this.calls.get(callId)!;
    const { reply, result } = call;
    this.open.delete(callId);
    if (!result) {
      call.result = {
        kind: 'result',
        id: `${reply.id}/${callId}`,
        at,
        index: this.facts.length,
        reply,
        callId,
        output,
      };
      this.facts.push(call.result);
    } else if (!result.output) {
      result.output = output;
      this.revise(result.index);
    }
  }
}

function linesOf({ structuredPatch, type, content }: Entry): LineCounts | undefined {
  if (type === 'create' && typeof content === 'string') {
    return { added: content === '' ? 0 : content.replace(/\n$/, '').split('\n').length, removed: 0 };
  }
  const lines = listOf(structuredPatch).flatMap((hunk) => listOf(objectOf(hunk).lines));
  const count = (sign: string): number => lines.filter((line) => stringOf(line)?.startsWith(sign)).length;
  return lines.length > 0 ? { added: count('+'), removed: count('-') } : undefined;
}
