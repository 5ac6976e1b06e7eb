// Gets the client to ask for a compaction, which is the one moment at which a plugin can change the context.
//
// Between turns we run /compact. In mid-turn we lower the threshold of auto-compaction for one request. If our hook
// did not then answer, the client would summarize everything, so each change is asked for once, and only where
// the hook is known to be heard.

import type { HistoryEvent } from '../../conversation/events';
import { messageOf } from '../../conversation/format';
import type { Engine } from '../../engine';
import { OLDEST_CLIENT } from '../../plugin-protocol';
import type { Client } from '../client/claude-client';
import type { Compacted, CompactEvent } from '../client/mod-api';
import type { Applied } from './apply-event';

const TAG = 'squashline:apply';
/** The client ends a turn with an error when it keeps compacting within this many requests. */
const THRASHING_REQUESTS = 3;
const LOWEST_PERCENT = '0.001';
const CARRY_ON = 'Carry on with the task from where you called compact_scope.';
export const LEFT = 'Claude Code left the conversation first.';
export const COPY_ROUTE =
  'To squash a copy instead, run "Squashline: Open Transcript" in VS Code, or "squashline rebase" in a shell in this folder.';

export type Outcome = Applied | { problem: string };

export interface Change {
  /** Called when the client asks, with the conversation as it is then. Throws the reason for refusing. */
  event(engine: Engine): Promise<HistoryEvent> | HistoryEvent;
  settle(client: Client, outcome: Outcome): Promise<unknown> | void;
  isWithdrawn?(client: Client): Promise<boolean>;
  askedBy: 'user' | 'model' | 'advisor';
  /** The turn was ended for it, so the task has to be taken up again. */
  endsTurn?: boolean;
}

/** It changes the main conversation: it is no subagent's, and no summary that is only made ready. */
export function isMain({ trigger, agentId }: CompactEvent): boolean {
  return !agentId && trigger !== 'precompute';
}

export function tellOutcome(client: Client, outcome: Outcome): void {
  client.tellUser('report' in outcome ? outcome.report : `Nothing was changed. ${outcome.problem}`);
}

export class Rewriter {
  /** An organisation's guard keeps compactions and the classic hook events alike from a user's plugin. */
  isHeard = false;
  isRunning = false;
  clientVersion = '0';
  private waiting: Change | undefined;
  /** The change that the client is asking about. */
  private applying: Change | undefined;
  private outcome: [Change, Outcome] | undefined;
  private lowered: { threshold: string | undefined } | undefined;
  /** The last auto-compaction was of our making. */
  private causedAuto = false;
  /** The change for which /compact has been asked. */
  private commanded: Change | undefined;
  private wasUnheard = false;
  private wasPrompted = false;
  private ignoresThreshold = false;
  private requestsSinceCompaction = Infinity;

  /** Why no change can be made in this client. */
  get refusal(): string | undefined {
    if (this.clientVersion.localeCompare(OLDEST_CLIENT, 'en', { numeric: true }) < 0)
      return `Squashing in place needs Claude Code ${OLDEST_CLIENT} or later, and this is ${this.clientVersion}.`;
    if (this.wasUnheard)
      return 'Claude Code did not pass an earlier squash to the plugin, so it will ask for no other.';
    if (this.isHeard) return undefined;
    // A plugin that was loaded again, as after a change in /config, hears nothing until the next prompt.
    const why = this.wasPrompted
      ? 'Claude Code is not letting the plugin squash.'
      : 'Claude Code has not yet let the plugin squash, so send any prompt there first.';
    return `${why} It never does under managed settings or on a Team or Enterprise login.`;
  }

  /** Why none can be taken on just now. */
  get obstacle(): string | undefined {
    return this.refusal ?? (this.waiting || this.applying ? 'Another squash is waiting to be applied.' : undefined);
  }

  async start(client: Client): Promise<void> {
    this.clientVersion = await client.version();
    // Left by a copy of the plugin that was reloaded, or inherited from the client that started this one.
    if ((await client.threshold()) === LOWEST_PERCENT) await client.setThreshold(undefined);
  }

  async worksInMidTurn(client: Client): Promise<boolean> {
    return !this.ignoresThreshold && (await client.compactsByItself());
  }

  /** What the user or the model asks for goes before the advisor's own squash. */
  async makeWay(client: Client): Promise<void> {
    await this.forgetWithdrawn(client);
    if (this.waiting?.askedBy === 'advisor') this.waiting = undefined;
  }

  /** Throws if it cannot be taken on. */
  add(change: Change): void {
    if (this.obstacle) throw new Error(this.obstacle);
    this.waiting = change;
  }

  get isDue(): boolean {
    return this.waiting !== undefined && !this.isRunning;
  }

  isWaiting(change: Change | undefined): boolean {
    return change !== undefined && change === this.waiting;
  }

  /** The guard can come with a later login, so each prompt has to show again that it is absent. */
  userPrompted(): void {
    this.isHeard = false;
    this.wasPrompted = true;
  }

  turnStarted(): void {
    this.isRunning = true;
    // A prompt that was waiting has taken the task up again.
    if (this.waiting) this.waiting.endsTurn = false;
  }

