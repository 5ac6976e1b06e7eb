import { describe, expect, it } from 'vitest';
import { Catalog } from '../../src/models/catalog';
import { ORIGIN } from '../../src/conversation/context';
import { replay } from '../../src/replay/replay';
import { SimulatedCache } from '../../src/replay/simulated-cache';
import { Transcript } from '../../src/transcripts/transcript';
import { corpusFiles, corpusFolder } from '../support/corpus';
import { Scene, task } from '../strategy/scene';

const MINUTE = 60_000;
const catalog = new Catalog();
const recording = ({ conversation }, path = 'one.jsonl') => ({ path, conversation });
const run = async (scene, ...policies) => (await replay([recording(scene)], { catalog, policies })).policies;

/** Records a request of this size, whatever the turns hold. */
function requested(scene, size, minutesLater = 0) {
  const usage = { input: 0, cacheRead: 0, cacheWrite5m: size, cacheWrite1h: 0, output: 100 };
  scene.now += minutesLater * MINUTE;
  return scene.apply({ type: 'request', at: scene.now, purpose: 'agent', model: 'any', key: 0, markers: [], usage });
}

/** Three requests: the second adds 10,000 tokens, and the third 5,000 after a pause. */
function paused(minutes) {
  const scene = requested(requested(task(), 30_000).read('a.ts'), 40_000).read('b.ts');
  const first = 12_000 + scene.conversation.turn(1).event.tokens;
  return { scene: requested(scene, 45_000, minutes), first };
}

describe('a peer', () => {
  it('pays to read and write as the recorded sizes grow, and to write again after a pause', async () => {
    const { scene, first } = paused(10);
    const { never, 'never-1h': hour, 'pi-1m': pi } = await run(scene, 'never', 'never-1h', 'pi-1m');
    const [second, third] = [first + 10_000, first + 15_000];
    expect(never!.contextCost * 1e6).toBeCloseTo((second + third) * 5 + first * 0.2);
    expect(hour!.contextCost * 1e6).toBeCloseTo(third * 8 + (first + second) * 0.2);
    expect(pi!.contextCost * 1e6).toBeCloseTo(third * 5 + (first + 3 * second) * 0.2);
    expect(never!.meanContextTokens).toBe(Math.round((first + second + third) / 3));
  });

  it('pays for a summary and one re-read when it compacts mid-implementation', async () => {
    const scene = requested(task(), 20_000).edit('a.ts');
    requested(scene, 21_000).explore(1);
    requested(requested(scene, 220_000).edit('a.ts'), 221_000).edit('a.ts');
    const policies = await run(scene, 'threshold-100k', 'claude-code-200k');
    expect(policies['threshold-100k']).toMatchObject({ squashes: 1, whileBlocked: 1, rereads: 1 });
    expect(policies['threshold-100k']!.costs!.summary).toBeGreaterThan((8_000 * 20) / 1e6);
    expect(policies['claude-code-200k']).toMatchObject({ squashes: 1, rereads: 0 });
  });
});

describe('the product', () => {
  function tasks(count) {
    const scene = new Scene();
    for (let index = 0; index < count; index++) {
      scene.prompt('Now do the next one');
      for (let step = 0; step < 6; step++) scene.send().explore(1);
      scene.send().answer('Done.');
    }
    return scene;
  }

  it('squashes at boundaries, and costs less than leaving the context alone', async () => {
    const { squashline, 'squashline-untouched': untouched } = await run(tasks(8), 'squashline', 'squashline-untouched');
    expect(squashline).toMatchObject({ squashes: 7, whileBlocked: 0, rereads: 0 });
    expect(untouched!.squashes).toBe(0);
    expect(squashline!.contextCost).toBeLessThan(untouched!.contextCost);
  });

  it("lists its cuts, and prices the user's own settings", async () => {
    const settings = { advisorMode: 'suggest', keepWarm: false, toolCallLimit: 50 } as const;
    const { policies } = await replay([recording(tasks(4), 'four.jsonl')], { catalog, settings });
    const { cuts, squashes } = policies['squashline']!;
    expect(cuts).toHaveLength(squashes);
    expect(cuts![0]).toMatchObject({ file: 'four.jsonl', from: 1 });
    for (const { at, to } of cuts!) expect(to).toBeLessThanOrEqual(at);
    expect(policies['squashline-yours']).toEqual(policies['squashline-default']);
    expect(policies['squashline-plugin']!.costs!.keepWarm).toBe(0);
  });

  it('squashes in a pause only in automatic mode, and cannot see how long the pause will be', async () => {
    const away = (minutes) => {
      const scene = tasks(1).prompt('New topic: who owns the billing code?').send().answer('Nobody.');
      scene.now += minutes * MINUTE;
      return run(scene.prompt('Next'), 'squashline', 'squashline-suggest');
    };
    const [day, week] = [await away(1_440), await away(10_080)];
    expect([day['squashline']!.squashes, day['squashline-suggest']!.squashes]).toEqual([1, 0]);
    expect(week).toEqual(day);
  });

  it('counts a squash that the window forces while a blocker holds', async () => {
    const scene = requested(requested(task(), 20_000).fail(), 500_000).explore(1);
    const policies = await run(requested(scene, 950_000), 'squashline-untouched');
    expect(policies['squashline-untouched']).toMatchObject({ squashes: 1, whileBlocked: 1 });
  });
});

