import { describe, expect, it } from 'vitest';
import { Catalog } from '../../src/models/catalog';
import { planUpkeep } from '../../src/strategy/keep-warm';
import { MINUTE, Wire } from '../cache/wire';

function answered(size: number, options?: ConstructorParameters<typeof Wire>[0]) {
  const wire = new Wire(options).work(4, size / 4);
  wire.step();
  return wire;
}

describe('upkeep', () => {
  it('resends the last request just before its entry dies, so that the next prompt reads it', () => {
    const wire = answered(100_000);
    const { expiresAt, cachedTokens } = wire.cache.state(wire.now);
    expect(planUpkeep(wire.cache, wire.now)).toMatchObject({
      action: 'warm',
      at: expiresAt! - 30_000,
      context: { length: 5 },
    });
    expect(wire.pause(20)).toHaveLength(4);
    expect(wire.prompt().step().cacheRead).toBe(cachedTokens);
  });

  it('stops within an hour, and names the last warm moment', () => {
    const wire = answered(100_000, { model: 'claude-fable-5-2' });
    expect(wire.pause(62).at(-1)!.minute).toBeGreaterThan(55);
    expect(planUpkeep(wire.cache, wire.now)).toEqual({
      action: 'letDie',
      at: wire.cache.state(wire.now).expiresAt! - 30_000,
    });
    expect(wire.pause(600)).toEqual([]);
  });

  it('stops sooner where renewal is dearer', () => {
    const count = (model: string) => answered(20_000, { model }).pause(600).length;
    expect(count('claude-opus-5')).toBeLessThan(count('claude-opus-5-6'));
    expect(count('claude-opus-5')).toBeGreaterThan(0);
  });

  it('stops at $1 a pause, and starts afresh in the next', () => {
    const wire = answered(900_000);
    expect(wire.pause(600)).toHaveLength(5);
    expect(wire.cache.spent().upkeepDollars).toBeLessThanOrEqual(1);
    wire.prompt().step();
    expect(wire.pause(600)).toHaveLength(5);
  });

  it('does not take a summary for the end of a pause', () => {
    const wire = answered(100_000, { model: 'claude-fable-5-2' });
    wire.pause(62);
    wire.summarize();
    expect(wire.pause(600)).toEqual([]);
  });

  it.each([4.85, 5, 600])('never warms a dead or dying cache, %d minutes on', (minutes) => {
    const wire = answered(100_000).wait(minutes);
    expect(planUpkeep(wire.cache, wire.now)).toBeUndefined();
  });

  it('acts at once on a timer that is a little late', () => {
    const wire = answered(100_000).wait(4.6);
    expect(planUpkeep(wire.cache, wire.now)).toMatchObject({ action: 'warm', at: wire.now });
  });

  it('warms only the surviving prefix after a squash', () => {
    const wire = answered(100_000).work(4, 10_000);
    wire.squash({ from: 7, to: 11 });
    expect(wire.pause(12).map(({ usage }) => usage.cacheWrite5m)).toEqual([0, 0]);
    expect(wire.step().cacheWrite).toBe(2_000);
  });

  it.each([
    { type: 'clear' },
    { type: 'settings', model: 'claude-sonnet-5-6' },
    { type: 'settings', effort: 'max' },
  ] as const)('has nothing to keep after %o', (event) => {
    const wire = answered(100_000);
    expect(planUpkeep(wire.apply({ ...event, at: wire.now }).cache, wire.now)).toBeUndefined();
  });

  it('leaves a small five-minute tail to die when a one-hour entry holds the rest', () => {
    const wire = answered(200_000, { upkeep: true }).prompt();
    wire.step([8_000]);
    expect(wire.step().cacheWrite5m).toBeGreaterThan(8_000);
    expect(planUpkeep(wire.cache, wire.now)!.at - wire.now).toBeGreaterThan(55 * MINUTE);
    expect(wire.pause(100)).toHaveLength(1);
    expect(wire.prompt().step().cacheRead).toBeGreaterThan(200_000);
  });

  it('spends nothing when a read costs as much as a write', () => {
    const catalog = new Catalog({ 'claude-opus-5-6': { cacheRead: 5 } });
    expect(answered(10_000, { catalog }).pause(60)).toEqual([]);
  });
});
