// One run of Claude Code with the plugin: what each hook does, on whichever conversation the client has open.

import { version } from '../../package.json';
import { recall } from '../agent/recall-tool';
import { messageOf, turnLabel } from '../conversation/format';
import type { Engine } from '../engine';
import { type PluginRequest, PROTOCOL_VERSION } from '../plugin-protocol';
import type { AdvisorMode } from '../strategy/advice';
import { CONTEXT_TOOLS } from '../strategy/model-wording';
import { Advising } from './advising';
import { concludedSquash, ledgerRow } from './client-compaction';
import type { Client } from './client/claude-client';
import type { Compacted, CompactEvent, Row, ToolAnswer, ToolEvent } from './client/mod-api';
import { requestedEvent, requestedSummary, wishedEvents } from './editor-link/editor-requests';
import { Mailbox } from './editor-link/mailbox';
import { GrowingTranscript } from './growing-transcript';
import { applyEvent, reportOf } from './rewriting/apply-event';
import { COPY_ROUTE, Rewriter } from './rewriting/rewriter';
import { scopeUnavailable, takeScopeCall } from './scope-tool';
import { COMMANDS, handOff, planSquash } from './slash-commands';
import { TurnLabels } from './turn-labels';

const POLL_MILLISECONDS = 500;
/** By then the client has written its answer to the transcript. */
const SETTLE_MILLISECONDS = 300;
const NO_TRANSCRIPT = 'Claude Code is keeping no transcript of this conversation.';
/** The origins of a prompt that is a turn. */
const BY_USER = ['composer', 'bridge', 'sdk'];

export class Session {
  readonly rewriter = new Rewriter();
  readonly labels = new TurnLabels();
  private readonly advising = new Advising(this.rewriter);
  private transcript = new GrowingTranscript('');
  private mailbox = new Mailbox('');
  private window = 0;
  private isPolling = false;
  private isUserPrompting = false;

  constructor(private readonly options: Record<string, unknown>) {}

  async start(client: Client): Promise<void> {
    this.rewriter.clientVersion = await client.version();
    this.window = (await client.usage()).context.window;
    // Always both, so that the list of tools, with which the cached prefix begins, never changes.
    for (const { name, description, input_schema } of CONTEXT_TOOLS)
      await client.addTool({ name, description, inputSchema: input_schema, isDeferred: false });
    for (const command of COMMANDS)
      await client.addCommand(command).catch((error: unknown) => client.tellUser(messageOf(error)));
    client.later(() => this.read(client));
    client.every(POLL_MILLISECONDS, () => this.poll(client));
  }

  async end(client: Client): Promise<void> {
    await this.rewriter.drop(client, 'Claude Code left the conversation first.');
    const { mailbox } = this;
    this.transcript = new GrowingTranscript('');
    await mailbox.close(client).catch(() => {});
  }

  submitting(origin: string, isInMidTurn: boolean): void {
    this.isUserPrompting = BY_USER.includes(origin) && !isInMidTurn;
    // The guard can come with a later login, so each prompt has to show again that it is absent.
    if (this.isUserPrompting) this.rewriter.isHeard = false;
  }

  /** What the model reads after a prompt. */
  async afterPrompt(client: Client): Promise<string[]> {
    this.rewriter.isHeard = true;
    return this.isUserPrompting ? this.advising.takeHint(await this.read(client)) : [];
  }

  /** What the model reads after the results of a reply. */
  async afterCalls(client: Client, callId: string): Promise<string[]> {
    this.rewriter.isHeard = true;
    const transcript = await this.follow(client);
    const hints: string[] = [];
    if (await transcript.readToRequest(client)) {
      const engine = this.engine();
      await this.advising.advise(client, engine, this.mode);
      hints.push(...this.advising.takeHint(engine));
    }
    const n = await this.labels.numberOf(client, transcript, callId);
    await this.rewriter.afterCalls(client);
    return n === undefined ? [] : [turnLabel(n), ...hints];
  }

