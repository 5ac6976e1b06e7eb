// Runs the agent on a conversation, and gives the rest of the product its moments between turns.

import type { Retry } from '../../agent/api/retries';
import { awaitsReply, type LoopHooks, runAgent } from '../../agent/loop';
import { answerOpenCalls } from '../../agent/run-calls';
import { isClosing } from '../../agent/stopping';
import type { StreamChannel } from '../../protocol';
import type { Activity } from '../../views';
import type { Moment } from '../../strategy/next-step';
import type { OpenConversation } from '../open-conversation';
import { requireClient, requireWorkspace } from '../services';
import { afterRefusal, beforeRequest } from '../unasked/carry-out';
import type { Approvals } from './approvals';
import { facilitiesOf } from './facilities';
import { jobEndings } from './job-endings';
import { giveInstructions } from './due-instructions';
import { recordMove } from './prompts';
import { INTERRUPTED } from './queue';
import { reminders } from './reminders';

export class Runner {
  /** From the start of a request to the end of its reply. */
  private isRequesting = false;
  private retrying: Activity | undefined;
  private current: { stop: AbortController; done: Promise<void> } | undefined;

  constructor(
    private readonly open: OpenConversation,
    private readonly approvals: Approvals,
  ) {}

  get isRunning(): boolean {
    return this.current !== undefined;
  }

  get activity(): Activity {
    return this.retrying ?? { state: this.current ? 'working' : 'idle' };
  }

  /** Undefined while a request is under way, which renews the cache by itself. */
  get moment(): Moment | undefined {
    if (this.isRequesting) return undefined;
    return this.current ? 'waiting' : 'pause';
  }

  async run(): Promise<void> {
    if (this.current) return;
    const { open } = this;
    const release = open.log.hold?.();
    const stop = new AbortController();
    let finish!: () => void;
    this.current = { stop, done: new Promise((resolve) => (finish = resolve)) };
    try {
      open.changed();
      await this.work(stop.signal);
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      this.current = undefined;
      if (stop.signal.aborted) this.markStop(stop.signal);
      open.queue.makeChanges();
      open.queue.dropHeld();
      release?.();
      this.endStreams();
      finish();
    }
  }

  /** Resolves once the agent has come to rest. */
  async stop(reason?: unknown): Promise<void> {
    this.current?.stop.abort(reason);
    await this.current?.done;
  }

  private async work(signal: AbortSignal): Promise<void> {
    const { open, approvals } = this;
    const isMoving = open.conversation.cwd !== requireWorkspace(open.services);
    if (isMoving) await approvals.checkFolder(signal);
    answerOpenCalls(open, INTERRUPTED);
    if (isMoving) await recordMove(open);
    approvals.startCountingSpend();
    // Stored before the key is looked at, so that a missing one loses nothing.
    await open.queue.storePrompts();
    if (!awaitsReply(open.conversation)) throw new Error('There is nothing to retry: the last turn is an answer.');
    const hooks = await this.hooks(signal);
    do {
      await runAgent(open, hooks);
      if (!signal.aborted) open.queue.answered();
    } while (open.queue.hasPrompts && !signal.aborted);
  }

  private async hooks(signal: AbortSignal): Promise<LoopHooks> {
    const { open, approvals } = this;
    const stream = (channel: StreamChannel) => (text: string) => open.stream(channel, text);
    const pause = (retry: Retry): Promise<void> => this.pause(retry, signal);
    return {
      signal,
      pause,
      client: await requireClient(open.services),
      toolbox: open.services.toolbox(),
      facilities: facilitiesOf(open),
      squashRules: () => ({
        mode: open.settings.advisorMode,
        canReview: open.services.showsProposals && !open.isSubagent,
      }),
      isTrusted: () => open.services.settings().trusted,
      permit: (call) => approvals.permit(call, signal),
      betweenTurns: async () => {
        await approvals.checkSpend(signal);
        open.queue.makeChanges();
        if (await open.queue.storePrompts()) approvals.startCountingSpend();
        const lost = [...reminders(open), ...jobEndings(open)];
        if (lost.length > 0) open.append(...lost);
        await this.instruct();
        const { rewrites } = open.conversation;
        await beforeRequest(open, { signal, pause });
        if (open.conversation.rewrites !== rewrites) await this.instruct();
      },
      makeRoom: () => afterRefusal(open, { signal, pause }),
      markers: () => open.markers('agent', open.settings.keepWarm),
      onRequest: () => {
        this.isRequesting = true;
        open.changed();
      },
      onStored: () => this.endStreams(),
      onText: stream('reply'),
      onThinking: stream('thinking'),
      onToolInput: stream('call'),
      onOutput: stream('output'),
    };
  }

  private async instruct(): Promise<void> {
    const { fileProblems } = this.open;
    await giveInstructions(this.open, fileProblems.project());
    fileProblems.tell();
  }

  private async pause({ cause, attempt, wait }: Retry, signal: AbortSignal): Promise<void> {
    this.retrying = { state: 'retrying', cause, attempt, until: this.open.now() + wait };
    this.endStreams();
    try {
      await this.open.services.clock.sleep(wait, signal);
    } finally {
      this.retrying = undefined;
      this.open.changed();
    }
  }

  private markStop(signal: AbortSignal): void {
    const { open } = this;
    const last = open.conversation.turns.at(-1);
    // Stopped before anything new was stored, the last turn is a finished answer.
    if (!last || !awaitsReply(open.conversation)) return;
    try {
      open.append({ type: 'stop', at: open.now(), turn: last.n, closed: isClosing(signal) || undefined });
    } catch (error) {
      open.fail(error);
    }
  }

  private endStreams(): void {
    this.isRequesting = false;
    for (const channel of ['reply', 'thinking', 'call', 'output'] as const) this.open.endStream(channel);
    this.open.changed();
  }
}
