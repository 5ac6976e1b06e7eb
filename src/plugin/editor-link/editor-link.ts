// Tells the editor how the client is doing, and takes its requests.

import { version } from '../../../package.json';
import type { HistoryEvent } from '../../conversation/events';
import { messageOf } from '../../conversation/format';
import type { Engine } from '../../engine';
import { type PluginAnswer, type PluginRequest, PROTOCOL_VERSION } from '../../plugin-protocol';
import type { Client } from '../client/claude-client';
import type { CurrentConversation } from '../current-conversation';
import { LEFT, type Rewriter, tellOutcome } from '../rewriting/rewriter';
import { requestedEvent, requestedSummary } from './editor-requests';
import type { Mailbox } from './mailbox';

export class EditorLink {
  private isPolling = false;
  private lastPolled: Mailbox | undefined;

  constructor(
    private readonly current: CurrentConversation,
    private readonly rewriter: Rewriter,
  ) {}

  /** A fault here ends only this poll. What takes long is left to a timer, so that the heartbeat goes on. */
  async poll(client: Client): Promise<void> {
    if (this.isPolling) return;
    this.isPolling = true;
    try {
      const { path } = await this.current.follow(client);
      if (!path || !(await client.exists(path))) return;
      const { mailbox } = this.current;
      await mailbox.readWishes(client);
      await this.beat(client);
      const left = this.lastPolled;
      this.lastPolled = mailbox;
      if (left && left !== mailbox) await left.forwardTo(client, path);
      for await (const request of mailbox.requests(client))
        client.later(() =>
          this.take(client, mailbox, request).catch((error: unknown) =>
            mailbox.answer(client, request.id, refused(error)),
          ),
        );
      if (this.rewriter.isDue) client.later(() => this.rewriter.whenIdle(client));
    } finally {
      this.isPolling = false;
    }
  }

  private async beat(client: Client): Promise<void> {
    const { clientVersion, refusal, isRunning } = this.rewriter;
    const state = `${refusal} ${isRunning} ${this.current.mode}`;
    if (!this.current.mailbox.isBeatDue(state)) return;
    const { context, promptCache } = await client.usage();
    this.current.window = context.window;
    await this.current.mailbox.beat(client, state, {
      protocol: PROTOCOL_VERSION,
      pluginVersion: version,
      clientVersion,
      refusal,
      isRunning,
      advisorMode: this.current.mode,
      window: context.window,
      cache: promptCache?.expiresAt ? { expiresAt: promptCache.expiresAt, lifetime: promptCache.ttl } : undefined,
    });
  }

  private async take(client: Client, mailbox: Mailbox, request: PluginRequest): Promise<void> {
    const { current, rewriter } = this;
    if (request.type === 'summary')
      return mailbox.answer(client, request.id, await requestedSummary(client, request.instruction));
    const event = ({ conversation }: Engine): HistoryEvent => {
      // Two conversations that were never squashed have the same basis.
      if (current.mailbox !== mailbox) throw new Error(LEFT);
      return requestedEvent(conversation, request, Date.now());
    };
    // Tried at once, so that the client is asked for nothing that would only be refused.
    event(await current.read(client));
    await rewriter.makeWay(client);
    if (rewriter.obstacle) throw new Error(rewriter.obstacle);
    await mailbox.answer(client, request.id, { state: 'waiting' });
    rewriter.add({
      askedBy: 'user',
      isWithdrawn: (later) => mailbox.isWithdrawn(later, request.id),
      event,
      settle(later, outcome) {
        if ('problem' in outcome) return mailbox.answer(later, request.id, refused(outcome.problem));
        tellOutcome(later, outcome);
        return mailbox.answer(later, request.id, { state: 'applied' });
      },
    });
    await rewriter.whenIdle(client);
  }
}

function refused(error: unknown): PluginAnswer {
  return { state: 'refused', problem: messageOf(error) };
}
