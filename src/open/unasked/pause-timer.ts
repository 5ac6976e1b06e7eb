// Wakes a conversation between requests: for its next step, or because a cache entry has died and prices have moved.

import type { Retry } from '../../agent/api/retries';
import { ChangedElsewhereError } from '../../storage/errors';
import { type Moment, nextStep, type NextStep } from '../../strategy/next-step';
import type { OpenConversation } from '../open-conversation';
import { carryOut } from './carry-out';

export class PauseTimer {
  private timer = new AbortController();
  private acting: { step: NextStep; stop: AbortController } | undefined;
  private failed = { steps: [] as NextStep[], logLength: 0 };
  private moment: Moment | undefined;
  private isClosed = false;

  constructor(private readonly open: OpenConversation) {}

  close(): void {
    this.isClosed = true;
    this.timer.abort();
    this.acting?.stop.abort();
  }

  schedule(moment: Moment | undefined): void {
    this.moment = moment;
    this.timer.abort();
    // The user has come back while a summary was being written.
    if (moment !== 'pause' && this.acting?.step.action === 'squash') this.acting.stop.abort();
    if (this.isClosed || this.acting || !moment) return;
    const { open } = this;
    const now = open.now();
    const at = Math.min(this.plan()?.at ?? Infinity, open.cache.nextExpiry(now) ?? Infinity);
    if (at === Infinity) return;
    this.timer = new AbortController();
    open.services.clock.sleep(Math.max(0, at - now), this.timer.signal).then(
      () => this.wake().catch((error: unknown) => open.fail(error)),
      () => undefined,
    );
  }

  private plan(): NextStep | undefined {
    const { open, moment } = this;
    if (!moment) return undefined;
    const failed = this.failed.logLength === open.conversation.events.length ? this.failed.steps : [];
    // Only our own agent's cache is ours to spend on, and not once it has finished work that the user has left.
    const isInUse = open.isLive && (open.isRunning || !open.isOffScreen);
    const policy = { ...open.settings, keepWarm: isInUse && open.settings.keepWarm };
    return nextStep(open.advisor, { moment, now: open.now(), policy, failed });
  }

  private async wake(): Promise<void> {
    const { open } = this;
    // Planned again, since a timer fires late when the machine has slept.
    const step = this.isClosed ? undefined : this.plan();
    if (!step || step.at > open.now()) return open.changed();
    const { signal } = (this.acting = { step, stop: new AbortController() }).stop;
    const pause = ({ wait }: Retry): Promise<void> => open.services.clock.sleep(wait, signal);
    let isDone = false;
    let release: (() => void) | undefined;
    try {
      // Of two windows that show the conversation, only one must act.
      if (open.log.isHeldElsewhere) return;
      release = open.log.hold?.();
      isDone = await carryOut(open, step, { signal, pause });
    } catch (error) {
      if (!(error instanceof ChangedElsewhereError)) throw error;
    } finally {
      release?.();
      if (!isDone) this.noteFailure(step);
      this.acting = undefined;
      open.changed();
    }
  }

  private noteFailure(step: NextStep): void {
    const { length: logLength } = this.open.conversation.events;
    this.failed = { steps: [...(this.failed.logLength === logLength ? this.failed.steps : []), step], logLength };
  }
}
