// Runs the agent on a conversation: prompts, the queue of messages typed meanwhile, and Stop.

import { answerOpenCalls } from '../agent/calls';
import { awaitsReply, type LoopHooks, runAgent } from '../agent/loop';
import type { Retry } from '../agent/retries';
import type { Activity, StreamChannel } from '../protocol';
import { Approvals } from './approvals';
import { Housekeeping } from './housekeeping';
import type { OpenConversation } from './open-conversation';
import { type Prompt, recordPrompt } from './prompts';
import { requireClient } from './services';

export class Runner {
  readonly approvals: Approvals;
  readonly queue: Prompt[] = [];
  /** From the start of a request to the end of its reply. */
  isRequesting = false;
  private readonly housekeeping: Housekeeping;
  private retrying: Activity | undefined;
  private current: { stop: AbortController; done: Promise<void> } | undefined;

  constructor(private readonly open: OpenConversation) {
    this.approvals = new Approvals(open);
    this.housekeeping = new Housekeeping(open);
  }

  get activity(): Activity {
    const { question } = this.approvals;
    if (question) return { state: 'asking', approval: question.approval };
    return this.retrying ?? { state: this.current ? 'working' : 'idle' };
  }

  /** Resolves when the agent has finished. While it is running already, the prompt is queued for its next turn. */
  async send(prompt: Prompt): Promise<void> {
    this.queue.push({ ...prompt, text: this.open.services.toolbox().redact(prompt.text) });
    this.open.emit('changed');
    return this.run();
  }

  /** Goes on from wherever the conversation stands. */
  async run(): Promise<void> {
    if (this.current) return;
    const stop = new AbortController();
    let finish!: () => void;
    this.current = { stop, done: new Promise((resolve) => (finish = resolve)) };
    this.open.reachBoundary('running');
    try {
      await this.work(stop.signal);
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      this.current = undefined;
      this.endStreams();
      this.open.reachBoundary('idle');
      finish();
    }
  }

  /** Resolves once the agent has come to rest. */
  async stop(): Promise<void> {
    this.current?.stop.abort();
    await this.current?.done;
  }

  private async work(signal: AbortSignal): Promise<void> {
    const { open } = this;
    answerOpenCalls(open, 'Not run: the conversation was interrupted first.');
    this.approvals.startCountingSpend();
    // Stored before the key is looked at, so that a missing one loses nothing.
    await this.takeQueue();
    if (!awaitsReply(open.conversation)) throw new Error('There is nothing to retry: the last turn is an answer.');
    const hooks = await this.hooks(signal);
    do await runAgent(open, hooks);
    while (this.queue.length > 0 && !signal.aborted);
  }

  /** Stores the queued messages as prompts. One that cannot be stored stays in the queue. */
  async takeQueue(): Promise<void> {
    for (let prompt = this.queue[0]; prompt; prompt = this.queue[0]) {
      await recordPrompt(this.open, prompt);
      if (this.queue[0] === prompt) this.queue.shift();
      this.approvals.startCountingSpend();
    }
  }

  private async hooks(signal: AbortSignal): Promise<LoopHooks> {
    const { open, approvals, housekeeping } = this;
    const stream = (channel: StreamChannel) => (text: string) => void open.emit('stream', channel, text);
    return {
      signal,
      client: await requireClient(open.services),
      toolbox: open.services.toolbox(),
      squashRules: () => ({ mode: open.services.settings().advisorMode, hinted: housekeeping.hinted }),
      permit: (call) => approvals.permit(call, signal),
      betweenTurns: async () => {
        await approvals.checkSpend(signal);
        open.reachBoundary('running');
        await this.takeQueue();
        await housekeeping.beforeRequest(signal);
      },
      makeRoom: () => housekeeping.makeRoom(signal, true),
      markers: () => open.markers('agent'),
      pause: (retry) => this.pause(retry, signal),
      onRequest: () => (this.isRequesting = true),
      onStored: () => this.endStreams(),
      onText: stream('reply'),
      onThinking: stream('thinking'),
      onOutput: stream('output'),
    };
  }

  private async pause({ cause, attempt, wait }: Retry, signal: AbortSignal): Promise<void> {
    this.retrying = { state: 'retrying', cause, attempt, until: this.open.now() + wait };
    this.endStreams();
    try {
      await this.open.services.clock.sleep(wait, signal);
    } finally {
      this.retrying = undefined;
      this.open.emit('changed');
    }
  }

  private endStreams(): void {
    this.isRequesting = false;
    for (const channel of ['reply', 'thinking', 'output'] as const) this.open.emit('streamEnd', channel);
    this.open.emit('changed');
  }
}