  /** The calls of a reply have been answered, and the client is about to check its threshold. */
  async afterCalls(client: Client): Promise<void> {
    await this.forgetWithdrawn(client);
    const { waiting } = this;
    if (!waiting || waiting.endsTurn || this.refusal || this.requestsSinceCompaction <= THRASHING_REQUESTS) return;
    if (this.lowered || !(await this.worksInMidTurn(client))) return;
    this.lowered = { threshold: await client.threshold() };
    await client.setThreshold(LOWEST_PERCENT);
  }

  async requesting(client: Client): Promise<void> {
    this.requestsSinceCompaction++;
    // A Stop hook has kept the turn going, so the task needs no taking up.
    if (this.waiting) this.waiting.endsTurn = false;
    if (this.lowered) {
      await this.restoreThreshold(client);
      this.ignoresThreshold = true;
      if (this.waiting?.askedBy === 'model')
        await this.drop(client, 'Claude Code cannot squash in mid-turn with this model.');
    }
    await this.report(client);
  }

  async turnEnded(client: Client, wasAnswered: boolean): Promise<void> {
    await this.restoreThreshold(client);
    await this.report(client);
    if (this.waiting && !wasAnswered) this.waiting.endsTurn = false;
    const hasScreen = await client.hasScreen();
    if (!hasScreen && this.waiting?.askedBy === 'model') await this.drop(client, 'The turn ended first.');
    this.isRunning = false;
    if (hasScreen && this.waiting) client.later(() => this.whenIdle(client));
  }

  async whenIdle(client: Client): Promise<void> {
    await this.forgetWithdrawn(client);
    // A headless run must end with its own answer, and not with the output of a command that nobody typed.
    if (this.waiting?.askedBy !== 'user' && !(await client.hasScreen())) return;
    const change = this.waiting;
    if (!change || this.isRunning || this.commanded) return;
    this.commanded = change;
    try {
      if (this.refusal) throw new Error(this.refusal);
      await client.runCompact(TAG);
      this.wasUnheard = this.waiting === change;
      if (this.wasUnheard) await this.drop(client, 'Claude Code did not pass the compaction to the plugin.');
    } catch (error) {
      if (this.waiting === change) await this.drop(client, messageOf(error));
    } finally {
      this.commanded = undefined;
    }
    await this.report(client);
    if (change.endsTurn && !this.isRunning) await client.prompt(CARRY_ON);
  }

  /** Whether the client would not be compacting but for us. */
  asked(event: CompactEvent): boolean {
    const { trigger, instructions } = event;
    if (trigger === 'manual' || trigger === 'plugin') return instructions?.trim() === TAG;
    // Another agent may have read the threshold just before it was put back.
    return this.lowered !== undefined || (this.causedAuto && (isMain(event) || this.applying !== undefined));
  }

  /** Call it first for each compaction. */
  compacting(event: CompactEvent): void {
    if (!isMain(event)) return;
    this.causedAuto = event.trigger === 'auto' && this.lowered !== undefined;
    this.requestsSinceCompaction = 0;
  }

  /** Answers a compaction that we asked for. */
  async answer(client: Client, event: CompactEvent, apply: (change: Change) => Promise<Applied>): Promise<Compacted> {
    // The threshold is the whole process's, so others see it too.
    if (!isMain(event)) return { skip: 'Squashline is squashing the main conversation.' };
    await this.forgetWithdrawn(client);
    const change = (this.applying = this.waiting);
    this.waiting = undefined;
    await this.restoreThreshold(client);
    if (!change) return { skip: 'No squash is waiting.' };
    const outcome = await apply(change).catch((error: unknown) => ({ problem: messageOf(error) }));
    if (this.applying === change) this.conclude(outcome);
    return 'rows' in outcome ? { messages: outcome.rows } : { skip: `Nothing was squashed. ${outcome.problem}` };
  }

  /** The answer threw, or ran out of time. */
  async failed(client: Client, event: CompactEvent, problem: string): Promise<Compacted> {
    if (isMain(event)) {
      // It may not have got as far as taking the change, which must not be asked for again.
      this.applying ??= this.waiting;
      if (this.waiting === this.applying) this.waiting = undefined;
      this.conclude({ problem });
      await this.restoreThreshold(client).catch(() => {});
    }
    return { skip: `Nothing was squashed. ${problem}` };
  }

  /** The client is leaving the conversation, whose task must not be taken up in the next. */
  leave(client: Client): Promise<void> {
    if (this.commanded) this.commanded.endsTurn = false;
    return this.drop(client, LEFT);
  }

  private async drop(client: Client, problem: string): Promise<void> {
    const change = this.waiting;
    this.waiting = undefined;
    await this.restoreThreshold(client);
    await change?.settle(client, { problem });
  }

  private async forgetWithdrawn(client: Client): Promise<void> {
    const { waiting } = this;
    if ((await waiting?.isWithdrawn?.(client)) && this.waiting === waiting) this.waiting = undefined;
  }

  private conclude(outcome: Outcome): void {
    if (this.applying) this.outcome = [this.applying, outcome];
    this.applying = undefined;
  }

  /** Only once the client has taken the new context, since it draws the conversation again. */
  private async report(client: Client): Promise<void> {
    const [change, outcome] = this.outcome ?? [];
    this.outcome = undefined;
    await change?.settle(client, outcome!);
  }

  private async restoreThreshold(client: Client): Promise<void> {
    if (!this.lowered) return;
    await client.setThreshold(this.lowered.threshold);
    this.lowered = undefined;
  }
}
