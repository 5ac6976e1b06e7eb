import { ApiFailure } from './api-failure';

const MAX_ATTEMPTS = 8;
const FIRST_WAIT = 1_000;
const LONGEST_BACKOFF = 30_000;
/** A longer `retry-after` is the user's decision, not a countdown's. */
const LONGEST_WAIT = 10 * 60_000;

export interface Retry {
  cause: string;
  attempt: number;
  wait: number;
}

/** Repeats a request while its failure may pass. `pause` shows the wait, and rejects on Stop. */
export async function withRetries<T>(request: () => Promise<T>, pause: (retry: Retry) => Promise<void>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof ApiFailure) || error.kind !== 'passing' || attempt === MAX_ATTEMPTS) throw error;
      const wait = error.retryAfter ?? Math.min(FIRST_WAIT * 2 ** (attempt - 1), LONGEST_BACKOFF);
      if (wait > LONGEST_WAIT) throw error;
      await pause({ cause: error.what, attempt, wait });
    }
  }
}
