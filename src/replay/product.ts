// Squashline itself as a policy. It carries out the steps that the host would, against a simulated cache.

import type { Renewal } from '../cache/cache-figures';
import { LIFETIMES } from '../cache/entries';
import { LEAD_TIME } from '../cache/pause-odds';
import { chooseCopies, type FileContent, type FileRequest, wantedFiles } from '../compaction/carried/carrying';
import { isCarried } from '../compaction/carried/files-in-use';
import { summaryInstruction } from '../compaction/instructions';
import { type Context, ORIGIN, totalsOf } from '../conversation/context';
import { Conversation } from '../conversation/conversation';
import type { RequestEvent } from '../conversation/events';
import { memoryLog } from '../conversation/log';
import { inOneGo } from '../conversation/long-work';
import type { Lifetime, Marker, Usage } from '../conversation/parts';
import { rangeTokens } from '../conversation/range';
import { isAnswer } from '../conversation/turn';
import { Engine } from '../engine';
import type { Catalog } from '../models/catalog';
import { estimatorFor } from '../models/estimate';
import { commit } from '../rewrite/commit';
import { canCommit, prepare, type Wish } from '../rewrite/prepare';
import { summarizerContext } from '../rewrite/summary-cost';
import type { AdvisorMode } from '../strategy/advice';
import { type Moment, nextStep, type NextStep, type Policy } from '../strategy/next-step';
import type { Player, Playthrough } from './play';
import { type Content, modelledSummaryTokens, SYSTEM_TOKENS } from './script';
import { SimulatedCache } from './simulated-cache';

export interface ProductRules {
  /** The advisor's mode before a request, and in a pause. A user who takes each suggestion that is no guess acts as `automatic` does. */
  atRequests: 'automatic' | 'manual';
  inPauses: AdvisorMode;
  keepWarm: boolean;
  /** The requests are Claude Code's, which marks its system prompt and its last message and nothing else. No file is carried. */
  inClient?: boolean;
}

/** Concluded work goes when that is suggested. A guess is left, since only its reader can judge it. */
export function rulesFor({ advisorMode, keepWarm }: Policy): ProductRules {
  return { atRequests: advisorMode === 'manual' ? 'manual' : 'automatic', inPauses: advisorMode, keepWarm };
}

export const PRODUCT_POLICIES: Record<string, ProductRules> = {
  squashline: { atRequests: 'automatic', inPauses: 'automatic', keepWarm: true },
  'squashline-suggest': { atRequests: 'automatic', inPauses: 'suggest', keepWarm: true },
  'squashline-untouched': { atRequests: 'manual', inPauses: 'manual', keepWarm: true },
  'squashline-default': { atRequests: 'automatic', inPauses: 'suggest', keepWarm: false },
  'squashline-plugin': { atRequests: 'automatic', inPauses: 'manual', keepWarm: false, inClient: true },
};

/** It names nothing, so the ledger is as large as it can be. The summary's size is added to that. */
const UNWRITTEN_SUMMARY = '…';

export class Product implements Player {
  readonly engine: Engine;
  private readonly api: SimulatedCache;
  private now = -Infinity;
  /** No step of a pause falls due until the last request's cache is about to die. */
  private restsUntil = -Infinity;
  private recordedLifetime: Lifetime = '5m';

  constructor(
    private readonly rules: ProductRules,
    private readonly run: Playthrough,
    catalog: Catalog,
    renewal: Renewal,
  ) {
    const { start, recordedModel } = run.script;
    this.engine = new Engine(memoryLog(new Conversation(start)), {
      catalog,
      now: () => this.now,
      estimator: estimatorFor(recordedModel),
      fileReader: rules.inClient ? undefined : async (request) => this.recordedFile(request),
    });
    this.api = new SimulatedCache(renewal);
  }

  get contextTokens(): number {
    return this.engine.conversation.contextTokens;
  }

  wait(until: number): void {
    const moment = isAnswer(this.engine.conversation.turns.at(-1)) ? 'pause' : 'waiting';
    if (until > this.restsUntil) this.takeSteps(moment, this.rules.inPauses, until);
    this.now = until;
  }

