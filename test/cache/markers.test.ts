import { describe, expect, it } from 'vitest';
import { forecastSquash } from '../../src/cache/forecast';
import { planUpkeep } from '../../src/strategy/keep-warm';
import { Wire } from './wire';

const turnsMarked = (wire: Wire) => wire.markers('agent').map(({ turn }) => turn);

describe('markers', () => {
  it('go on the system prompt, the likeliest cut, the latest prompt and the end', () => {
    const wire = new Wire().work(4, 1_000).work(4, 1_000);
    wire.likelyCut = 4;
    expect(turnsMarked(wire)).toEqual([0, 3, 6, 10]);
  });

  it('reach the entry at the cut from behind a long kept tail', () => {
    const wire = new Wire().work(5, 5_000).work(3, 5_000).work(20, 100);
    const throughCut = wire.conversation.baseTokens + wire.conversation.context[6]!.end;
    wire.squash({ from: 7, to: 10 });
    expect(wire.step().cacheRead).toBe(throughCut);
  });

  it('let an undo read the old context, many turns later', () => {
    const wire = new Wire().work(10, 5_000);
    const { cachedTokens } = wire.cache.state(wire.now);
    wire.squash({ from: 3, to: 8 });
    wire.work(15, 100).apply({ type: 'undo', at: wire.now });
    expect(wire.step().cacheRead).toBe(cachedTokens);
  });

  it('write an entry at the likeliest cut when a cold context is written again', () => {
    const wire = new Wire().work(10, 5_000).work(10, 5_000).wait(10);
    wire.likelyCut = 6;
    wire.step([100]);
    const { tokens } = wire.squash({ from: 6, to: wire.lastTurn });
    expect(wire.step().cacheWrite).toBe(tokens);
  });

  it('let the summarizer read the whole cache, and leave the answer and the instruction unmarked', () => {
    const wire = new Wire().work(10, 5_000);
    const { cacheRead, cacheWrite } = wire.step();
    expect(wire.summarize()).toMatchObject({ cacheRead: cacheRead + cacheWrite, cacheWrite5m: 0, input: 450 });
  });
});

describe('the one-hour lifetime', () => {
  it('keeps the likeliest cut alive through long work, even if old entries expire', () => {
    const wire = new Wire({ renewal: 'expire', upkeep: true }).work(10, 20_000);
    wire.likelyCut = 12;
    wire.prompt();
    for (let n = 0; n < 10; n++) wire.wait(3).step([10_000]);
    const { tokens } = wire.squash({ from: 12, to: wire.lastTurn });
    expect(wire.step().cacheWrite).toBe(tokens);
  });

  it('is chosen for a small step of a large context, and not for a large one', () => {
    const wire = new Wire({ upkeep: true }).work(5, 30_000);
    expect(wire.step([200]).cacheWrite1h).toBe(0);
    expect(wire.step().cacheWrite1h).toBeGreaterThan(200);
    expect(wire.wait(50).prompt().step().cacheWrite).toBeLessThan(200);
  });

  it('does not make the cache count as warm when it holds only the start of the context', () => {
    const wire = new Wire({ upkeep: true }).work(5, 30_000).wait(10);
    const { cache, now } = wire;
    expect(cache.longest(now)?.index).toBe(0);
    expect(cache.state(now).expiresAt).toBeLessThan(now);
    expect(planUpkeep(cache, now)).toBeUndefined();
    expect(forecastSquash(cache, { from: 1, to: 4 }, { tokens: 500, keepsPrompt: true }, now).cold).toBe(true);
  });

  it('is never chosen for a user who refused upkeep', () => {
    const wire = new Wire({ upkeep: false }).work(5, 30_000).work(5, 100);
    expect(
      wire.conversation.events.filter((event) => event.type === 'request' && event.usage.cacheWrite1h > 0),
    ).toEqual([]);
  });

  it('gives way to keeping warm once such an entry has died early', () => {
    const wire = new Wire({ upkeep: true }).work(5, 30_000).work(2, 100);
    wire.wait(20).api.evictCache();
    wire.work(2, 100);
    expect(wire.step().cacheWrite1h).toBe(0);
    expect(wire.pause(6)).toHaveLength(1);
  });
});
