// Makes a log of ours from a transcript, so that our own agent can carry it on.

import { isSameFolder } from '../activity/project-paths';
import { MAX_IMAGES } from '../models/image-tokens';
import { isOrphan } from '../compaction/inheritance';
import { proseOf, textBlock, type ToolUseBlock, type UserBlock } from '../conversation/blocks';
import { Conversation } from '../conversation/conversation';
import type { Squash } from '../conversation/cuts';
import type { LogEvent, StartEvent } from '../conversation/events';
import type { Conclusion } from '../conversation/history';
import { conclusionMessages } from '../conversation/messages';
import type { Call } from '../conversation/parts';
import { type ReplyTurn, resultOf, type Turn } from '../conversation/turn';
import { Recorder } from '../recording';
import { Pace } from '../storage/pace';
import { NO_RESULT } from './folding/fold';

const MAX_NAME_LENGTH = 64;
/** Half of what a request can hold, so that there is room to go on. */
const MAX_IMAGE_BYTES = 16_000_000;
const LEFT_OUT = textBlock('[An image was left out here, since a request can hold only so many.]');
const HANDOVER =
  'The turns so far were recorded by Claude Code. Its tools are not available here: use only those that you have now.';

/** Every turn keeps its number, and stays within reach of recall. No request is carried over, so the cache is cold. */
export async function continueAsLog(from: Conversation, start: StartEvent): Promise<LogEvent[]> {
  const log = new Converter(start, imagesThatFit(from));
  const { conversation, recorder } = log;
  const { at } = start;
  // The agent asks before it goes on in another folder.
  if (from.cwd && !isSameFolder(from.cwd, start.cwd)) conversation.apply({ type: 'settings', at, cwd: from.cwd });
  const pace = new Pace();
  // The transcript may grow during a rest. The loop takes its new turns too, and nothing after the loop waits.
  for (const turn of from.turns) {
    if (pace.isDue && turn !== from.turns.at(-1)) await pace.rest();
    log.addTurn(turn);
  }
  const abandoned = from.turns.filter((turn) => turn.abandoned).map(({ n }) => n);
  if (abandoned.length > 0) conversation.apply({ type: 'rewind', at, abandoned, revived: [] });
  // One that cannot be undone ends the history, so those come first.
  const isFinal = ({ squash }: Conclusion): boolean => squash.author === 'client' || isOrphan(from, squash);
  for (const { squash } of [...from.conclusions.filter(isFinal), ...from.conclusions.filter((each) => !isFinal(each))])
    log.addSquash(squash, isOrphan(from, squash), at);
  for (const pin of from.pins.values()) conversation.apply({ ...pin, id: conversation.nextId });
  conversation.apply({ type: 'settings', at, title: from.title });
  const last = conversation.context.findLast((segment) => segment.kind === 'turn');
  if (last) conversation.apply({ ...recorder.note(HANDOVER, at), turn: last.first, apart: true });
  return conversation.events;
}

class Converter {
  readonly conversation: Conversation;
  readonly recorder: Recorder;
  private readonly callIds = new Set<string>();

  constructor(
    start: StartEvent,
    private readonly images: ReadonlySet<UserBlock>,
  ) {
    this.conversation = new Conversation(start);
    this.recorder = new Recorder(this.conversation);
  }

  addTurn(turn: Turn): void {
    const { conversation, recorder } = this;
    if (turn.kind === 'prompt')
      conversation.apply(recorder.prompt(this.sendable(turn.event.body.content), turn.event.at));
    else this.addReply(turn);
    for (const { body, at } of turn.notes) conversation.apply(recorder.note(body.text.toWellFormed(), at));
  }

  /** One that we wrote into the transcript shares its id with the call that it covers, and is known by that. */
  addSquash(squash: Squash, isWritten: boolean, at: number): void {
    const { summary, callId } = squash.body;
    const body = { ...squash.body, summary: summary.toWellFormed(), callId: isWritten ? callId : this.freeId(callId) };
    const tokens = this.recorder.estimator.blocks(
      conclusionMessages({ ...squash, body }).flatMap(({ content }) => content),
    );
    const cut = { ...squash, id: this.conversation.nextId, tokens, body };
    this.conversation.apply({ type: 'rewrite', at, cuts: [cut], final: isWritten || squash.author === 'client' });
  }

  private addReply(source: ReplyTurn): void {
    const { conversation, recorder } = this;
    const { event } = source;
    // Thinking cannot be sent again, but the remarks that came as thinking were said to the user.
    const prose = proseOf(event.body.content);
    const uses = event.body.content
      .filter((block) => block.type === 'tool_use')
      .map(({ id, name, input }): ToolUseBlock => ({
        type: 'tool_use',
        id: this.freeId(id),
        name: plainName(name),
        input: wellFormed(input) as Record<string, unknown>,
      }));
    // Only the transcript knows the folder that each command ran in.
    const describe = (use: ToolUseBlock): Call => ({ ...event.calls[uses.indexOf(use)]!, id: use.id, tool: use.name });
    const reply = recorder.reply(prose ? [textBlock(prose), ...uses] : uses, event.at, undefined, describe);
    conversation.apply({ ...reply, branch: event.branch });
    const turn = conversation.turn(source.n) as ReplyTurn;
    for (const [index, call] of turn.event.calls.entries()) {
      const result = resultOf(source, event.calls[index]!.id);
      const output = result ? { ...result.body, outcome: result.outcome, changes: result.changes } : NO_RESULT;
      const content =
        output.isError && output.content.length === 0 ? [textBlock('The call failed.')] : this.sendable(output.content);
      conversation.apply({
        ...recorder.result(turn, call, { ...output, content }, result?.at ?? event.at),
        detail: result?.detail,
      });
    }
  }

  private sendable(content: UserBlock[]): UserBlock[] {
    return content.map((block) => (block.type === 'image' && !this.images.has(block) ? LEFT_OUT : block));
  }

  private freeId(recorded: string): string {
    let id = plainName(recorded);
    while (this.callIds.has(id)) id += `_${this.callIds.size}`;
    this.callIds.add(id);
    return id;
  }
}

/** The newest that one request can hold, those in the context first. The transcript keeps the rest. */
function imagesThatFit({ context, turns }: Conversation): Set<UserBlock> {
  const inContext = context.flatMap((segment) => (segment.kind === 'turn' ? [segment.turn] : []));
  const images = [...turns, ...inContext]
    .flatMap((turn) =>
      turn.kind === 'prompt' ? turn.event.body.content : turn.results.flatMap(({ body }) => body.content),
    )
    .filter((block) => block.type === 'image');
  let bytes = 0;
  const newest = [...new Set(images.toReversed())].slice(0, MAX_IMAGES);
  return new Set(newest.filter(({ source }) => (bytes += source.data.length) <= MAX_IMAGE_BYTES));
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
