// Approvals live here, in the host. Nothing in the context can grant one.

import { randomUUID } from 'node:crypto';
import { judge } from '../../agent/permissions/judge';
import type { PreparedCall } from '../../agent/tools/workspace';
import { wordsOf } from '../../compaction/text/passages';
import { formatDollars } from '../../conversation/format';
import type { FileSnapshot } from '../../conversation/parts';
import type { Decision } from '../../protocol';
import type { Approval, ApprovalMode } from '../../views';
import type { OpenConversation } from '../open-conversation';
import { requireWorkspace } from '../services';
import { Spending } from './spending';

export interface Question {
  approval: Approval;
  /** No blanket approval covers it. */
  alwaysAsks: boolean;
  edit?: FileSnapshot;
  /** What the user has typed so far as a reason for denying. */
  reason?: string;
  answer(decision: Decision): void;
}

export class Approvals {
  /** Subagents that run side by side can ask at the same moment. The user answers one at a time, oldest first. */
  private waiting: Question[] = [];
  private spending: Spending | undefined;
  /** The user's word on the limit that was reached, which holds for the agent and all its subagents. */
  private goingOn: Promise<void> | undefined;
  /** Its own mode, once it has one. Until then it has the workspace's, which is the one that the user chose last. */
  private ownMode: ApprovalMode | undefined;

  /** A subagent asks and spends through its `parent`. */
  constructor(
    private readonly open: OpenConversation,
    private readonly parent?: Approvals,
  ) {}

  get question(): Question | undefined {
    return this.parent && this.open.isRunning ? this.parent.question : this.waiting[0];
  }

  get mode(): ApprovalMode {
    return this.parent?.mode ?? this.ownMode ?? this.open.settings.approvalMode;
  }

  /** For this conversation, and for new ones. */
  chooseMode(mode: ApprovalMode): void {
    if (this.parent) return this.parent.chooseMode(mode);
    this.ownMode = this.open.isOffScreen ? mode : undefined;
    this.open.services.setApprovalMode?.(mode);
  }

  /** From now on, what the user chooses in another conversation does not count here. */
  keepMode(mode = this.mode): void {
    this.ownMode = mode;
  }

  /** Resolves to the reason for a denial, as the model will read it. */
  async permit(call: PreparedCall, signal: AbortSignal): Promise<string | undefined> {
    const { services } = this.open;
    const { prefixes, trusted } = services.settings();
    const ruling = judge(call, { mode: this.mode, prefixes, trusted });
    if (ruling.verdict !== 'ask') return ruling.verdict === 'deny' ? ruling.reason : undefined;

    const decision = await this.ask(
      { ...ruling.approval, remark: this.remark, background: call.background },
      signal,
      ruling.always,
      call.edit,
    );
    if (!decision.allow) {
      // The model does not take a tool result for the user's words, so they follow it as a prompt.
      for (const { open } of this.parent ? [this, this.parent] : [this])
        if (decision.reason) open.queue.addPrompt({ text: decision.reason, images: [] });
      return `The user denied this call.${decision.cause ? ` ${decision.cause}` : ''}`;
    }
    if (decision.always) for (const rule of ruling.approval.always ?? []) services.allowPrefix(rule);
    return undefined;
  }

  /** A question or a plan. Approving a plan ends plan mode. */
  async consult(approval: Omit<Approval, 'id'>, signal: AbortSignal): Promise<Decision> {
    const decision = await this.ask({ ...approval, remark: this.remark }, signal, false);
    if (approval.tool !== 'plan' || !decision.allow) return decision;
    if (decision.acceptEdits) this.chooseMode('acceptEdits');
    else if (this.mode === 'plan') this.chooseMode('ask');
    return decision;
  }

  startCountingSpend(): void {
    this.spending = new Spending(this.open);
    this.goingOn = undefined;
  }

  /** Throws unless the user agrees to go on past the limit. */
  async checkSpend(signal: AbortSignal): Promise<void> {
    if (this.parent) return this.parent.checkSpend(signal);
    const spent = this.spending?.dollars() ?? 0;
    const { spendLimit } = this.open.settings;
    if (spent < spendLimit) return;
    const subject = `This prompt has cost another ${formatDollars(spent)}. Go on?`;
    const reason = `The agent asks after each ${formatDollars(spendLimit)}.`;
    const refusal = `Paused after spending ${formatDollars(spent)} on this prompt. Retry to go on.`;
    this.goingOn ??= this.require({ tool: 'spend', subject, reason }, signal, refusal).then(() =>
      this.startCountingSpend(),
    );
    await this.goingOn;
  }

  /** Throws unless the user agrees that the conversation goes on in this window's folder. */
  async checkFolder(signal: AbortSignal): Promise<void> {
    const { cwd } = this.open.conversation;
    const here = requireWorkspace(this.open.services);
    const reason = `This conversation worked in ${cwd}. The files here may differ from what the agent remembers.`;
    const refusal = `Nothing was sent: this conversation worked in ${cwd}, and moving it to ${here} was not approved. Go on in that folder, or start a new conversation.`;
    await this.require({ tool: 'folder', subject: here, reason }, signal, refusal);
  }

  /** What the agent said with its call. */
  private get remark(): string | undefined {
    return wordsOf(this.open.conversation.turns.at(-1)!).trim() || undefined;
  }

  private async require(approval: Omit<Approval, 'id'>, signal: AbortSignal, refusal: string): Promise<void> {
    if (!(await this.ask(approval, signal, true)).allow) throw new Error(refusal);
  }

  private ask(
    approval: Omit<Approval, 'id'>,
    signal: AbortSignal,
    alwaysAsks: boolean,
    edit?: FileSnapshot,
  ): Promise<Decision> {
    if (this.parent)
      return this.parent.ask({ ...approval, subagent: this.open.conversation.title }, signal, alwaysAsks, edit);
    return new Promise((resolve) => {
      const answer = (decision: Decision): void => {
        signal.removeEventListener('abort', stop);
        this.waiting = this.waiting.filter((each) => each.answer !== answer);
        resolve(decision);
        this.open.changed();
      };
      const stop = (): void => answer({ allow: false });
      if (signal.aborted) return stop();
      signal.addEventListener('abort', stop);
      this.waiting.push({ approval: { ...approval, id: randomUUID() }, alwaysAsks, edit, answer });
      this.open.changed();
    });
  }
}
