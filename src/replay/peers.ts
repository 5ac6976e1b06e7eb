// Models of other tools' compaction, from their documentation and source as of December 2026.

import { proseOf, textOf } from '../conversation/blocks';
import type { RequestEvent } from '../conversation/events';
import type { Lifetime, Usage } from '../conversation/parts';
import { type Estimator, estimatorFor } from '../models/estimate';
import type { Player, Playthrough } from './play';
import { type Content, modelledSummaryTokens, SYSTEM_TOKENS } from './script';

export interface PeerRules {
  lifetime?: Lifetime;
  aboveTokens?: number;
  /** A lower limit that holds when the user has just spoken. Only that prompt is then left. */
  atPromptAboveTokens?: number;
  everyCalls?: number;
  /** The newest turns, up to this size, are not compacted. */
  keepsTokens?: number;
  keepsTurns?: number;
  keepsSummaries?: boolean;
  /** Code shortens the turns, and no model writes a summary. */
  condenses?: boolean;
  keepsFiles?: { count: number; tokens: number };
  /** The summarizer is sent this share of the range, uncached. Otherwise it reads the cache. */
  summarizerShare?: number;
  warmsForMinutes?: number;
}

interface HeldTurn {
  n: number;
  tokens: number;
  contents: Content[];
}

const SHORT_RESULT_LENGTH = 500;
const MINUTE = 60_000;
const LIFETIMES = { '5m': 5 * MINUTE, '1h': 60 * MINUTE };
const WARMS_AT_SHARE = 0.9;

export function peersFor(window: number): Record<string, PeerRules> {
  const large = Math.min(window, 1_000_000);
  const small = Math.min(window, 200_000);
  const claudeCode = (size: number): PeerRules => ({
    aboveTokens: size - 33_000,
    keepsFiles: { count: 5, tokens: 5_000 },
  });
  const pi = (size: number): PeerRules => ({
    aboveTokens: size - 16_384,
    keepsTokens: 20_000,
    summarizerShare: 0.4,
    warmsForMinutes: 30,
  });
  return {
    never: {},
    'never-1h': { lifetime: '1h' },
    'claude-code-1m': claudeCode(large),
    'claude-code-200k': claudeCode(small),
    'claude-code-200k-1h': { ...claudeCode(small), lifetime: '1h' },
    'pi-1m': pi(large),
    'pi-200k': pi(small),
    dcp: { aboveTokens: 100_000, atPromptAboveTokens: 50_000, keepsTurns: 5, keepsSummaries: true },
    cliff: { aboveTokens: 100_000, keepsTurns: 3, condenses: true },
    'every-50-calls': { everyCalls: 50 },
    'threshold-100k': { aboveTokens: 100_000 },
  };
}

export class Peer implements Player {
  contextTokens = SYSTEM_TOKENS;
  /** The turns still in the context, oldest first. */
  private turns: HeldTurn[] = [];
  /** Of the earlier summaries that stay. */
  private summaryTokens = 0;
  private compactedThrough = 0;
  private keptFiles = new Set<string>();
  private calls = 0;
  private cachedTokens = 0;
  private requestedAt = -Infinity;
  private renewedAt = -Infinity;
  private readonly lifetime: number;

  constructor(
    private readonly rules: PeerRules,
    private readonly run: Playthrough,
  ) {
    this.lifetime = LIFETIMES[rules.lifetime ?? '5m'];
  }

  wait(until: number): void {
    const interval = this.lifetime * WARMS_AT_SHARE;
    const end = Math.min(until, this.requestedAt + (this.rules.warmsForMinutes ?? 0) * MINUTE);
    while (this.renewedAt + interval < end) {
      this.renewedAt += interval;
      this.run.bill.charge('keepWarm', { cacheRead: this.cachedTokens });
    }
  }

  add(content: Content): void {
    if (content.turn > (this.turns.at(-1)?.n ?? 0)) this.turns.push({ n: content.turn, tokens: 0, contents: [] });
    this.turns.at(-1)!.contents.push(content);
    this.turns.at(-1)!.tokens += content.tokens;
    this.contextTokens += content.tokens;
    if (content.type === 'reply') this.calls += content.calls.length;
  }

