// Answers the tool calls of one reply. Every call gets exactly one result, and none runs twice.

import { COMPACT_SCOPE, textBlock, type ToolUseBlock } from '../conversation/blocks';
import type { LogEvent, Outcome } from '../conversation/events';
import { messageOf } from '../conversation/format';
import { type ReplyTurn, unansweredCalls } from '../conversation/turn';
import type { ToolOutput } from '../recording';
import { ResultBudget } from './budget';
import { compactScope, type SquashRules } from './compact-scope';
import { recall } from './recall';
import type { Scope } from './scope';
import type { PreparedCall, Toolbox } from './tools/toolbox';

const SIDE_BY_SIDE = new Set(['read', 'grep', 'glob', 'recall']);
const STOPPED = 'Not run: the user stopped the agent.';

export interface CallHooks {
  toolbox: Toolbox;
  signal: AbortSignal;
  /** Resolves to the reason for a denial, or to undefined when the call may run. */
  permit(call: PreparedCall): Promise<string | undefined>;
  squashRules(): SquashRules;
  onOutput(text: string): void;
  /** What was streamed so far is now in the log. */
  onStored(): void;
}

export async function runCalls(scope: Scope, turn: ReplyTurn, hooks: CallHooks): Promise<void> {
  const blocks = turn.event.body.content.filter((block) => block.type === 'tool_use');
  const running: Promise<void>[] = [];
  const budget = new ResultBudget(scope);
  try {
    for (const block of blocks.filter(({ name }) => name !== COMPACT_SCOPE)) {
      const isAlone = !SIDE_BY_SIDE.has(block.name);
      if (isAlone) await Promise.all(running);
      const run = await admit(scope, turn, block, hooks);
      // Answered in the order of the calls, so that the first ones get the room. A denial is never held back.
      const done = Promise.all([run(), Promise.allSettled(running.slice(-1))]).then(([output]) =>
        answer(scope, turn, block.id, output.outcome === 'denied' ? output : budget.fit(output, !isAlone)),
      );
      // Marks it as handled for now; the awaits below still see a failure.
      done.catch(() => undefined);
      running.push(done);
      if (isAlone) await done.finally(() => hooks.onStored());
    }
    await Promise.all(running);
  } finally {
    await Promise.allSettled(running);
  }
  if (hooks.signal.aborted) return answerOpenCalls(scope, STOPPED);

  // The first call is the one that counts, and is answered last so that its squash sees a whole turn.
  for (const block of blocks.filter(({ name }) => name === COMPACT_SCOPE).toReversed()) {
    const { text, isError, events } = await compactScope(scope, turn, block, hooks.squashRules());
    answer(scope, turn, block.id, said(text, isError ? 'failed' : 'ok'), events);
  }
}

/** Closes a turn that a crash, a stop or a cut-off reply left open. */
export function answerOpenCalls(scope: Scope, whyNotRun: string): void {
  const turn = scope.conversation.turns.at(-1);
  if (turn?.kind !== 'reply') return;
  for (const { id } of unansweredCalls(turn)) {
    const output = turn.started.includes(id)
      ? said(
          'Outcome unknown: this call started, but its result was never stored. Check its effects before repeating it.',
          'unknown',
        )
      : said(whyNotRun, 'denied');
    answer(scope, turn, id, output);
  }
}

/** Checks a call and gets it approved. What comes back gives its output. */
async function admit(
  scope: Scope,
  turn: ReplyTurn,
  block: ToolUseBlock,
  hooks: CallHooks,
): Promise<() => Promise<ToolOutput>> {
  const refused = (text: string, outcome: Outcome) => async () => said(text, outcome);
  if (hooks.signal.aborted) return refused(STOPPED, 'denied');
  if (block.name === 'recall')
    return () =>
      recall(scope.conversation, block.input).then(({ text, isError }) => said(text, isError ? 'failed' : 'ok'));

  let prepared: PreparedCall;
  try {
    prepared = await hooks.toolbox.prepare(block, scope.conversation);
  } catch (error) {
    return refused(messageOf(error), 'failed');
  }
  const denial = await hooks.permit(prepared);
  if (hooks.signal.aborted) return refused(STOPPED, 'denied');
  if (denial) return refused(denial, 'denied');
  scope.append({ type: 'toolStarted', at: scope.now(), turn: turn.n, callId: block.id });
  return () =>
    prepared.run(hooks.signal, (text) => hooks.onOutput(text)).catch((error) => said(messageOf(error), 'failed'));
}

function answer(scope: Scope, turn: ReplyTurn, callId: string, output: ToolOutput, effects: LogEvent[] = []): void {
  const call = turn.event.calls.find(({ id }) => id === callId)!;
  scope.append(scope.recorder.result(turn, call, output, scope.now()), ...effects);
}

function said(text: string, outcome: Outcome): ToolOutput {
  return { content: [textBlock(text.trim() || 'The call failed.')], isError: outcome !== 'ok', outcome };
}
