// What the cache model tells its callers. A dollar figure that is undefined is unknown.

import type { ExpectedBill } from '../conversation/parts';

/** What a read of a long prefix does to the entries inside it: they `expire` all the same, or `stayWarm`. The API does not say. */
export type Renewal = keyof ExpectedBill;

export interface CacheState {
  /** The last turn inside the longest entry for this context: 0 for the system prompt alone, -1 for none. */
  cachedThrough: number;
  cachedTokens: number;
  /** When that entry dies, or died. */
  expiresAt?: number;
}

/** The request after a rewrite, under one renewal. */
export interface RequestForecast {
  cacheRead: number;
  cacheWrite: number;
  /** The last turn that is still read from the cache: 0 for the system prompt alone, -1 for none. */
  cachedThrough: number;
  /** What that request's input costs. */
  dollars?: number;
  /** Requests until all that the rewrite costs is saved, counting the first; absent if it never is. */
  paybackRequests?: number;
}

export interface Forecast {
  tokensBefore: number;
  tokensAfter: number;
  /** Later thinking that can no longer be sent. */
  thinkingDropped: number;
  /** The next request's input, without the rewrite. */
  unchangedDollars?: number;
  summaryDollars?: number;
  /** On each later request; negative when the context grows. */
  savingDollars?: number;
  /** The cache is dead already, so the rewrite breaks nothing. */
  cold: boolean;
  /** Set for a transcript, whose user may pay no dollars. */
  client?: {
    window: number;
    /** Turns before the change are cached, but lie too far back for the client's one marker to find them. */
    isOutOfReach: boolean;
  };
  /** One figure where the renewals agree or receipts have settled it; otherwise the cheaper, then the dearer. */
  renewals: (RequestForecast & { renewal: Renewal })[];
}

/** Forecast against billed, for the first request after a squash. */
export interface Receipt {
  expected: { cacheRead: number; cacheWrite: number; dollars?: number };
  billed: { cacheRead: number; cacheWrite: number; dollars?: number };
}

export interface Miss {
  cause: 'expiry' | 'squash' | 'model' | 'unknown';
  /** Written again, and what that cost over reading them. */
  tokens: number;
  dollars?: number;
}