  request({ at }: RequestEvent): void {
    const { aboveTokens = Infinity, atPromptAboveTokens = aboveTokens, everyCalls = Infinity, lifetime } = this.rules;
    const limit = this.isAtPrompt ? atPromptAboveTokens : aboveTokens;
    if (at - this.renewedAt > this.lifetime) this.cachedTokens = 0;
    if (this.contextTokens > limit || this.calls >= everyCalls) this.compact();
    const written = this.contextTokens - this.cachedTokens;
    const write = lifetime === '1h' ? { cacheWrite1h: written } : { cacheWrite5m: written };
    this.run.bill.charge('agent', { cacheRead: this.cachedTokens, ...write });
    this.cachedTokens = this.contextTokens;
    this.requestedAt = this.renewedAt = at;
  }

  holds(path: string, turn: number): boolean {
    return turn > this.compactedThrough || this.keptFiles.has(path);
  }

  private compact(): void {
    const { keepsFiles, keepsSummaries, condenses, atPromptAboveTokens } = this.rules;
    const kept = this.turns.splice(this.firstKept());
    const taken = this.turns;
    this.turns = kept;
    if (taken.length === 0) return;
    // Summaries that alone pass the limit would have it compact at every prompt, so it is let off with merging them.
    if (SYSTEM_TOKENS + this.summaryTokens > (atPromptAboveTokens ?? Infinity)) this.summaryTokens = 0;
    let keptTokens = kept.reduce((sum, { tokens }) => sum + tokens, this.summaryTokens);
    const rangeTokens = this.contextTokens - SYSTEM_TOKENS - keptTokens;
    const summary = condenses ? this.condensed(taken) : modelledSummaryTokens(rangeTokens);
    if (!condenses) this.run.bill.charge('summary', { ...this.summarizerInput(rangeTokens), output: summary });
    this.run.countSquash();

    this.compactedThrough = taken.at(-1)!.n;
    this.keptFiles = new Set();
    for (const [path, file] of keepsFiles ? [...this.run.files].slice(-keepsFiles.count) : []) {
      this.keptFiles.add(path);
      keptTokens += Math.min(file.tokens, keepsFiles!.tokens);
    }
    this.contextTokens = SYSTEM_TOKENS + summary + keptTokens;
    this.cachedTokens = Math.min(this.cachedTokens, SYSTEM_TOKENS);
    if (keepsSummaries) this.summaryTokens += summary;
    this.calls = 0;
  }

  /** The index of the oldest turn that a compaction leaves. */
  private firstKept(): number {
    const { keepsTokens = 0, keepsTurns = 0, atPromptAboveTokens } = this.rules;
    const { turns } = this;
    if (atPromptAboveTokens !== undefined && this.isAtPrompt) return turns.length - 1;
    let cut = turns.length;
    for (let tokens = 0; cut > 0 && (tokens < keepsTokens || turns.length - cut < keepsTurns);)
      tokens += turns[--cut]!.tokens;
    return cut;
  }

  private get isAtPrompt(): boolean {
    return this.turns.at(-1)?.contents[0]?.type === 'prompt';
  }

  /** The block of an earlier compaction is dropped, but for the first prompt. */
  private condensed(turns: readonly HeldTurn[]): number {
    const { events, recordedModel } = this.run.script;
    const estimator = estimatorFor(recordedModel);
    const firstPrompt = this.compactedThrough > 0 ? events.find((event) => event.type === 'prompt') : undefined;
    return turns
      .flatMap(({ contents }) => contents)
      .reduce((sum, content) => sum + condensedTokens(content, estimator), firstPrompt?.tokens ?? 0);
  }

  private summarizerInput(rangeTokens: number): Partial<Usage> {
    const share = this.rules.summarizerShare;
    if (share !== undefined) return { input: Math.round(rangeTokens * share) };
    return { cacheRead: this.cachedTokens, input: this.contextTokens - this.cachedTokens };
  }
}

/** What is left when the prose stays, each call becomes a line, and only short results are kept. */
function condensedTokens(content: Content, estimator: Estimator): number {
  switch (content.type) {
    case 'prompt':
      return content.tokens;
    case 'reply':
      return estimator.text(
        [proseOf(content.body.content), ...content.calls.map(({ tool, target }) => `${tool} ${target}`)].join('\n'),
      );
    case 'toolResult':
      return textOf(content.body.content).length < SHORT_RESULT_LENGTH ? content.tokens : 0;
    case 'note':
      return 0;
  }
}
