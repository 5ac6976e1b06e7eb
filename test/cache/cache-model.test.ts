import { describe, expect, it } from 'vitest';
import { CacheModel } from '../../src/cache/cache-model';
import { Catalog } from '../../src/models/catalog';
import { Conversation } from '../../src/conversation/conversation';
import { MINUTE, Wire } from './wire';

const started = (options?: ConstructorParameters<typeof Wire>[0]) => new Wire(options).work(5, 10_000).work(5, 10_000);
const missOfNextReply = (wire: Wire) => (wire.step([100]), wire.cache.missAt(wire.lastTurn));

describe('the state of the cache', () => {
  it('is empty before the first request', () => {
    const { cache, now } = new Wire().prompt();
    expect(cache.state(now)).toEqual({ cachedThrough: -1, cachedTokens: 0 });
  });

  it('holds what the last request sent, for five minutes from its start, and remembers when it died', () => {
    const wire = started();
    const sentAt = wire.now;
    const { cacheRead, cacheWrite } = wire.step();
    const state = { cachedThrough: 12, cachedTokens: cacheRead + cacheWrite, expiresAt: sentAt + 5 * MINUTE };
    expect(wire.cache.state(wire.now)).toEqual(state);
    expect(wire.cache.state(wire.wait(600).now)).toEqual(state);
  });

  it('falls back to the cut after a squash, and returns with an undo', () => {
    const wire = started();
    wire.squash({ from: 4, to: 8 });
    expect(wire.cache.state(wire.now).cachedThrough).toBe(3);
    expect(wire.apply({ type: 'undo', at: wire.now }).cache.state(wire.now).cachedThrough).toBe(11);
  });

  it.each([
    [{ model: 'claude-sonnet-5-6' }, -1],
    [{ effort: 'max' }, 0],
    [{ effort: 'medium' }, 11],
  ] as const)('after the change %o holds through turn %i', (change, turn) => {
    const wire = started();
    expect(wire.apply({ type: 'settings', at: wire.now, ...change }).cache.state(wire.now).cachedThrough).toBe(turn);
  });

  it('is the same when the log is opened afresh', () => {
    const wire = started({ upkeep: true });
    const { id } = wire.squash({ from: 3, to: 5 });
    wire.step([100]);
    wire.pause(70);
    const view = (cache: CacheModel) => [cache.state(wire.now), cache.spent(), cache.missAt(13), cache.receiptFor(id)];
    expect(view(new CacheModel(Conversation.from(wire.conversation.events), new Catalog()))).toEqual(view(wire.cache));
    expect(view(wire.cache)).not.toContain(undefined);
  });
});

describe('a miss', () => {
  it('is not marked on the first request, on a hit or after a tail squash', () => {
    const wire = started();
    wire.squash({ from: 7, to: 12 }, 5_000);
    wire.step();
    expect(wire.conversation.turns.flatMap(({ n }) => wire.cache.missAt(n) ?? [])).toEqual([]);
  });

  it('by expiry counts what was cached, and its cost over reading it', () => {
    const wire = started();
    const { cachedTokens } = wire.cache.state(wire.now);
    const dollars = expect.closeTo((cachedTokens * (5 - 0.2)) / 1e6, 6);
    expect(missOfNextReply(wire.wait(5))).toEqual({ cause: 'expiry', tokens: cachedTokens, dollars });
  });

  it('by a squash counts the later turns that were sent before, and not the conclusion', () => {
    const wire = started();
    const { cachedTokens } = wire.cache.state(wire.now);
    const throughRange = wire.conversation.baseTokens + wire.conversation.context[5]!.end;
    wire.squash({ from: 3, to: 6 });
    expect(missOfNextReply(wire)).toMatchObject({ cause: 'squash', tokens: cachedTokens - throughRange });
  });

  it('after an undo is not put down to expiry while the cache is warm', () => {
    const wire = started();
    wire.squash({ from: 3, to: 6 });
    wire.step([5_000]);
    wire.step([5_000]);
    expect(missOfNextReply(wire.apply({ type: 'undo', at: wire.now }))?.cause).toBe('squash');
  });

  it('is not blamed on a squash that waited for a cold cache', () => {
    const wire = started().wait(10);
    wire.squash({ from: 3, to: 6 });
    expect(missOfNextReply(wire)?.cause).toBe('expiry');
  });

  it.each([{ model: 'claude-opus-5-5' }, { effort: 'low' as const }])('follows the change %o', (change) => {
    const wire = started();
    expect(missOfNextReply(wire.apply({ type: 'settings', at: wire.now, ...change }))?.cause).toBe('model');
  });

  it('of unknown cause makes the model forget the entries that it believed in', () => {
    const wire = started();
    wire.api.evictCache();
    expect(missOfNextReply(wire)?.cause).toBe('unknown');
    wire.squash({ from: 4, to: 5 });
    const { expected } = wire.conversation.history.undo!.cause;
    expect(wire.step().cacheRead).toBe(expected!.stayWarm.cacheRead);
  });
});

describe('a receipt', () => {
  it('comes with the next request, and allows for the prompt that was typed meanwhile', () => {
    const wire = started();
    const { id } = wire.squash({ from: 7, to: 12 });
    expect(wire.cache.receiptFor(id)).toBeUndefined();
    const { cacheRead, cacheWrite } = wire.prompt(700).step();
    const figures = { cacheRead, cacheWrite, dollars: expect.closeTo((cacheRead * 0.2 + cacheWrite * 5) / 1e6, 6) };
    expect(wire.cache.receiptFor(id)).toEqual({ expected: figures, billed: figures });
  });

  it('shows it when the cache died before that request', () => {
    const wire = started();
    const { id } = wire.squash({ from: 7, to: 12 });
    wire.wait(20).step();
    const { expected, billed } = wire.cache.receiptFor(id)!;
    expect(expected.cacheRead).toBeGreaterThan(50_000);
    expect(billed.cacheRead).toBe(0);
  });

  it('is shared by squashes that break the cache together', () => {
    const wire = started();
    const [first, second] = [wire.squash({ from: 2, to: 4 }), wire.squash({ from: 8, to: 10 })];
    wire.step();
    const receipt = wire.cache.receiptFor(first.id)!;
    expect(receipt.expected).toEqual(receipt.billed);
    expect(wire.cache.receiptFor(second.id)).toEqual(receipt);
  });

  it('is not given to a squash that was undone first', () => {
    const wire = started();
    const undone = wire.squash({ from: 7, to: 12 });
    wire.apply({ type: 'undo', at: wire.now });
    const kept = wire.squash({ from: 9, to: 12 });
    wire.step();
    expect(wire.cache.receiptFor(undone.id)).toBeUndefined();
    expect(wire.cache.receiptFor(kept.id)).toBeDefined();
  });
});

describe('what was spent', () => {
  it('sums every request, and shows the part for upkeep', () => {
    const wire = started();
    const before = wire.cache.spent().dollars!;
    const upkeep = (wire.cache.state(wire.now).cachedTokens * 0.2 * wire.pause(10).length) / 1e6;
    expect(upkeep).toBeGreaterThan(0);
    expect(wire.cache.spent()).toEqual({
      dollars: expect.closeTo(before + upkeep, 6),
      upkeepDollars: expect.closeTo(upkeep, 6),
    });
  });

  it('is unknown once one request has no price', () => {
    const wire = started();
    const request = wire.conversation.events.findLast((event) => event.type === 'request')!;
    expect(wire.apply({ ...request, model: 'local-model' }).cache.spent()).toEqual({
      dollars: undefined,
      upkeepDollars: 0,
    });
  });
});
