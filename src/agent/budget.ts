// How much one prompt, or one turn's results, may add, so that the model sees it before anything has to squash it.

import { MAX_IMAGES } from '../models/image-tokens';
import { expectConclusion } from '../compaction/expected-size';
import { type Block, textBlock, textOf, type UserBlock } from '../conversation/blocks';
import type { Segment } from '../conversation/context';
import type { Conversation } from '../conversation/conversation';
import { formatTokens, plural } from '../conversation/format';
import { rangeTokens, snapRange, unansweredPrompts } from '../conversation/range';
import type { Engine } from '../engine';
import type { ToolOutput } from '../recording';
import { FULL_SHARE } from '../strategy/overflow';
import { roomForImages } from './tools/files/image-files';
import { cutOutput } from './tools/tool-output';

/** The API takes 32 MB. The rest is for the tools, the JSON around the blocks, and the replies to come. */
const REQUEST_BYTES = 30_000_000;
const BYTES_PER_TOKEN = 6;
/** The rest of the window is for the tools, a conclusion of all earlier turns, and the reply. */
const LARGEST_PROMPT_SHARE = 0.7;
const LARGEST_RESULTS_SHARE = 0.5;
/** Results may take this much of a full window, if squashing earlier turns can make the room. */
const ASSURED_RESULTS_SHARE = 0.2;
/** Of the window, since sizes are estimates. */
const MARGIN_SHARE = 0.03;
/** A result of this size takes no more room than saying that it was held back. */
const SMALL_TOKENS = 150;
const FREE_IMAGES = 'Squash the turns whose images you no longer need with compact_scope, then make the call again.';

/** Throws when a prompt, with the notes that go with it, cannot be sent. */
export function requireRoomForPrompt(engine: Engine, content: UserBlock[], notes: string[]): void {
  const { conversation, recorder, window } = engine;
  const images = imagesIn(content);
  const room = images > 0 ? Math.max(0, roomForImages(conversation)) : 0;
  const squashImages = 'Squash the turns whose images are no longer needed, then send again.';
  if (images > room) throw new Error(`The context has room for ${plural(room, 'more image')}. ${squashImages}`);

  const attached = notes.map(textBlock);
  const [own, added] = [recorder.estimator.blocks(content), recorder.estimator.blocks(attached)];
  const waiting = unansweredPrompts(conversation).reduce((sum, { tokens }) => sum + tokens, 0);
  const limit = window * LARGEST_PROMPT_SHARE;
  const tooLong = (what: string, tokens: number, advice: string): Error =>
    new Error(`${what} about ${formatTokens(tokens)} tokens, and the limit is ${formatTokens(limit)}. ${advice}`);
  if (own > limit) throw tooLong('This prompt is', own, 'Save the text to a file and name that instead.');
  if (own + added > limit) {
    const advice = 'Attach fewer files or only some lines, or name them without @ for the agent to read as it needs.';
    throw tooLong('With its attachments, this prompt is', own + added, advice);
  }
  if (own + added + waiting > limit) {
    const advice = 'Get that answered, or take it back with Edit Unanswered Prompt.';
    throw tooLong('With what still waits for an answer, this prompt is', own + added + waiting, advice);
  }

  const bytes = bytesOf([...content, ...attached]);
  const free = freeBytes(conversation);
  if (bytes <= free) return;
  const advice = bytes > REQUEST_BYTES ? 'Send fewer or smaller images.' : squashImages;
  throw new Error(
    `This prompt takes ${megabytes(bytes)} to send, and a request has room for ${megabytes(free)} more. ${advice}`,
  );
}

/** The room for the results of the last turn. Pass each through `fit`, and store it before passing the next. */
export class ResultBudget {
  private tokens: number;
  private bytes: number;

