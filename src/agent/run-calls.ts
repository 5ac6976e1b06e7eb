// Answers the tool calls of one reply. Every call gets exactly one result, and none runs twice.

import { COMPACT_SCOPE, textBlock, type ToolUseBlock } from '../conversation/blocks';
import type { LogEvent } from '../conversation/events';
import { messageOf } from '../conversation/format';
import type { Outcome } from '../conversation/parts';
import { type ReplyTurn, unansweredCalls } from '../conversation/turn';
import type { Engine } from '../engine';
import type { ToolOutput } from '../recording';
import { ResultBudget } from './budget';
import { compactScope, type SquashRules } from './compact-scope';
import { UNTRUSTED } from './permissions/judge';
import { recall } from './recall-tool';
import { isClosing } from './stopping';
import type { Facilities } from './tools/tool';
import { listedTool } from './tools/tool-list';
import type { Toolbox } from './tools/toolbox';
import type { PreparedCall } from './tools/workspace';

const SIDE_BY_SIDE = new Set(['read', 'grep', 'glob', 'recall']);

export interface CallHooks {
  toolbox: Toolbox;
  facilities: Facilities;
  signal: AbortSignal;
  isTrusted(): boolean;
  /** Resolves to the reason for a denial, or to undefined when the call may run. */
  permit(call: PreparedCall): Promise<string | undefined>;
  squashRules(): SquashRules;
  onOutput(text: string): void;
  /** What was streamed so far is now in the log. */
  onStored(): void;
}

export async function runCalls(engine: Engine, turn: ReplyTurn, hooks: CallHooks): Promise<void> {
  const blocks = turn.event.body.content.filter((block) => block.type === 'tool_use');
  const running: Promise<void>[] = [];
  const budget = new ResultBudget(engine);
  try {
    for (const block of blocks.filter(({ name }) => name !== COMPACT_SCOPE)) {
      const isAlone = !SIDE_BY_SIDE.has(block.name) && !listedTool(block.name)?.sideBySide;
      if (isAlone) await Promise.all(running);
      const run = await admit(engine, turn, block, hooks);
      // Answered in the order of the calls, so that the first ones get the room. A denial is never held back.
      const done = Promise.all([run(), Promise.allSettled(running.slice(-1))]).then(([output]) =>
        answer(
          engine,
          turn,
          block.id,
          output.outcome === 'denied' ? output : budget.fit(output, !isAlone && !output.changes),
        ),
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
  if (hooks.signal.aborted) return answerOpenCalls(engine, notRun(hooks.signal));

  // The first call is the one that counts, and is answered last so that its squash sees a whole turn.
  for (const block of blocks.filter(({ name }) => name === COMPACT_SCOPE).toReversed()) {
    const result = (text: string, outcome: Outcome): LogEvent =>
      resultEvent(engine, turn, block.id, said(text, outcome));
    await compactScope(engine, turn, block, hooks.squashRules(), result);
  }
}

/** Closes a turn that a crash, a stop or a cut-off reply left open. */
export function answerOpenCalls(engine: Engine, whyNotRun: string): void {
  const turn = engine.conversation.turns.at(-1);
  if (turn?.kind !== 'reply') return;
  for (const { id } of unansweredCalls(turn)) {
    const output = turn.started.includes(id)
      ? said(
          'Outcome unknown: this call started, but its result was never stored. Check its effects before repeating it.',
          'unknown',
        )
      : said(whyNotRun, 'denied');
    answer(engine, turn, id, output);
  }
}

/** Checks a call and gets it approved. What comes back gives its output. */
async function admit(
  engine: Engine,
  turn: ReplyTurn,
  block: ToolUseBlock,
  hooks: CallHooks,
): Promise<() => Promise<ToolOutput>> {
  const refused = (text: string, outcome: Outcome) => async () => said(text, outcome);
  if (hooks.signal.aborted) return refused(notRun(hooks.signal), 'denied');
  if (block.name === 'recall')
    return async () => {
      const { text, isError } = await recall(engine.conversation, block.input);
      // A log can hold what was never scanned: an earlier release's results, or a transcript's.
      return said(await hooks.toolbox.hide(text), isError ? 'failed' : 'ok');
    };

  // Before the call is prepared, which would find no skill or server and name that as the cause.
  if (!hooks.isTrusted()) return refused(UNTRUSTED, 'denied');
  let prepared: PreparedCall;
  try {
    prepared = await hooks.toolbox.prepare(block, engine.conversation, hooks.facilities);
  } catch (error) {
    return refused(messageOf(error), 'failed');
  }
  const denial = await hooks.permit(prepared);
  if (hooks.signal.aborted) return refused(notRun(hooks.signal), 'denied');
  if (denial) return refused(denial, 'denied');
  engine.append({ type: 'toolStarted', at: engine.now(), turn: turn.n, callId: block.id });
  return () =>
    prepared.run(hooks.signal, (text) => hooks.onOutput(text)).catch((error) => said(messageOf(error), 'failed'));
}

function notRun(signal: AbortSignal): string {
  return `Not run: ${isClosing(signal) ? 'the window closed or reloaded first' : 'the user stopped the agent'}.`;
}

function answer(engine: Engine, turn: ReplyTurn, callId: string, output: ToolOutput): void {
  engine.append(resultEvent(engine, turn, callId, output));
}

function resultEvent(engine: Engine, turn: ReplyTurn, callId: string, output: ToolOutput): LogEvent {
  return engine.recorder.result(
    turn,
    turn.event.calls.find(({ id }) => id === callId)!,
    output,
    engine.now(),
  );
}

function said(text: string, outcome: Outcome): ToolOutput {
  return { content: [textBlock(text.trim() || 'The call failed.')], isError: outcome !== 'ok', outcome };
}
