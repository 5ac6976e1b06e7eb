// The model's compact_scope call, judged as our own agent's is.

import { heldProblem, judgeScope, scopeAcceptance, scopeRefusal } from '../agent/compact-scope';
import type { Squash } from '../conversation/cuts';
import type { RewriteEvent } from '../conversation/events';
import { overlaps, squashesOf } from '../conversation/history';
import type { Engine } from '../engine';
import type { Refusal } from '../rewrite/prepare';
import type { Client } from './client/claude-client';
import type { ToolAnswer } from './client/mod-api';
import { type Change, COPY_ROUTE, type Outcome, type Rewriter } from './rewriting/rewriter';

const STOP_CALLING = 'Carry on, and do not call compact_scope again in this conversation.';
/** Each costs a request, and in a terminal we are the ones who start the next turn. */
const MOST_FAILURES = 2;
const GIVE_UP = "Squashing keeps failing. Carry on, and do not call compact_scope again before the user's next prompt.";
/** A headless client is asked only now and then, and the model hears of a failure one request late. */
const MAY_WAIT = 'It can take a few more turns until they leave.';

export function scopeUnavailable(why: string): ToolAnswer {
  return { deny: `Nothing was squashed. ${why} ${STOP_CALLING} For the user: ${COPY_ROUTE}` };
}

interface ScopeCall {
  id: string;
  turn: number;
}

export class ScopeTool {
  /** A headless client cannot compact at every step, so calls can gather. They are applied together. */
  private gathered: { change: Change; calls: ScopeCall[] } | undefined;

  /** Of calls that were accepted, since the last that worked or the user's last prompt. */
  private failures = 0;

  constructor(private readonly rewriter: Rewriter) {}

  userPrompted(): void {
    this.failures = 0;
  }

  async take(client: Client, engine: Engine, call: ScopeCall): Promise<ToolAnswer> {
    const { rewriter } = this;
    if (this.failures >= MOST_FAILURES) return { deny: `Nothing was squashed. ${GIVE_UP}` };
    // Nothing would start a headless run again, so its turn is never ended.
    const endsTurn = await client.hasScreen();
    if (!endsTurn && !(await rewriter.worksInMidTurn(client)))
      return scopeUnavailable(
        'A headless run can squash only where Claude Code compacts by itself, and here it does not.',
      );
    const judged = await judge(engine, call);
    if ('problem' in judged) return { deny: judged.problem };

    await rewriter.makeWay(client);
    if (!rewriter.isWaiting(this.gathered?.change)) {
      if (rewriter.obstacle) return { deny: `Nothing was squashed. ${rewriter.obstacle}` };
      const calls: ScopeCall[] = [];
      const settle: Change['settle'] = (later, outcome) => this.settle(later, outcome);
      this.gathered = { calls, change: { askedBy: 'model', event: (now) => eventOf(now, calls), settle } };
      rewriter.add(this.gathered.change);
    }
    this.gathered!.calls.push(call);
    this.gathered!.change.endsTurn = endsTurn;
    return { result: endsTurn ? judged.acceptance : `${judged.acceptance} ${MAY_WAIT}`, isEnd: endsTurn };
  }

  private async settle(client: Client, outcome: Outcome): Promise<void> {
    this.failures = 'report' in outcome ? 0 : this.failures + 1;
    if ('report' in outcome) return client.tellUser(outcome.report);
    const advice = this.failures < MOST_FAILURES ? 'Carry on.' : GIVE_UP;
    await client.tellModel(`Your compact_scope call squashed nothing after all. ${outcome.problem} ${advice}`);
  }
}

/** Each is judged again: more calls may have followed in its reply, which decides whether its turn joins the range. */
async function eventOf(engine: Engine, calls: readonly ScopeCall[]): Promise<RewriteEvent> {
  let cuts: Squash[] = [];
  for (const call of calls) {
    const judged = await judge(engine, call);
    if ('problem' in judged) throw new Error(judged.problem);
    cuts = [...cuts.filter((earlier) => !overlaps(earlier, judged.squash)), judged.squash];
  }
  const { nextId } = engine.conversation;
  return { type: 'rewrite', at: engine.now(), cuts: cuts.map((cut, index) => ({ ...cut, id: nextId + index })) };
}

async function judge(
  engine: Engine,
  { id, turn: n }: ScopeCall,
): Promise<{ squash: Squash; acceptance: string } | Refusal> {
  const { conversation } = engine;
  const turn = conversation.turn(n);
  const call = turn?.event.body.content.find((block) => block.type === 'tool_use' && block.id === id);
  if (turn?.kind !== 'reply' || turn.abandoned || call?.type !== 'tool_use')
    return { problem: 'Nothing was squashed. The call is no longer in the conversation.' };
  const judged = await judgeScope(engine, turn, call);
  if ('problem' in judged) return { problem: scopeRefusal(conversation, turn, judged.problem) };
  const held = heldProblem(conversation, judged.asked);
  if (held) return { problem: scopeRefusal(conversation, turn, held) };
  return { squash: squashesOf(judged.prepared.event)[0]!, acceptance: scopeAcceptance(judged.asked) };
}
