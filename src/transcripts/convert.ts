// Makes a log of ours from a transcript, so that our own agent can carry it on.

import { isThinking, type ReplyBlock, textBlock } from '../conversation/blocks';
import { Conversation } from '../conversation/conversation';
import type { LogEvent, SquashEvent, StartEvent } from '../conversation/events';
import { conclusionMessages } from '../conversation/messages';
import { type ReplyTurn, resultOf, type Turn } from '../conversation/turn';
import { Recorder } from '../recording';
import type { Journal } from '../storage/journal';
import { Pace } from '../storage/pace';
import { NO_RESULT } from './fold';
import { Transcript } from './transcript';

const MAX_NAME_LENGTH = 64;
const HANDOVER =
  'The turns so far were recorded by Claude Code. Its tools are not available here: use only those that you have now.';

/** Every turn keeps its number, and stays within reach of recall. No request is carried over, so the cache is cold. */
export async function continueAsLog(journal: Journal, start: StartEvent): Promise<LogEvent[]> {
  const from = journal.conversation;
  const recorded = journal instanceof Transcript ? journal.fold.recorded : undefined;
  const log = new Converter(start);
  const { conversation, recorder } = log;
  const { at } = start;
  const pace = new Pace();
  // The transcript may grow during a rest. The loop takes its new turns too, and nothing after the loop waits.
  for (const turn of from.turns) {
    if (pace.isDue && turn !== from.turns.at(-1)) await pace.rest();
    log.addTurn(turn);
  }
  const abandoned = from.turns.filter((turn) => turn.abandoned).map(({ n }) => n);
  if (abandoned.length > 0) conversation.apply({ type: 'rewind', at, abandoned, revived: [] });
  for (const { event } of from.conclusions) log.addSquash(event, recorded?.get(event.id)?.kind === 'reply');
  for (const pin of from.pins.values()) conversation.apply({ ...pin, id: conversation.nextId });
  conversation.apply({ type: 'settings', at, title: from.title });
  const last = conversation.context.findLast((segment) => segment.kind === 'turn');
  if (last) conversation.apply({ ...recorder.note(HANDOVER, at), turn: last.first });
  return conversation.events;
}

class Converter {
  readonly conversation: Conversation;
  readonly recorder: Recorder;
  private readonly callIds = new Set<string>();

  constructor(start: StartEvent) {
    this.conversation = new Conversation(start);
    this.recorder = new Recorder(this.conversation);
  }

  addTurn(turn: Turn): void {
    const { conversation, recorder } = this;
    if (turn.kind === 'prompt') conversation.apply(recorder.prompt(turn.event.body.content, turn.event.at));
    else this.addReply(turn);
    for (const { body, at } of turn.notes) conversation.apply(recorder.note(body.text.toWellFormed(), at));
  }

  /** One that we wrote into the transcript shares its id with the call that it covers, and is known by that. */
  addSquash(squash: SquashEvent, isWritten: boolean): void {
    const { summary, callId } = squash.body;
    const body = { ...squash.body, summary: summary.toWellFormed(), callId: isWritten ? callId : this.freeId(callId) };
    const tokens = this.recorder.estimator.blocks(
      conclusionMessages({ ...squash, body }).flatMap(({ content }) => content),
    );
    this.conversation.apply({ ...squash, id: this.conversation.nextId, tokens, expected: undefined, body });
  }

  private addReply(source: ReplyTurn): void {
    const { conversation, recorder } = this;
    const { event } = source;
    const content = event.body.content.flatMap((block): ReplyBlock[] => {
      if (block.type !== 'tool_use') return isThinking(block) ? [] : [block];
      const input = wellFormed(block.input) as Record<string, unknown>;
      return [{ type: 'tool_use', id: this.freeId(block.id), name: plainName(block.name), input }];
    });
    conversation.apply(recorder.reply(content, event.at));
    const turn = conversation.turn(source.n) as ReplyTurn;
    for (const [index, call] of turn.event.calls.entries()) {
      const result = resultOf(source, event.calls[index]!.id);
      const output = result ? { ...result.body, outcome: result.outcome, changes: result.changes } : NO_RESULT;
      const content = output.isError && output.content.length === 0 ? [textBlock('The call failed.')] : output.content;
      conversation.apply({
        ...recorder.result(turn, call, { ...output, content }, result?.at ?? event.at),
        detail: result?.detail,
      });
    }
  }

  private freeId(recorded: string): string {
    let id = plainName(recorded);
    while (this.callIds.has(id)) id += `_${this.callIds.size}`;
    this.callIds.add(id);
    return id;
  }
}

/** Other back ends make ids and names that the API would refuse. */
function plainName(name: string): string {
  return name.slice(0, MAX_NAME_LENGTH).replace(/[^\w-]/g, '_');
}

function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(wellFormed);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key.toWellFormed(), wellFormed(each)]));
}
