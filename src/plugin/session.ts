// One run of Claude Code with the plugin: what each hook does, on whichever conversation the client has open.

import { recall } from '../agent/recall-tool';
import { unsentNotes } from '../compaction/sent-pins';
import { messageOf, turnLabel } from '../conversation/format';
import { CONTEXT_TOOLS } from '../strategy/model-wording';
import { Advising } from './advising';
import { concludedSquash, ledgerRow } from './client-compaction';
import type { Client } from './client/claude-client';
import type { Appending, Compacted, CompactEvent, ToolAnswer, ToolEvent } from './client/mod-api';
import { CurrentConversation, NO_TRANSCRIPT } from './current-conversation';
import { EditorLink } from './editor-link/editor-link';
import { applyEvent, reportOf } from './rewriting/apply-event';
import { COPY_ROUTE, isMain, Rewriter, tellOutcome } from './rewriting/rewriter';
import { ScopeTool, scopeUnavailable } from './scope-tool';
import { COMMANDS, handOff, planSquash } from './slash-commands';
import { TurnLabels } from './turn-labels';

const POLL_MILLISECONDS = 500;
/** After a request, the client has written all that it held by then. */
const WRITING_MILLISECONDS = 150;
/** Where replies come faster than that, a call does wait now and then. */
const MOST_REQUESTS_UNREAD = 2;
/** The origins of a prompt that is a turn. */
const BY_USER = ['composer', 'bridge', 'sdk'];
const BY_COMPACT = 'Claude Code shows this as /compact, but no model is called.';

export class Session {
  readonly rewriter = new Rewriter();
  private readonly labels = new TurnLabels();
  private readonly advising = new Advising(this.rewriter);
  private readonly scopeTool = new ScopeTool(this.rewriter);
  private readonly current: CurrentConversation;
  private readonly link: EditorLink;
  private isUserPrompting = false;
  private requestsUnread = 0;

  constructor({ advisorMode }: Record<string, unknown>) {
    this.current = new CurrentConversation(
      advisorMode === 'automatic' || advisorMode === 'manual' ? advisorMode : 'suggest',
    );
    this.link = new EditorLink(this.current, this.rewriter);
  }

  async start(client: Client): Promise<void> {
    await this.rewriter.start(client);
    this.current.window = (await client.usage()).context.window;
    // Always both, so that the list of tools, with which the cached prefix begins, never changes.
    for (const { name, description, input_schema } of CONTEXT_TOOLS)
      await client.addTool({ name, description, inputSchema: input_schema, isDeferred: false });
    for (const command of COMMANDS)
      await client.addCommand(command).catch((error: unknown) => client.tellUser(messageOf(error)));
    client.later(() => this.current.read(client));
    client.every(POLL_MILLISECONDS, () => this.link.poll(client));
  }

  async end(client: Client): Promise<void> {
    await this.leave(client);
    await this.current.mailbox.close(client);
  }

  /** `swap` puts another conversation in this one's place, or an earlier part of this one. */
  async load<Loaded extends { skip?: string }>(client: Client, swap: () => Promise<Loaded>): Promise<Loaded> {
    const path = await client.transcriptPath();
    await this.leave(client);
    const loaded = await swap();
    if (loaded.skip === undefined && path === (await client.transcriptPath())) await client.markRewind();
    return loaded;
  }

  /** Something other than a reply is joining the main conversation. */
  appending(line: Appending): void {
    this.labels.interrupt();
    if (line.door === 'delivery') this.current.unread.add(line);
  }

  submitting(origin: string, isPlainPrompt: boolean): void {
    this.isUserPrompting = BY_USER.includes(origin) && isPlainPrompt;
    if (!this.isUserPrompting) return;
    this.rewriter.userPrompted();
    this.scopeTool.userPrompted();
  }

  /** What the model reads after a prompt. */
  async afterPrompt(client: Client): Promise<string[]> {
    const hasNotes = this.current.mailbox.wishes?.pins.some(({ text }) => text !== undefined);
    if (!this.isUserPrompting || !(hasNotes || this.advising.hasHint)) return [];
    const { conversation } = await this.current.read(client);
    return [...unsentNotes(conversation), ...this.advising.takeHint(conversation)];
  }

  /** What the model reads after the results of a reply. */
  async afterCalls(client: Client, callId: string): Promise<string[]> {
    this.rewriter.isHeard = true;
    if (this.requestsUnread > MOST_REQUESTS_UNREAD) await this.consult(client);
    const n = await this.labels.numberOf(client, this.current, callId);
    await this.rewriter.afterCalls(client);
    const hints = this.advising.takeHint(this.current.transcript.log.conversation);
    return n === undefined ? hints : [turnLabel(n), ...hints];
  }

