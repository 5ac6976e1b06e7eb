// The agent: request, store the reply, run its calls, repeat. It knows no view.

import { isThinking, textBlock } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { Marker } from '../conversation/parts';
import { isAnswer, type ReplyTurn } from '../conversation/turn';
import type { Engine } from '../engine';
import { ApiFailure } from './api/api-failure';
import { answerOpenCalls, type CallHooks, runCalls } from './run-calls';
import { isClosing } from './stopping';
import type { ModelClient } from './api/client';
import type { ModelReply } from './api/incoming-reply';
import { type Retry, withRetries } from './api/retries';

/** Empty, malformed or cut-off replies in a row, after which the user decides. */
const MAX_SETBACKS = 3;

export interface LoopHooks extends CallHooks {
  client: ModelClient;
  /** The only moment at which the host may change the context. It comes before every request, a repeated one too. */
  betweenTurns(): Promise<void>;
  /** The API found the prompt too long. Resolves to whether room was made. */
  makeRoom(): Promise<boolean>;
  markers(): Marker[];
  pause(retry: Retry): Promise<void>;
  onRequest(): void;
  onText(text: string): void;
  onThinking(text: string): void;
  /** A call while it is written, as readable text: the tool and path, then the content. */
  onToolInput(text: string): void;
}

/** Whether the context ends with something that the model has not answered. */
export function awaitsReply({ context }: Conversation): boolean {
  const last = context.at(-1);
  if (last?.kind !== 'turn') return last !== undefined;
  return !isAnswer(last.turn) || last.turn.notes.length > 0;
}

/** Runs until the model answers or the user stops it. Any other end throws, with the log left valid. */
export async function runAgent(engine: Engine, hooks: LoopHooks): Promise<void> {
  let setbacks = 0;
  while (!hooks.signal.aborted) {
    const reply = await request(engine, hooks);
    if (!reply) return;
    if (reply.stopReason === 'refusal') {
      const category = reply.refusalCategory ? ` (${reply.refusalCategory})` : '';
      throw new Error(
        `Claude declined to go on${category}. Change the prompt, or squash the turns that led here and retry.`,
      );
    }
    const setback =
      reply.stopReason === 'model_context_window_exceeded'
        ? await takeAtFullWindow(engine, reply, hooks)
        : await take(engine, reply, hooks);
    if (!setback && isAnswer(engine.conversation.turns.at(-1))) return;
    setbacks = setback ? setbacks + 1 : 0;
    if (setbacks === MAX_SETBACKS)
      throw new Error(`${setback} ${MAX_SETBACKS} times in a row. Retry, or ask for a smaller step.`);
  }
}

/** Stores a reply and answers its calls. Says what was wrong with it, if anything. */
async function take(engine: Engine, reply: ModelReply, hooks: LoopHooks): Promise<string | undefined> {
  const { content, stopReason, malformedCall } = reply;
  const turn = store(engine, reply, hooks);
  if (stopReason === 'max_tokens' && (reply.endsInThinking || content.length === 0)) {
    closeCutReply(engine, turn);
    // Unfinished thinking cannot be sent back, so the same request would start over, at the same price.
    throw new Error(
      'Claude reached the output limit while it was still thinking. Choose a lower effort or ask for a smaller step, then retry.',
    );
  }
  if (!turn) {
    engine.append(engine.note('Your last reply was empty. Carry on with the task, or give your answer.'));
    return 'Claude sent an empty reply';
  }
  const hasCalls = turn.event.calls.length > 0;
  const wholeEnds = hasCalls ? ['tool_use'] : ['end_turn', 'stop_sequence', 'tool_use'];
  if (!wholeEnds.includes(stopReason ?? '')) return closeCutReply(engine, turn);
  if (malformedCall) {
    // The other calls may count on that one.
    answerOpenCalls(
      engine,
      `Not run: the input of a ${malformedCall} call in this reply was not valid JSON, and only a part of it was kept. Send the calls again.`,
    );
    return 'Claude sent a call that was not valid JSON';
  }
  if (hasCalls) await runCalls(engine, turn, hooks);
  return undefined;
}

/** Room is made before the reply is stored, so that what it was answering is the last thing to be squashed. */
async function takeAtFullWindow(engine: Engine, reply: ModelReply, hooks: LoopHooks): Promise<string> {
  const hasRoom = await hooks.makeRoom();
  // Its thinking is bound to the context as it was.
  const content = reply.content.filter((block) => !isThinking(block));
  const setback = closeCutReply(engine, store(engine, { ...reply, content }, hooks));
  if (hasRoom) return setback;
  throw new ApiFailure(
    'tooLong',
    'The reply filled the context window, and squashing frees too little',
    'Unpin something, or use /handoff or /clear.',
  );
}

/** Undefined for a reply with nothing to store. */
function store(engine: Engine, { content, thinkingTokens }: ModelReply, hooks: LoopHooks): ReplyTurn | undefined {
  if (content.length > 0) engine.append(engine.recorder.reply(content, engine.now(), thinkingTokens));
  hooks.onStored();
  return content.length > 0 ? (engine.conversation.turns.at(-1) as ReplyTurn) : undefined;
}

function closeCutReply(engine: Engine, turn: ReplyTurn | undefined): string {
  if (turn?.event.calls.length)
    answerOpenCalls(
      engine,
      'Not run: the reply was cut off, so this input may be incomplete. Send it again, in smaller parts.',
    );
  else if (turn) engine.append(engine.note('Your reply was cut off. Go on from where it stopped.'));
  return 'The reply was cut off';
}

/** Resolves to undefined on Stop, or when nothing is left to answer. */
async function request(engine: Engine, hooks: LoopHooks): Promise<ModelReply | undefined> {
  let partial = '';
  let droppedThinking = false;
  const attempt = async (): Promise<ModelReply | undefined> => {
    await hooks.betweenTurns();
    if (hooks.signal.aborted || !awaitsReply(engine.conversation)) return undefined;
    hooks.onRequest();
    return hooks.client.send(
      engine.conversation,
      { purpose: 'agent', context: engine.conversation.context, markers: hooks.markers() },
      {
        signal: hooks.signal,
        onText: (text) => {
          partial += text;
          hooks.onText(text);
        },
        onThinking: (text) => hooks.onThinking(text),
        onToolInput: (text) => hooks.onToolInput(text),
        onBilled: (event) => engine.append(event),
      },
    );
  };
  const pause = (retry: Retry): Promise<void> => {
    partial = '';
    return hooks.pause(retry);
  };

  for (;;) {
    try {
      return await withRetries(attempt, pause);
    } catch (error) {
      if (hooks.signal.aborted) {
        keepPartial(engine, partial, hooks.signal);
        return undefined;
      }
      const kind = error instanceof ApiFailure ? error.kind : undefined;
      if (kind === 'thinking' && !droppedThinking) {
        droppedThinking = true;
        engine.append({ type: 'dropThinking', at: engine.now() });
      } else if (kind !== 'tooLong' || !(await hooks.makeRoom())) {
        throw error;
      }
    }
  }
}

/** The user has read this text, so it stays. */
function keepPartial(engine: Engine, text: string, signal: AbortSignal): void {
  if (!text.trim()) return;
  engine.append(engine.recorder.reply([textBlock(text)], engine.now()));
  const cause = isClosing(signal) ? 'The window closed, which stopped' : 'The user stopped';
  engine.append(engine.note(`${cause} that reply before its end.`));
}
