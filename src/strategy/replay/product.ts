// Squashline itself as a policy: the host's steps, on the real advisor, ledger, markers and upkeep.

import { CacheModel } from '../../cache/cache-model';
import type { Catalog } from '../../cache/catalog';
import { estimatorFor } from '../../cache/estimate';
import { summarizerEnd, summaryTokens } from '../../cache/forecast';
import { placeMarkers } from '../../cache/markers';
import type { Reading } from '../../cache/types';
import { Draft, shrinkProblem } from '../../compaction/draft';
import { summaryInstruction } from '../../compaction/instructions';
import { type Context, totalsOf } from '../../conversation/context';
import { Conversation } from '../../conversation/conversation';
import type { Marker, Range, RequestEvent, Usage } from '../../conversation/events';
import { rangeTokens } from '../../conversation/range';
import { isAnswer } from '../../conversation/turn';
import { Advisor, DEFAULT_TOOL_CALL_LIMIT } from '../advisor';
import { nextOverflowSquash } from '../overflow';
import { planPause } from '../pause';
import type { Suggestion } from '../types';
import type { Player, Table } from './play';
import type { Content } from './script';
import { SimulatedCache } from './simulated-cache';

export interface ProductRules {
  takesSuggestions: boolean;
  squashesInPauses: boolean;
}

export const PRODUCT_POLICIES: Record<string, ProductRules> = {
  squashline: { takesSuggestions: true, squashesInPauses: true },
  'squashline-suggest': { takesSuggestions: true, squashesInPauses: false },
  'squashline-untouched': { takesSuggestions: false, squashesInPauses: false },
};

/** It names nothing, so the ledger is as large as it can be. The summary's size is added to that. */
const UNWRITTEN_SUMMARY = '…';

export class Product implements Player {
  readonly conversation: Conversation;
  readonly advisor: Advisor;
  private readonly cache: CacheModel;
  private readonly api: SimulatedCache;
  private readonly window: number;
  private now = -Infinity;

  constructor(
    private readonly rules: ProductRules,
    private readonly table: Table,
    catalog: Catalog,
    reading: Reading,
  ) {
    this.conversation = new Conversation(table.script.start);
    this.cache = new CacheModel(this.conversation, catalog);
    this.advisor = new Advisor(this.conversation, this.cache);
    this.api = new SimulatedCache(reading);
    this.window = catalog.info(this.conversation.model).window;
  }

  get contextTokens(): number {
    return this.conversation.contextTokens;
  }

  get suggestion(): Suggestion | undefined {
    return this.advisor.suggest(this.now, { toolCallLimit: DEFAULT_TOOL_CALL_LIMIT }).suggestion;
  }

  wait(until: number): void {
    let squashes = this.rules.squashesInPauses && isAnswer(this.conversation.turns.at(-1));
    for (;;) {
      const step = planPause(this.cache, this.advisor, this.now, { keepWarm: true, squashes });
      if (!step || step.action === 'letDie' || step.at >= until) break;
      this.now = step.at;
      if (step.action === 'warm') this.send('keepWarm', step.context, step.markers);
      else squashes = this.squash(step.range);
    }
    this.now = until;
  }

  add(content: Content): void {
    const { conversation } = this;
    if (content.type !== 'reply') return conversation.apply(content);
    const { prefix, afterThinking } = totalsOf(conversation.context);
    conversation.apply({ ...content, binding: { prefix, afterThinking } });
  }

  request(): void {
    const suggestion = this.rules.takesSuggestions ? this.suggestion : undefined;
    if (suggestion) this.squash(suggestion);
    for (;;) {
      const range = nextOverflowSquash(this.conversation, this.advisor, this.window, false);
      if (!range || !this.squash(range)) break;
    }
    this.send('agent', this.conversation.context, this.markers('agent'));
  }

  holds(_path: string, turn: number): boolean {
    return !this.conversation.conclusionAt(turn);
  }

  private squash(range: Range): boolean {
    const { conversation, window } = this;
    const estimator = estimatorFor(this.table.script.recordedModel);
    const draft = new Draft(conversation, range, { window, estimator });
    const squash = draft.squash({ summary: UNWRITTEN_SUMMARY, author: 'summarizer', at: this.now });
    const output = summaryTokens(rangeTokens(conversation, range));
    squash.tokens += output;
    if (shrinkProblem(conversation, squash)) return false;
    const input = estimator.text(summaryInstruction(conversation, range, { action: 'squash' }));
    const context = conversation.context.slice(0, summarizerEnd(this.cache, range, this.now) + 1);
    this.send('summary', context, this.markers('summary', context), { input, output });
    conversation.apply(squash);
    this.table.countSquash();
    return true;
  }

  private markers(purpose: RequestEvent['purpose'], context?: Context): Marker[] {
    return placeMarkers(this.cache, this.now, { purpose, context, likelyCut: this.advisor.likelyCut, upkeep: true });
  }

  private send(
    purpose: RequestEvent['purpose'],
    context: Context,
    markers: Marker[],
    more = { input: 0, output: 0 },
  ): void {
    const { conversation, now: at } = this;
    const billed = this.api.send(context, markers, at);
    const usage: Usage = { ...billed, input: billed.input + more.input, output: more.output };
    const { key } = totalsOf(context);
    conversation.apply({ type: 'request', at, purpose, model: conversation.model, key, markers, usage });
    this.table.bill.charge(purpose, usage);
  }
}