  /** The transcript is read and the advisor asked while the model writes, so that no call waits for either. */
  requesting(client: Client): Promise<void> {
    this.labels.requesting();
    this.current.unread.clear();
    this.requestsUnread++;
    client.later(() => this.consult(client), WRITING_MILLISECONDS);
    return this.rewriter.requesting(client);
  }

  async turnEnded(client: Client, wasAnswered: boolean): Promise<void> {
    await this.rewriter.turnEnded(client, wasAnswered);
    if (!wasAnswered) return;
    client.later(async () => {
      const engine = await this.current.readSettled(client);
      if (!this.rewriter.isRunning) await this.advising.advise(client, engine, this.current.mode);
    });
  }

  /** In manual mode, the client's question is the review. */
  approval(): { decision: 'allow' | 'ask'; reason?: string } {
    return this.current.mode === 'manual' && !this.rewriter.refusal
      ? { decision: 'ask', reason: "Squashline's advisor is in manual mode, so each squash needs the user's approval." }
      : { decision: 'allow' };
  }

  async recall(client: Client, input: ToolEvent): Promise<ToolAnswer> {
    // A squash that came just before the call may not be in the file yet. A subagent's call never will be.
    if (!input.agentId) await this.current.readToCall(client, input.tool_use_id);
    const { text, isError } = await recall((await this.current.read(client)).conversation, input);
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
    const turn = await this.current.readToCall(client, id);
    if (turn === undefined) return scopeUnavailable(NO_TRANSCRIPT);
    await this.current.mailbox.readWishes(client);
    return this.scopeTool.take(client, this.current.engine(), { id, turn });
  }

  async command(client: Client, name: string, args: string): Promise<{ text: string; isTextDisplayOnly: true }> {
    const text = await (name === 'squash' ? this.squash(client, args.trim()) : this.handoff(client)).catch(messageOf);
    return { text, isTextDisplayOnly: true };
  }

  /** `byClient` has the client write its own summary. */
  async compact(client: Client, event: CompactEvent, byClient: () => Promise<Compacted>): Promise<Compacted> {
    const { rewriter } = this;
    const { trigger, messages } = event;
    rewriter.compacting(event);
    if (isMain(event)) this.advising.dropHint();
    if (rewriter.asked(event)) {
      return rewriter.answer(client, event, async (change) => {
        const compacting = await this.current.readRows(client, messages);
        return applyEvent(client, compacting, await change.event(compacting.engine));
      });
    }
    if (!isMain(event)) return byClient();

    const compacting = await this.current.readRows(client, messages);
    const squash = trigger === 'auto' && !rewriter.refusal && concludedSquash(compacting.engine);
    if (squash) {
      const { rows, report } = await applyEvent(client, compacting, squash);
      client.tellUser(`Claude Code was about to summarize everything, so finished work went first. ${report}`);
      return { messages: rows };
    }
    const ledger = ledgerRow(compacting.engine);
    const compacted = await byClient();
    return ledger && 'messages' in compacted
      ? { ...compacted, messages: compacted.messages.toSpliced(1, 0, ledger) }
      : compacted;
  }

  private async leave(client: Client): Promise<void> {
    this.labels.interrupt();
    this.advising.dropHint();
    this.current.unread.clear();
    await this.rewriter.leave(client);
  }

  private async consult(client: Client): Promise<void> {
    const { current } = this;
    this.requestsUnread = 0;
    if (await (await current.follow(client)).readToRequest(client))
      await this.advising.advise(client, current.engine(), current.mode);
  }

  private async squash(client: Client, argument: string): Promise<string> {
    const { rewriter } = this;
    if (rewriter.refusal) return `Nothing was squashed. ${rewriter.refusal} ${COPY_ROUTE}`;
    await rewriter.makeWay(client);
    const engine = await this.current.readSettled(client);
    const { event, lines } = planSquash(engine, argument);
    const { rewrites } = engine.conversation;
    // On a screen the report follows at once. A headless run may end before it.
    const told = [...lines, (await client.hasScreen()) ? BY_COMPACT : reportOf(engine, event, 'asked')].join('\n');
    rewriter.add({
      askedBy: 'user',
      event({ conversation }) {
        if (conversation.rewrites !== rewrites) throw new Error('The context changed first. Repeat the command.');
        return event;
      },
      settle: tellOutcome,
    });
    // The client runs no command from inside another.
    client.later(() => rewriter.whenIdle(client));
    return told;
  }

  private async handoff(client: Client): Promise<string> {
    return handOff(client, await this.current.readSettled(client));
  }
}