  requesting(client: Client): Promise<void> {
    this.labels.requesting();
    return this.rewriter.requesting(client);
  }

  async turnEnded(client: Client, wasAnswered: boolean): Promise<void> {
    await this.rewriter.turnEnded(client, wasAnswered);
    if (!wasAnswered) return;
    client.later(async () => {
      await client.sleep(SETTLE_MILLISECONDS);
      if (!this.rewriter.isRunning) await this.advising.advise(client, await this.read(client), this.mode);
    });
  }

  /** In manual mode, the client's question is the review. */
  approval(): { decision: 'allow' | 'ask'; reason?: string } {
    return this.mode === 'manual' && !this.rewriter.refusal
      ? { decision: 'ask', reason: "Squashline's advisor is in manual mode, so each squash needs the user's approval." }
      : { decision: 'allow' };
  }

  async recall(client: Client, input: ToolEvent): Promise<ToolAnswer> {
    const { text, isError } = await recall((await this.read(client)).conversation, input);
    return isError ? { deny: text } : { result: text };
  }

  scopeRefusal({ agentId }: ToolEvent): ToolAnswer | undefined {
    const why = agentId ? 'Only the main conversation can be squashed, and this is a subagent.' : this.rewriter.refusal;
    return why === undefined ? undefined : scopeUnavailable(why);
  }

  async compactScope(client: Client, call: ToolEvent): Promise<ToolAnswer> {
    const refusal = this.scopeRefusal(call);
    if (refusal) return refusal;
    const id = call.tool_use_id;
    const transcript = await this.follow(client);
    if (!(await transcript.readUntil(client, (log) => log.turnOfCall(id) !== undefined)))
      return scopeUnavailable(NO_TRANSCRIPT);
    await this.mailbox.readWishes(client);
    return takeScopeCall(client, this.rewriter, this.engine(), { id, turn: transcript.log.turnOfCall(id)! });
  }

  async command(client: Client, name: string, args: string): Promise<{ text: string; isTextDisplayOnly: true }> {
    const text = await (name === 'squash' ? this.squash(client, args.trim()) : this.handoff(client)).catch(messageOf);
    return { text, isTextDisplayOnly: true };
  }

  /** `byClient` has the client write its own summary. */
  async compact(client: Client, event: CompactEvent, byClient: () => Promise<Compacted>): Promise<Compacted> {
    const { rewriter } = this;
    const { trigger, agentId, messages } = event;
    rewriter.compacting(event);
    if (rewriter.asked(event)) {
      return rewriter.answer(client, event, async (change) => {
        const engine = await this.readRows(client, messages);
        return applyEvent(client, { engine, log: this.transcript.log }, messages, await change.event(engine));
      });
    }
    if (agentId || trigger === 'precompute') return byClient();

    const engine = await this.readRows(client, messages);
    const squash = trigger === 'auto' && !rewriter.refusal && concludedSquash(engine);
    if (squash) {
      const { rows, report } = await applyEvent(client, { engine, log: this.transcript.log }, messages, squash);
      client.tellUser(`Claude Code was about to summarize everything, so finished work went first. ${report}`);
      return { messages: rows };
    }
    const ledger = ledgerRow(engine);
    const compacted = await byClient();
    return ledger && 'messages' in compacted
      ? { ...compacted, messages: compacted.messages.toSpliced(1, 0, ledger) }
      : compacted;
  }

  private get mode(): AdvisorMode {
    const { advisorMode: own } = this.options;
    return this.mailbox.wishes?.advisorMode ?? (own === 'automatic' || own === 'manual' ? own : 'suggest');
  }

  private async squash(client: Client, argument: string): Promise<string> {
    const { rewriter } = this;
    if (rewriter.refusal) return `Nothing was squashed. ${rewriter.refusal} ${COPY_ROUTE}`;
    const engine = await this.readSettled(client);
    const { event, lines } = planSquash(engine, argument);
    const { rewrites } = engine.conversation;
    const told = [...lines, reportOf(engine, event, 'asked')].join('\n');
    rewriter.add({
      event({ conversation }) {
        if (conversation.rewrites !== rewrites) throw new Error('The context changed first. Repeat the command.');
        return event;
      },
      settle: (later, outcome) => later.tellUser('report' in outcome ? outcome.report : outcome.problem),
    });
    // The client runs no command from inside another.
    client.later(() => rewriter.whenIdle(client));
    return told;
  }

