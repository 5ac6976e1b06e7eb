// Models of other tools' compaction, from their documentation and source as of December 2026.

import type { Lifetime, Usage } from '../conversation/parts';
import type { Player, Playthrough } from './play';
import { type Content, modelledSummaryTokens, SYSTEM_TOKENS } from './script';

export interface PeerRules {
  lifetime?: Lifetime;
  aboveTokens?: number;
  everyCalls?: number;
  /** The newest turns, up to this size, are not compacted. */
  keepsTokens?: number;
  keepsFiles?: { count: number; tokens: number };
  /** The summarizer is sent this share of the range, uncached. Otherwise it reads the cache. */
  summarizerShare?: number;
  warmsForMinutes?: number;
}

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
    'every-50-calls': { everyCalls: 50 },
    'threshold-100k': { aboveTokens: 100_000 },
  };
}

export class Peer implements Player {
  contextTokens = SYSTEM_TOKENS;
  /** The turns still in the context, oldest first. */
  private turns: { n: number; tokens: number }[] = [];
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
    if (content.turn > (this.turns.at(-1)?.n ?? 0)) this.turns.push({ n: content.turn, tokens: 0 });
    this.turns.at(-1)!.tokens += content.tokens;
    this.contextTokens += content.tokens;
    if (content.type === 'reply') this.calls += content.calls.length;
  }

  request(at: number): void {
    const { aboveTokens = Infinity, everyCalls = Infinity, lifetime } = this.rules;
    if (at - this.renewedAt > this.lifetime) this.cachedTokens = 0;
    if (this.contextTokens > aboveTokens || this.calls >= everyCalls) this.compact();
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
    const { keepsTokens = 0, keepsFiles } = this.rules;
    let keptTokens = 0;
    let cut = this.turns.length;
    while (cut > 0 && keptTokens < keepsTokens) keptTokens += this.turns[--cut]!.tokens;
    if (cut === 0) return;
    const rangeTokens = this.contextTokens - SYSTEM_TOKENS - keptTokens;
    const summary = modelledSummaryTokens(rangeTokens);
    this.run.bill.charge('summary', { ...this.summarizerInput(rangeTokens), output: summary });
    this.run.countSquash();

    this.compactedThrough = this.turns[cut - 1]!.n;
    this.turns = this.turns.slice(cut);
    this.keptFiles = new Set();
    for (const [path, file] of keepsFiles ? [...this.run.files].slice(-keepsFiles.count) : []) {
      this.keptFiles.add(path);
      keptTokens += Math.min(file.tokens, keepsFiles!.tokens);
    }
    this.contextTokens = SYSTEM_TOKENS + summary + keptTokens;
    this.cachedTokens = Math.min(this.cachedTokens, SYSTEM_TOKENS);
    this.calls = 0;
  }

  private summarizerInput(rangeTokens: number): Partial<Usage> {
    const share = this.rules.summarizerShare;
    if (share !== undefined) return { input: Math.round(rangeTokens * share) };
    return { cacheRead: this.cachedTokens, input: this.contextTokens - this.cachedTokens };
  }
}
