import { setImmediate } from 'node:timers/promises';
import type { Steps } from '../conversation/long-work';

const SLICE_MILLISECONDS = 8;

/** Cuts long work into slices, so that the editor's event loop keeps running. */
export class Pace {
  private since = performance.now();

  get isDue(): boolean {
    return performance.now() - this.since > SLICE_MILLISECONDS;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.since = performance.now();
  }
}

/** Calls each job until it says that it is done. A job stops early when `shouldPause` says so. */
export async function inSlices(...jobs: ((shouldPause: () => boolean) => boolean)[]): Promise<void> {
  const pace = new Pace();
  for (const job of jobs) {
    do if (pace.isDue) await pace.rest();
    while (!job(() => pace.isDue));
  }
}

/** Runs a generator to its end, resting at a `yield` when a slice is over. */
export async function runInSlices<Result>(steps: Steps<Result>, signal?: AbortSignal): Promise<Result> {
  for (const pace = new Pace(); ;) {
    const step = steps.next();
    if (step.done) return step.value;
    if (pace.isDue) await pace.rest();
    signal?.throwIfAborted();
  }
}

export async function eachInSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  const pace = new Pace();
  for (const item of items) {
    visit(item);
    if (pace.isDue) await pace.rest();
  }
}
