// What happens in a pause: the cache is kept warm or left to die, and queued squashes land once it is dead.

import type { UpkeepStep } from '../cache/upkeep';
import { type PauseStep, planPause } from '../strategy/pause';
import type { OpenConversation } from './open-conversation';
import { applyQueuedIfCold } from './rewrites';
import type { Runner } from './runner';
import { squashUnattended } from './summaries';

export class Upkeep {
  private timer = new AbortController();
  private readonly closed = new AbortController();
  private isActing = false;
  /** A step that failed or did nothing is not tried again until the log has grown. */
  private settledAt = -1;

  constructor(
    private readonly open: OpenConversation,
    private readonly runner: Runner,
  ) {
    open.on('changed', () => this.schedule());
    this.schedule();
  }

  close(): void {
    this.closed.abort();
    this.timer.abort();
  }

  private schedule(): void {
    this.timer.abort();
    if (this.closed.signal.aborted || this.isActing || this.runner.isRequesting) return;
    const now = this.open.now();
    const at = this.plan()?.at ?? this.open.cache.state(now).expiresAt;
    if (at === undefined || (at <= now && this.settledAt === this.open.conversation.events.length)) return;
    this.timer = new AbortController();
    this.open.services.clock.sleep(Math.max(0, at - now), this.timer.signal).then(
      () => this.act(),
      () => undefined,
    );
  }

  private plan(): PauseStep | undefined {
    const { open } = this;
    const { conversation } = open;
    if (!open.isLive || conversation.context.length === 0 || this.settledAt === conversation.events.length)
      return undefined;
    const { keepWarm, advisorMode } = open.services.settings();
    return planPause(open.cache, open.advisor, open.now(), {
      keepWarm,
      squashes: advisorMode === 'automatic' && !open.isRunning,
    });
  }

  private async act(): Promise<void> {
    const { open } = this;
    // Planned again, since a timer fires late when the machine has slept.
    const plan = this.plan();
    if (plan && plan.at > open.now()) return this.schedule();
    this.isActing = true;
    let isDone = false;
    try {
      if (plan?.action === 'warm') isDone = await this.warm(plan);
      else if (plan?.action === 'squash') isDone = await this.squash(plan);
      else if (!plan && !open.isRunning) applyQueuedIfCold(open);
    } catch (error) {
      if (!this.closed.signal.aborted) open.emit('failed', error);
    }
    if (!isDone) this.settledAt = open.conversation.events.length;
    this.isActing = false;
    open.emit('changed');
  }

  /** A failure costs only the cache, and the rail shows that. */
  private async warm({ context, markers }: UpkeepStep & { action: 'warm' }): Promise<boolean> {
    const { open } = this;
    const client = await open.services.client();
    const listener = { signal: this.closed.signal, onBilled: open.append.bind(open) };
    const reply = await client
      ?.send(open.conversation, { purpose: 'keepWarm', context, markers }, listener)
      .catch(() => undefined);
    return reply !== undefined;
  }

  private async squash({ range }: PauseStep & { action: 'squash' }): Promise<boolean> {
    const { open } = this;
    // The user may come back while the summary is being written.
    const back = new AbortController();
    const watch = (): void => {
      if (open.isRunning) back.abort();
    };
    open.on('changed', watch);
    try {
      return await squashUnattended(open, range, {
        signal: AbortSignal.any([back.signal, this.closed.signal]),
        useModel: true,
      });
    } finally {
      open.off('changed', watch);
    }
  }
}