describe('the peers that compact early', () => {
  it('dcp compacts above 50K only at a prompt, and keeps its earlier summaries', async () => {
    const scene = requested(task(), 20_000);
    requested(scene.explore(1), 80_000).answer('Done.');
    expect((await run(scene, 'dcp')).dcp!.squashes).toBe(0);
    requested(scene.prompt('Next'), 80_100);
    expect((await run(scene, 'dcp')).dcp!.squashes).toBe(1);
  });

  it('cliff pays for no summary, and keeps its last three turns', async () => {
    const scene = requested(task(), 20_000).read('old.ts');
    requested(scene, 100_000).explore(2).read('new.ts');
    requested(scene, 125_000).edit('new.ts').edit('old.ts');
    expect((await run(scene, 'cliff')).cliff).toMatchObject({ squashes: 1, rereads: 1, costs: { summary: 0 } });
  });
});

describe('the simulated cache', () => {
  const { context } = task().explore(12).conversation;
  const markerAt = (index, lifetime = '5m'): any => ({ ...(context[index] ?? ORIGIN), turn: index + 1, lifetime });
  const sizeAt = (index) => 12_000 + context[index]!.end;

  it('reads only what a marker can reach', () => {
    const cache = new SimulatedCache('expire');
    cache.send(context.slice(0, 1), [markerAt(0)], 0);
    expect(cache.send(context, [markerAt(12)], 1).cacheRead).toBe(0);
    expect(cache.send(context.slice(0, 4), [markerAt(3)], 2).cacheRead).toBe(sizeAt(0));
  });

  it('bills each lifetime for its own part, and the rest as input', () => {
    expect(new SimulatedCache('expire').send(context, [markerAt(1, '1h'), markerAt(2)], 0)).toMatchObject({
      cacheWrite1h: sizeAt(1),
      cacheWrite5m: sizeAt(2) - sizeAt(1),
      input: sizeAt(12) - sizeAt(2),
    });
  });

  it.each([
    ['expire', 0],
    ['stayWarm', sizeAt(0)],
  ] as const)('under %s reads %i tokens of an entry inside one that was renewed', (reading, tokens) => {
    const cache = new SimulatedCache(reading);
    for (const at of [0, 4 * MINUTE]) cache.send(context.slice(0, 3), [markerAt(0), markerAt(2)], at);
    expect(cache.send(context.slice(0, 1), [markerAt(0)], 8 * MINUTE).cacheRead).toBe(tokens);
  });
});

describe('a replay', () => {
  it('shows the recorded usage apart from the output, and skips a conversation with no request', async () => {
    const report = await replay([recording(paused(0).scene), recording(task())], { catalog });
    expect(report).toMatchObject({ conversations: 1, requests: 3, outputCost: expect.closeTo(0.006, 6) });
    expect(report.policies['as-recorded']!.contextCost).toBeCloseTo(0.575, 6);
    expect(Object.keys(report.policies)).toHaveLength(17);
  });

  it('bills the requests that a copy or a fork shares with its original once, in either order', async () => {
    const original = recording(paused(0).scene.read('c.ts'));
    const fork = recording(requested(paused(0).scene.read('c.ts'), 50_000));
    const alone = await replay([fork], { catalog });
    for (const files of [
      [original, fork],
      [fork, original],
    ]) {
      const both = await replay(files, { catalog });
      expect(both.requests).toBe(4);
      for (const [name, { contextCost }] of Object.entries(alone.policies))
        expect(both.policies[name]!.contextCost, name).toBeCloseTo(contextCost, 6);
    }
  });

  it('leaves the conversation as it was', async () => {
    const { conversation } = paused(10).scene;
    const before = structuredClone(conversation.events);
    await replay([recording({ conversation })], { catalog });
    expect(conversation.events).toEqual(before);
  });

  it('names an unknown policy or price', async () => {
    await expect(replay([], { catalog, policies: ['constructor'] })).rejects.toThrow(/no policy "constructor".*never/);
    await expect(replay([], { catalog, model: 'local' })).rejects.toThrow('The prices of local are unknown');
  });

  it.skipIf(!corpusFolder())('prices every quirk of the recorded transcripts', { timeout: 60_000 }, async () => {
    const transcripts = await Promise.all(corpusFiles('claude-code-edge').map((path) => Transcript.open(path)));
    const report = await replay(transcripts, { catalog });
    for (const { contextCost } of Object.values(report.policies)) expect(contextCost).toBeGreaterThan(0);
  });
});
