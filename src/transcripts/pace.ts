import { setImmediate } from 'node:timers/promises';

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
