// The model's compact_scope call, judged as our own agent's is.

import { heldProblem, judgeScope, scopeAcceptance, scopeRefusal } from '../agent/compact-scope';
import type { RewriteEvent } from '../conversation/events';
import type { Engine } from '../engine';
import type { Client } from './client/claude-client';
import type { ToolAnswer } from './client/mod-api';
import { COPY_ROUTE, type Rewriter } from './rewriting/rewriter';

const STOP_CALLING = 'Carry on, and do not call compact_scope again in this conversation.';

export function scopeUnavailable(why: string): ToolAnswer {
  return { deny: `Nothing was squashed. ${why} ${STOP_CALLING} For the user: ${COPY_ROUTE}` };
}

export async function takeScopeCall(
  client: Client,
  rewriter: Rewriter,
  engine: Engine,
  call: { id: string; turn: number },
): Promise<ToolAnswer> {
  // Nothing would start a headless run again, so its turn is never ended.
  const endsTurn = await client.hasScreen();
  if (!endsTurn && !(await rewriter.worksInMidTurn(client)))
    return scopeUnavailable(
      'A headless run can squash only where Claude Code compacts by itself, and here it does not.',
    );
  if (rewriter.obstacle) return { deny: `Nothing was squashed. ${rewriter.obstacle}` };
  const judged = await judge(engine, call);
  if ('deny' in judged) return judged;

  rewriter.add({
    isByModel: true,
    endsTurn,
    // More calls may have followed it in the reply, and that decides whether its turn joins the range.
    async event(now) {
      const again = await judge(now, call);
      if ('deny' in again) throw new Error(again.deny.replace(/^Nothing was squashed\. /, ''));
      return again.event;
    },
    async settle(later, outcome) {
      if ('report' in outcome) return later.tellUser(outcome.report);
      await later.tellModel(`Your compact_scope call squashed nothing after all. ${outcome.problem} Carry on.`);
    },
  });
  return { result: judged.acceptance, isEnd: endsTurn };
}

async function judge(
  engine: Engine,
  { id, turn: n }: { id: string; turn: number },
): Promise<{ event: RewriteEvent; acceptance: string } | { deny: string }> {
  const { conversation } = engine;
  const turn = conversation.turn(n);
  const call = turn?.event.body.content.find((block) => block.type === 'tool_use' && block.id === id);
  if (turn?.kind !== 'reply' || turn.abandoned || call?.type !== 'tool_use')
    return { deny: 'Nothing was squashed. The call is no longer in the conversation.' };
  const judged = await judgeScope(engine, turn, call);
  if ('problem' in judged) return { deny: scopeRefusal(conversation, turn, judged.problem) };
  const held = heldProblem(conversation, judged.asked);
  if (held) return { deny: scopeRefusal(conversation, turn, held) };
  return { event: judged.prepared.event, acceptance: scopeAcceptance(judged.asked) };
}