  add(content: Content): void {
    const { engine } = this;
    if (content.type !== 'reply') return engine.append(content);
    const { prefix, afterThinking } = totalsOf(engine.conversation.context);
    engine.append({ ...content, binding: { prefix, afterThinking } });
  }

  request(recorded: RequestEvent): void {
    const { engine, rules } = this;
    this.recordedLifetime = recorded.markers.at(-1)?.lifetime ?? this.recordedLifetime;
    this.takeSteps('request', rules.atRequests, Infinity);
    this.send('agent', engine.conversation.context, this.markers('agent', engine.conversation.context));
    this.restsUntil = this.now + LIFETIMES['5m'] - LEAD_TIME;
  }

  holds(path: string, turn: number): boolean {
    const { conversation } = this.engine;
    return !conversation.conclusionAt(turn) || isCarried(conversation, path, turn);
  }

  /** It weighs what a re-read of it would. */
  private recordedFile({ path }: FileRequest): FileContent | undefined {
    const file = this.run.files.get(path);
    return file && { text: '', unwrittenTokens: file.tokens };
  }

  private takeSteps(moment: Moment, advisorMode: AdvisorMode, until: number): void {
    // Many calls only lead to a hint. No model is there to take one, and nobody to queue a squash.
    const policy = { advisorMode, toolCallLimit: Infinity, keepWarm: this.rules.keepWarm };
    for (const failed: NextStep[] = []; ;) {
      const step = nextStep(this.engine.advisor, { moment, now: this.now, policy, failed });
      if (!step || step.at >= until) return;
      this.now = step.at;
      if (step.action === 'warm') this.send('keepWarm', step.context, step.markers);
      else if (step.action !== 'squash' || !this.squash(step)) failed.push(step);
    }
  }

  private squash({ range, reason, writer }: NextStep & { action: 'squash' }): boolean {
    const { engine } = this;
    const { conversation } = engine;
    const wanted = engine.fileReader ? wantedFiles(conversation, range) : [];
    const read = { wanted, contents: wanted.map((file) => this.recordedFile(file)), turn: conversation.turns.length };
    const files = chooseCopies(conversation, range, engine.recorder.estimator, read);
    const byDigest: Wish = { type: 'squash', ...range, reason, author: 'digest', files };
    let prepared = inOneGo(prepare(engine, [byDigest]));
    if (!canCommit(prepared)) return false;
    if (writer === 'summarizer') {
      const output = modelledSummaryTokens(rangeTokens(conversation, range));
      const input = engine.recorder.estimator.text(summaryInstruction(conversation, range, { action: 'squash' }));
      const context = summarizerContext(engine.cache, range, this.now);
      this.send('summary', context, this.markers('summary', context), { input, output });
      const written = inOneGo(
        prepare(engine, [{ ...byDigest, author: writer, summary: UNWRITTEN_SUMMARY, unwrittenTokens: output }]),
      );
      if (canCommit(written)) prepared = written;
    }
    commit(engine, prepared);
    this.run.countSquash(range);
    return true;
  }

  private markers(purpose: RequestEvent['purpose'], context: Context): Marker[] {
    if (!this.rules.inClient) return this.engine.markers(purpose, this.rules.keepWarm, context);
    const { key, end } = totalsOf(context);
    const lifetime = this.recordedLifetime;
    return [
      { key: ORIGIN.key, turn: 0, tokens: SYSTEM_TOKENS, lifetime },
      { key, turn: context.at(-1)?.first ?? 0, tokens: SYSTEM_TOKENS + end, lifetime },
    ];
  }

  private send(
    purpose: Exclude<RequestEvent['purpose'], 'subagent'>,
    context: Context,
    markers: Marker[],
    more = { input: 0, output: 0 },
  ): void {
    const { engine, now: at } = this;
    const billed = this.api.send(context, markers, at);
    const usage: Usage = { ...billed, input: billed.input + more.input, output: more.output };
    const { key } = totalsOf(context);
    engine.append({ type: 'request', at, purpose, model: engine.conversation.model, key, markers, usage });
    this.run.bill.charge(purpose, usage);
  }
}
