// What one policy has been billed, over all conversations.

import type { Catalog } from '../models/catalog';
import type { Usage } from '../conversation/parts';
import type { CostPart, PolicyResult, ReplayedCut } from './report';

const NO_USAGE: Usage = { input: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0, output: 0 };

export class Bill {
  private readonly costs = { agent: 0, summary: 0, keepWarm: 0, reread: 0 };
  private readonly counts = { squashes: 0, rereads: 0, whileBlocked: 0 };
  /** While set, nothing counts: this part of the conversation was billed with another file that also holds it. */
  isMuted = false;
  readonly cuts: ReplayedCut[] = [];
  private requests = 0;
  private contextTokens = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly model: string,
  ) {}

  get result(): PolicyResult {
    return {
      contextCost: Object.values(this.costs).reduce((sum, dollars) => sum + dollars),
      meanContextTokens: Math.round(this.contextTokens / Math.max(this.requests, 1)),
      ...this.counts,
      costs: { ...this.costs },
    };
  }

  charge(purpose: CostPart, usage: Partial<Usage>): void {
    if (this.isMuted) return;
    this.costs[purpose] += this.catalog.dollars(this.model, { ...NO_USAGE, ...usage }) ?? 0;
    if (purpose === 'reread') this.counts.rereads++;
  }

  countRequest(contextTokens: number): void {
    if (this.isMuted) return;
    this.requests++;
    this.contextTokens += contextTokens;
  }

  countSquash(isBlocked: boolean, cut?: ReplayedCut): void {
    if (this.isMuted) return;
    if (cut) this.cuts.push(cut);
    this.counts.squashes++;
    if (isBlocked) this.counts.whileBlocked++;
  }
}
