// Carries out the advisor's next step in Claude Code. A full window and a cold cache are the client's own business.

import { summaryInstruction } from '../compaction/instructions';
import type { Conversation } from '../conversation/conversation';
import type { RewriteEvent } from '../conversation/events';
import { formatTokens } from '../conversation/format';
import { inOneGo } from '../conversation/long-work';
import { formatRange, rangeTokens } from '../conversation/range';
import type { Engine } from '../engine';
import { canCommit, prepare, type Wish } from '../rewrite/prepare';
import type { AdvisorMode } from '../strategy/advice';
import { DEFAULT_TOOL_CALL_LIMIT } from '../strategy/advisor';
import { nextStep, type NextStep } from '../strategy/next-step';
import type { Client } from './client/claude-client';
import { COPY_ROUTE, type Rewriter, tellOutcome } from './rewriting/rewriter';

export class Advising {
  /** For the model's next request, while the context has only grown. */
  private hint: { text: string; rewrites: number } | undefined;
  /** The squashes that were tried unasked. None is tried twice. */
  private readonly tried = new Set<string>();
  private isSummarizing = false;

  constructor(private readonly rewriter: Rewriter) {}

  async advise(client: Client, engine: Engine, mode: AdvisorMode): Promise<void> {
    const { rewriter } = this;
    if (this.isSummarizing || (!rewriter.refusal && rewriter.obstacle)) return;
    // After an answer the user may ask about it, so only work in progress brings a squash unasked.
    const acts = mode === 'automatic' && !rewriter.refusal;
    if (acts && !rewriter.isRunning) return;
    const advisorMode = acts ? mode : 'suggest';
    const policy = { advisorMode, toolCallLimit: DEFAULT_TOOL_CALL_LIMIT, keepWarm: false } as const;
    const step = nextStep(engine.advisor, { moment: 'request', now: engine.now(), policy, failed: [] });
    if (step?.action === 'hint') this.suggest(client, engine, step, mode);
    else if (step?.action === 'squash' && acts) {
      this.isSummarizing = true;
      await this.squash(client, engine, step).finally(() => (this.isSummarizing = false));
    }
  }

  get hasHint(): boolean {
    return this.hint !== undefined;
  }

  dropHint(): void {
    this.hint = undefined;
  }

  takeHint(conversation: Conversation): string[] {
    const { hint } = this;
    this.dropHint();
    return hint?.rewrites === conversation.rewrites && !this.rewriter.obstacle ? [hint.text] : [];
  }

  private suggest(
    client: Client,
    engine: Engine,
    { suggestion, text }: NextStep & { action: 'hint' },
    mode: AdvisorMode,
  ): void {
    const { conversation, window } = engine;
    const { from, to, trigger, reason } = suggestion;
    engine.append(engine.note(text, { hint: { from, to, trigger } }));
    const { refusal } = this.rewriter;
    if (!refusal && mode !== 'manual') this.hint = { text, rewrites: conversation.rewrites };
    const tokens = rangeTokens(conversation, suggestion);
    const size = `${formatTokens(tokens)} tokens, ${Math.round((100 * tokens) / window)}% of the window`;
    const way = refusal ? COPY_ROUTE : '"/squash" replaces finished work with its conclusions.';
    client.tellUser(`Turns ${formatRange(suggestion)} (${size}): ${reason}. ${way}`);
  }

  private async squash(client: Client, engine: Engine, step: NextStep & { action: 'squash' }): Promise<void> {
    const { range, reason, writer } = step;
    const { rewrites } = engine.conversation;
    const name = `${engine.log.path} ${rewrites} ${range.from}`;
    if (this.tried.has(name)) return;
    const byDigest: Wish = { type: 'squash', ...range, reason, author: 'digest' };
    // Checked first, so that nothing is spent on a range that cannot shrink.
    if (!eventOf(engine, byDigest)) return;
    this.tried.add(name);
    if (!(await client.hasScreen()) && !(await this.rewriter.worksInMidTurn(client))) return;
    const instruction = summaryInstruction(engine.conversation, range, { action: 'squash' });
    const written = writer === 'summarizer' ? await client.fork(instruction) : undefined;
    const summary = written?.isAnswered ? written.text : undefined;
    if (this.rewriter.obstacle) return;
    this.rewriter.add({
      askedBy: 'advisor',
      event(now) {
        if (now.log !== engine.log || now.conversation.rewrites !== rewrites)
          throw new Error('The context changed first.');
        const event = eventOf(now, { ...byDigest, summary, author: 'summarizer' }) ?? eventOf(now, byDigest);
        if (!event) throw new Error(`Turns ${formatRange(range)} can no longer be squashed.`);
        return event;
      },
      settle: tellOutcome,
    });
  }
}

function eventOf(engine: Engine, wish: Wish): RewriteEvent | undefined {
  const prepared = inOneGo(prepare(engine, [wish]));
  return canCommit(prepared) ? prepared.event : undefined;
}