  constructor(private readonly engine: Engine) {
    const { conversation, window } = engine;
    const free = window * (FULL_SHARE - MARGIN_SHARE) - conversation.contextTokens;
    const assured = window * ASSURED_RESULTS_SHARE;
    const room = free >= assured ? free : Math.min(assured, free + freeableTokens(conversation));
    this.tokens = Math.min(room, window * LARGEST_RESULTS_SHARE);
    this.bytes = freeBytes(conversation);
  }

  /** A call that only looked is held back whole, and counts as not made. One that acted keeps its outcome, and is cut. */
  fit(output: ToolOutput, onlyLooked: boolean): ToolOutput {
    const problem = this.problemWith(output.content);
    const fitted = !problem ? output : onlyLooked ? heldBack(problem) : this.cut(output);
    this.tokens -= this.tokensOf(fitted.content);
    this.bytes -= bytesOf(fitted.content);
    return fitted;
  }

  private problemWith(content: UserBlock[]): string | undefined {
    const images = imagesIn(content);
    if (images > 0 && images > roomForImages(this.engine.conversation))
      return `the context already holds ${MAX_IMAGES} images, which is the limit. ${FREE_IMAGES}`;
    const [tokens, bytes] = [this.tokensOf(content), bytesOf(content)];
    if (images === 0 && tokens <= SMALL_TOKENS) return undefined;
    if (bytes > this.bytes)
      return `it takes ${megabytes(bytes)} to send, and a request has room for ${megabytes(this.bytes)} more. ${FREE_IMAGES}`;
    if (tokens <= this.tokens) return undefined;
    const sizes = `it is about ${formatTokens(tokens)} tokens, and this turn has room for ${formatTokens(Math.max(0, this.tokens))} more`;
    return `${sizes}. Ask for a smaller part (read takes offset and limit), or make the call again in a later reply, after squashing what you are done with by compact_scope.`;
  }

  private cut(output: ToolOutput): ToolOutput {
    const whole = output.whole ?? textOf(output.content);
    for (let length = textOf(output.content).length >> 1; ; length >>= 1) {
      const { content } = cutOutput(whole, output.isError, Math.max(length, SMALL_TOKENS));
      if (length <= SMALL_TOKENS || !this.problemWith(content)) return { ...output, content, whole };
    }
  }

  private tokensOf(content: UserBlock[]): number {
    return this.engine.recorder.estimator.blocks([{ type: 'tool_result', tool_use_id: '', content }]);
  }
}

function heldBack(problem: string): ToolOutput {
  return { content: [textBlock(`Held back: ${problem}`)], isError: true, outcome: 'failed' };
}

/** What a squash of all but the last turn would free. */
function freeableTokens(conversation: Conversation): number {
  const earlier = snapRange(conversation, { from: 1, to: conversation.turns.length - 1 });
  return earlier ? rangeTokens(conversation, earlier) - expectConclusion(conversation, earlier).tokens : 0;
}

function freeBytes({ context }: Conversation): number {
  const used = context.reduce((sum, segment) => sum + segmentBytes(segment), 0);
  return Math.max(0, REQUEST_BYTES - used);
}

function segmentBytes(segment: Segment): number {
  if (segment.kind !== 'turn') return segment.tokens * BYTES_PER_TOKEN;
  const { turn } = segment;
  const results = turn.kind === 'reply' ? turn.results.flatMap(({ body }) => body.content) : [];
  return bytesOf([...turn.event.body.content, ...results, ...turn.notes.map(({ body }) => textBlock(body.text))]);
}

function bytesOf(blocks: Block[]): number {
  return blocks.reduce(
    (sum, block) =>
      sum + (block.type === 'image' ? block.source.data.length : Buffer.byteLength(JSON.stringify(block))),
    0,
  );
}

function imagesIn(content: UserBlock[]): number {
  return content.filter(({ type }) => type === 'image').length;
}

function megabytes(bytes: number): string {
  return `${(Math.max(0, bytes) / 1e6).toFixed(1)} MB`;
}
