// Pairs tool calls with their results by id, in whichever order the lines were written.

import { textOf, type ToolUseBlock } from '../../conversation/blocks';
import type { FileChange } from '../../conversation/parts';
import { resultBlocks } from '../lines/content';
import { type Entry, objectOf, stringOf } from '../lines/entry';
import { linesOf } from './edit-size';
import { type Fact, type Place, placeIn, type ReplyStep, type ResultFact } from './facts';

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
  /** The calls that may have started a subagent, in order. */
  readonly delegations: { id: string; prompt: string; at: number }[] = [];
  /** What a call's subagent changed, by call id. */
  readonly delegatedChanges = new Map<string, FileChange[]>();
  private readonly calls = new Map<string, RecordedCall>();
  private readonly early = new Map<string, EarlyResult>();
  private readonly open = new Set<string>();

  constructor(
    private readonly facts: Fact[],
    private readonly revise: (index: number) => void,
  ) {}

  /** False if the reply already has this call. */
  addCall({ id, input }: ToolUseBlock, reply: ReplyStep): boolean {
    if (this.calls.get(id)?.reply === reply) return false;
    if (typeof input.prompt === 'string' && !this.calls.has(id))
      this.delegations.push({ id, prompt: input.prompt, at: reply.at });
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

  replyOf(callId: string): ReplyStep | undefined {
    return this.calls.get(callId)?.reply;
  }

  resultText(callId: string): string | undefined {
    const output = this.calls.get(callId)?.result?.output;
    return output && textOf(output.content);
  }

  isError(callId: string): boolean {
    return this.calls.get(callId)?.result?.output?.isError === true;
  }

  /** A subagent in the background goes on editing after its call has its result. */
  setDelegatedChanges(callId: string, changes: FileChange[]): void {
    if (JSON.stringify(changes) === JSON.stringify(this.delegatedChanges.get(callId) ?? [])) return;
    this.delegatedChanges.set(callId, changes);
    const result = this.calls.get(callId)?.result;
    if (result) this.revise(result.index);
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
