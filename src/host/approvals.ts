// Approvals live here, in the host. Nothing in the context can grant one.

import { randomUUID } from 'node:crypto';
import { judge } from '../agent/tools/permissions';
import type { PreparedCall } from '../agent/tools/toolbox';
import type { FileSnapshot } from '../conversation/events';
import { formatDollars } from '../conversation/format';
import type { Approval, Decision } from '../protocol';
import type { OpenConversation } from './open-conversation';
import { Spending } from './spending';

export interface Question {
  approval: Approval;
  /** No blanket approval covers it. */
  alwaysAsks: boolean;
  edit?: FileSnapshot;
  answer(decision: Decision): void;
}

export class Approvals {
  question: Question | undefined;
  private spending: Spending;

  constructor(private readonly open: OpenConversation) {
    this.spending = new Spending(open);
  }

  /** Resolves to the reason for a denial, as the model will read it. */
  async permit(call: PreparedCall, signal: AbortSignal): Promise<string | undefined> {
    const { services } = this.open;
    const { approvalMode: mode, prefixes, trusted } = services.settings();
    const ruling = judge(call, { mode, prefixes, trusted });
    if (ruling.verdict !== 'ask') return ruling.verdict === 'deny' ? ruling.reason : undefined;

    const decision = await this.ask(ruling.approval, signal, ruling.always, call.edit);
    if (!decision.allow) return `The user denied this call.${decision.reason ? ` Reason: ${decision.reason}` : ''}`;
    if (decision.always) for (const rule of ruling.approval.always ?? []) services.allowPrefix(rule);
    return undefined;
  }

  startCountingSpend(): void {
    this.spending = new Spending(this.open);
  }

  /** Throws unless the user agrees to go on past the limit. */
  async checkSpend(signal: AbortSignal): Promise<void> {
    const spent = this.spending.dollars;
    const { spendLimit } = this.open.services.settings();
    if (spent < spendLimit) return;
    const subject = `This prompt has cost another ${formatDollars(spent)}. Go on?`;
    const reason = `The agent asks after each ${formatDollars(spendLimit)}.`;
    const decision = await this.ask({ tool: 'spend', subject, reason }, signal, true);
    if (!decision.allow)
      throw new Error(`Paused after spending ${formatDollars(spent)} on this prompt. Retry to go on.`);
    this.startCountingSpend();
  }

  private ask(
    approval: Omit<Approval, 'id'>,
    signal: AbortSignal,
    alwaysAsks: boolean,
    edit?: FileSnapshot,
  ): Promise<Decision> {
    return new Promise((resolve) => {
      const answer = (decision: Decision): void => {
        signal.removeEventListener('abort', stop);
        this.question = undefined;
        resolve(decision);
        this.open.emit('changed');
      };
      const stop = (): void => answer({ allow: false });
      if (signal.aborted) return stop();
      signal.addEventListener('abort', stop);
      this.question = { approval: { ...approval, id: randomUUID() }, alwaysAsks, edit, answer };
      this.open.emit('changed');
    });
  }
}
