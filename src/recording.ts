// Makes the events that hold content, with the heads that rows, sizes and phases are drawn from.

import { describeCall } from './activity/describe-call';
import { describeOutcome } from './activity/outcomes';
import { type Estimator, estimatorFor } from './models/estimate';
import {
  COMPACT_SCOPE,
  isThinking,
  proseOf,
  type ReplyBlock,
  saidBlock,
  textBlock,
  textOf,
  type ToolUseBlock,
  type UserBlock,
} from './conversation/blocks';
import { totalsOf } from './conversation/context';
import type { Conversation } from './conversation/conversation';
import type { NoteEvent, PromptEvent, ReplyEvent, ToolResultEvent } from './conversation/events';
import { clip, turnLabel } from './conversation/format';
import type { Call, FileChange, FileSnapshot, JobNews, Outcome, Said, SeenFile } from './conversation/parts';
import type { ReplyTurn } from './conversation/turn';

/** Enough for a row to show most prompts and short answers without asking for the body. */
export const TITLE_LENGTH = 160;

export interface ToolOutput {
  content: UserBlock[];
  isError: boolean;
  /** Overrides what the output suggests. */
  outcome?: Outcome;
  /** A few words for its row. */
  detail?: string;
  whole?: string;
  job?: JobNews;
  said?: Said[];
  changes?: FileChange[];
  seen?: SeenFile[];
  snapshots?: FileSnapshot[];
}

/** Each event is made for the conversation as it stands, so apply it before making the next. */
export class Recorder {
  constructor(
    private readonly conversation: Conversation,
    private readonly estimatorOf: (model: string, calibration: number) => Estimator = estimatorFor,
  ) {}

  get estimator(): Estimator {
    return this.estimatorOf(this.conversation.model, this.conversation.calibration);
  }

  prompt(content: UserBlock[], at: number): PromptEvent {
    const turn = this.conversation.turns.length + 1;
    const label = this.label(turn);
    const images = content.filter((block) => block.type === 'image').length;
    return {
      type: 'prompt',
      at,
      turn,
      title: titleOf(textOf(content)),
      label,
      tokens: this.estimator.blocks(label ? [...content, textBlock(label)] : content),
      blocks: content.length,
      images: images || undefined,
      body: { content },
    };
  }

  /** `thinkingTokens` is the API's own count, where it gave one. */
  reply(
    content: ReplyBlock[],
    at: number,
    thinkingTokens?: number,
    describe = (block: ToolUseBlock): Call => describeCall(block, this.conversation.cwd),
  ): ReplyEvent {
    const { estimator, conversation } = this;
    const turn = conversation.turns.length + 1;
    const thinking = content.filter(isThinking);
    const calls = content.flatMap((block): Call[] => {
      if (block.type !== 'tool_use') return [];
      const call = describe(block);
      return [block.name === COMPACT_SCOPE ? { ...call, tokens: estimator.blocks([block]) } : call];
    });
    const label = calls.length > 0 ? this.label(turn) : undefined;
    const visible = content.filter((block) => !isThinking(block));
    const thought = thinking.length > 0 ? (thinkingTokens ?? estimator.blocks(thinking)) : 0;
    const { prefix, afterThinking } = totalsOf(conversation.sentContext);
    return {
      type: 'reply',
      at,
      turn,
      title: titleOf(proseOf(content)),
      label,
      tokens: thought + estimator.blocks(label ? [...visible, textBlock(label)] : visible),
      thinkingTokens: thought,
      textBlocks: visible.length - calls.length,
      thinkingBlocks: thinking.length,
      calls,
      binding: { prefix, afterThinking },
      body: { content },
    };
  }

  result(turn: ReplyTurn, call: Call, output: ToolOutput, at: number): ToolResultEvent {
    const { content, isError, whole, snapshots, changes, seen, detail, job, said } = output;
    const described = output.outcome ? { outcome: output.outcome } : describeOutcome(call, textOf(content), isError);
    return {
      type: 'toolResult',
      at,
      turn: turn.n,
      callId: call.id,
      ...described,
      ...(detail && { detail }),
      tokens: this.estimator.blocks([
        { type: 'tool_result', tool_use_id: call.id, content },
        ...(said ?? []).map(saidBlock),
      ]),
      job,
      saidBlocks: said?.length,
      changes,
      seen,
      body: { content, isError, whole, snapshots, said },
    };
  }

  /** A note on the last turn that was not abandoned. */
  note(text: string, at: number, seen?: SeenFile[]): NoteEvent {
    const turn =
      this.conversation.turns.findLastIndex(({ abandoned }) => !abandoned) + 1 || this.conversation.turns.length;
    return { type: 'note', at, turn, tokens: this.estimator.blocks([textBlock(text)]), seen, body: { text } };
  }

  /** A transcript's model never saw turn numbers. */
  private label(turn: number): string | undefined {
    return this.conversation.start.source === 'transcript' ? undefined : turnLabel(turn);
  }
}

function titleOf(text: string): string {
  return clip(text.trim(), TITLE_LENGTH);
}
