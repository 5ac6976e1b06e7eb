// The next step in a pause, for the live host and the replay alike.

import type { CacheModel } from '../cache/cache-model';
import { planUpkeep, type UpkeepStep } from '../cache/upkeep';
import type { Range } from '../conversation/events';
import type { Advisor } from './advisor';

export type PauseStep = UpkeepStep | { action: 'squash'; at: number; range: Range & { reason: string } };

export interface PauseOptions {
  keepWarm: boolean;
  /** True in automatic mode, while the agent is not running. */
  squashes: boolean;
}

/** Concluded work is squashed the first time that the cache would die: keeping it warm first would only add to the bill. */
export function planPause(
  cache: CacheModel,
  advisor: Advisor,
  now: number,
  options: PauseOptions,
): PauseStep | undefined {
  const step = planUpkeep(cache, now, advisor.likelyCut);
  if (!step) return undefined;
  const range = options.squashes ? advisor.concludedWork() : undefined;
  if (range) return { action: 'squash', at: step.at, range };
  return options.keepWarm ? step : { action: 'letDie', at: step.at };
}