  private async handoff(client: Client): Promise<string> {
    return handOff(client, await this.readSettled(client));
  }

  private async poll(client: Client): Promise<void> {
    if (this.isPolling) return;
    this.isPolling = true;
    try {
      const { path } = await this.follow(client);
      if (!path || !(await client.exists(path))) return;
      await this.mailbox.readWishes(client);
      await this.beat(client);
      for await (const request of this.mailbox.requests(client)) await this.take(client, request);
      void this.rewriter.whenIdle(client);
    } finally {
      this.isPolling = false;
    }
  }

  private async beat(client: Client): Promise<void> {
    const { context, promptCache } = await client.usage();
    const { clientVersion, refusal, isRunning } = this.rewriter;
    this.window = context.window;
    await this.mailbox.beat(client, {
      protocol: PROTOCOL_VERSION,
      pluginVersion: version,
      clientVersion,
      refusal,
      isRunning,
      advisorMode: this.mode,
      window: context.window,
      cache: promptCache?.expiresAt ? { expiresAt: promptCache.expiresAt, lifetime: promptCache.ttl } : undefined,
    });
  }

  private async take(client: Client, request: PluginRequest): Promise<void> {
    const { mailbox, rewriter } = this;
    const refused = (error: unknown) => ({ state: 'refused', problem: messageOf(error) }) as const;
    if (request.type === 'summary') {
      // The heartbeat must go on meanwhile.
      return client.later(async () =>
        mailbox.answer(client, request.id, await requestedSummary(client, request.instruction).catch(refused)),
      );
    }
    try {
      // Tried at once, so that the client is asked for nothing that would only be refused.
      if (!rewriter.isRunning) requestedEvent((await this.read(client)).conversation, request, Date.now());
      await mailbox.answer(client, request.id, { state: 'waiting' });
      rewriter.add({
        isWithdrawn: (later) => mailbox.isWithdrawn(later, request.id),
        event: ({ conversation }) => requestedEvent(conversation, request, Date.now()),
        settle(later, outcome) {
          if ('report' in outcome) later.tellUser(outcome.report);
          return mailbox.answer(
            later,
            request.id,
            'report' in outcome ? { state: 'applied' } : refused(outcome.problem),
          );
        },
      });
    } catch (error) {
      await mailbox.answer(client, request.id, refused(error));
    }
  }

  /** /clear, /resume and /branch move to another conversation without starting the plugin again. */
  private async follow(client: Client): Promise<GrowingTranscript> {
    const path = await client.transcriptPath();
    if (path !== this.transcript.path) {
      this.transcript = new GrowingTranscript(path);
      this.mailbox = new Mailbox(path);
      this.labels.interrupt();
    }
    return this.transcript;
  }

  private async read(client: Client): Promise<Engine> {
    await (await this.follow(client)).read(client);
    return this.engine();
  }

  /** For a command, which may be typed just after an answer or another squash. */
  private async readSettled(client: Client): Promise<Engine> {
    await client.sleep(SETTLE_MILLISECONDS);
    await this.follow(client);
    await this.mailbox.readWishes(client);
    return this.read(client);
  }

  private async readRows(client: Client, rows: readonly Row[]): Promise<Engine> {
    const transcript = await this.follow(client);
    await transcript.readUntil(client, (log) => log.hasLine(rows.at(-1)?.handle ?? ''));
    if (!transcript.exists) throw new Error(NO_TRANSCRIPT);
    return this.engine();
  }

  private engine(): Engine {
    const engine = this.transcript.engine(this.window);
    const { wishes } = this.mailbox;
    if (wishes) engine.append(...wishedEvents(engine.conversation, wishes, engine.now()));
    return engine;
  }
}
