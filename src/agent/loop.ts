// The agent: request, store the reply, run its calls, repeat. It knows no view.

import { textBlock } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { Marker } from '../conversation/events';
import { isAnswer, type ReplyTurn } from '../conversation/turn';
import { answerOpenCalls, type CallHooks, runCalls } from './calls';
import type { ModelClient, ModelReply } from './client';
import { ApiFailure } from './api-failure';
import { type Retry, withRetries } from './retries';
import { noteEvent, type Scope } from './scope';

/** Empty or cut-off replies in a row, after which the user decides. */
const MAX_SETBACKS = 3;

export interface LoopHooks extends CallHooks {
  client: ModelClient;
  /** The only moment at which the host may change the context. */
  betweenTurns(): Promise<void>;
  /** The API found the prompt too long. Resolves to whether room was made. */
  makeRoom(): Promise<boolean>;
  markers(): Marker[];
  pause(retry: Retry): Promise<void>;
  onRequest(): void;
  onText(text: string): void;
  onThinking(text: string): void;
}

/** Whether the context ends with something that the model has not answered. */
export function awaitsReply({ context }: Conversation): boolean {
  const last = context.at(-1);
  if (last?.kind !== 'turn') return last !== undefined;
  return !isAnswer(last.turn) || last.turn.notes.length > 0;
}

/** Runs until the model answers or the user stops it. Any other end throws, with the log left valid. */
export async function runAgent(scope: Scope, hooks: LoopHooks): Promise<void> {
  let setbacks = 0;
  while (!hooks.signal.aborted) {
    await hooks.betweenTurns();
    if (hooks.signal.aborted || !awaitsReply(scope.conversation)) return;
    const reply = await request(scope, hooks);
    if (!reply) return;
    if (reply.stopReason === 'refusal') {
      const category = reply.refusalCategory ? ` (${reply.refusalCategory})` : '';
      throw new Error(
        `Claude declined to go on${category}. Change the prompt, or squash the turns that led here and retry.`,
      );
    }
    const setback = await take(scope, reply, hooks);
    if (!setback && isAnswer(scope.conversation.turns.at(-1))) return;
    setbacks = setback ? setbacks + 1 : 0;
    if (setbacks === MAX_SETBACKS)
      throw new Error(`${setback} ${MAX_SETBACKS} times in a row. Retry, or ask for a smaller step.`);
  }
}

/** Stores a reply and answers its calls. Says what was wrong with it, if anything. */
async function take(scope: Scope, reply: ModelReply, hooks: LoopHooks): Promise<string | undefined> {
  if (reply.content.length > 0) scope.append(scope.recorder.reply(reply.content, scope.now(), reply.thinkingTokens));
  hooks.onStored();
  if (reply.content.length === 0) {
    scope.append(noteEvent(scope, 'Your last reply was empty. Carry on with the task, or give your answer.'));
    return 'Claude sent an empty reply';
  }
  const turn = scope.conversation.turns.at(-1) as ReplyTurn;
  const hasCalls = turn.event.calls.length > 0;
  if (hasCalls && reply.stopReason === 'tool_use') {
    await runCalls(scope, turn, hooks);
    return undefined;
  }
  if (!hasCalls && ['end_turn', 'stop_sequence', 'tool_use'].includes(reply.stopReason ?? '')) return undefined;
  // A call that was cut off still parses, with fields missing or half-written.
  if (hasCalls)
    answerOpenCalls(
      scope,
      'Not run: the reply was cut off, so this input may be incomplete. Send it again, in smaller parts.',
    );
  else scope.append(noteEvent(scope, 'Your reply was cut off. Go on from where it stopped.'));
  return 'The reply was cut off';
}

/** Resolves to undefined on Stop. */
async function request(scope: Scope, hooks: LoopHooks): Promise<ModelReply | undefined> {
  let partial = '';
  let droppedThinking = false;
  const attempt = (): Promise<ModelReply> => {
    hooks.onRequest();
    return hooks.client.send(
      scope.conversation,
      { purpose: 'agent', context: scope.conversation.context, markers: hooks.markers() },
      {
        signal: hooks.signal,
        onText: (text) => {
          partial += text;
          hooks.onText(text);
        },
        onThinking: (text) => hooks.onThinking(text),
        onBilled: (event) => scope.append(event),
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
        keepPartial(scope, partial);
        return undefined;
      }
      const kind = error instanceof ApiFailure ? error.kind : undefined;
      if (kind === 'thinking' && !droppedThinking) {
        droppedThinking = true;
        scope.append({ type: 'dropThinking', at: scope.now() });
      } else if (kind !== 'tooLong' || !(await hooks.makeRoom())) {
        throw error;
      }
    }
  }
}

/** The user has read this text, so it stays. */
function keepPartial(scope: Scope, text: string): void {
  if (!text.trim()) return;
  scope.append(scope.recorder.reply([textBlock(text)], scope.now()));
  scope.append(noteEvent(scope, 'The user stopped that reply before its end.'));
}
