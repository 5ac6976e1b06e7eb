import { describe, expect, it } from 'vitest';
import { inOneGo } from '../../src/conversation/long-work';
import { rangeProblem } from '../../src/conversation/range';
import { prepare, unlessRefused } from '../../src/rewrite/prepare';
import { hintFor } from '../../src/strategy/model-wording';
import { nextStep } from '../../src/strategy/next-step';
import { nextOverflowSquash } from '../../src/strategy/overflow';
import { LONG, Scene, task } from './scene';

const answered = () => task().explore().answer('In refresh.ts.');

describe('a suggestion', () => {
  it('spares a file that was just opened', () => {
    const scene = task().explore().read('a.ts').read('b.ts').edit('a.ts');
    expect(scene.advise().suggestion).toMatchObject({ from: 1, to: 6 });
  });

  it('spares a file that finished work edited, and not one that it only read, or a scratch file', () => {
    const cutAfter = (use) => use(task().explore()).edit('b.ts').pass().advise().suggestion?.to;
    expect(cutAfter((scene) => scene.edit('a.ts'))).toBe(5);
    expect(cutAfter((scene) => scene.read('a.ts'))).toBe(6);
    expect(cutAfter((scene) => scene.edit('/tmp/probe.js'))).toBe(6);
  });

  it('becomes a mark once work on the next prompt has begun', () => {
    const { suggestion, holding, marks } = answered().prompt('And the rest?').read('a.ts').advise();
    expect(suggestion).toBeUndefined();
    expect(holding).toContain('New work has begun');
    expect(marks).toMatchObject([{ from: 1, to: 5 }]);
  });

  it('carries its forecast, and its hint names the range', () => {
    const scene = answered();
    const { suggestion } = scene.advise();
    expect(suggestion!.forecast.tokensAfter).toBeLessThan(suggestion!.forecast.tokensBefore / 4);
    expect(hintFor(scene.conversation, suggestion!)).toMatch(
      /^Turns 1–5: .* frees about \d+k .*discard_from 1 and discard_to 5\./,
    );
  });

  it('is only a priced mark when a long cached tail would have to be written again', () => {
    const scene = task().send().explore(1).call('ExitPlanMode', { plan: 'Renew early.' }).explore(12).send();
    const { suggestion, holding, marks } = scene.advise();
    expect(suggestion).toBeUndefined();
    expect(holding).toContain('would not pay back within 20 requests');
    expect(marks).toMatchObject([{ from: 1, to: 2 }]);
    const forecast = unlessRefused(
      inOneGo(prepare(scene.engine, [{ type: 'squash', ...marks[0]!, author: 'digest' }])),
    ).forecast();
    expect(forecast.renewals.at(-1)!.paybackRequests).toBeGreaterThan(20);
  });

  it('is still made for a model whose price is unknown', () => {
    const scene = new Scene({ model: 'local' }).prompt('Where?').explore().answer('There.');
    expect(scene.advise().suggestion?.forecast).toMatchObject({ savingDollars: undefined });
  });

  it('says why there is none in a new or small conversation', () => {
    expect(new Scene().advise().holding).toContain('No work has been concluded');
    expect(task().read('a.ts').answer('There.').advise().holding).toContain('small');
  });

  it.each([
    ['dismissed', (scene) => scene.apply({ type: 'dismiss', at: scene.now, from: 1, to: 5 })],
    ['undone', (scene) => scene.squash({ from: 1, to: 5 }).undo()],
    ['restored', (scene) => scene.squash({ from: 1, to: 5 }).restore(1)],
    ['squashed by hand', (scene) => scene.squash({ from: 1, to: 5 }, 'user')],
    ['cleared', (scene) => scene.apply({ type: 'clear' })],
  ])('stays away from turns that were %s', (_, act) => {
    const scene = act(answered());
    expect(scene.advise().suggestion).toBeUndefined();
    expect(scene.advisor.concludedWork()).toBeUndefined();
    scene.prompt('And the rest?').send().explore().send().answer('There.');
    expect(scene.advise().suggestion?.from).toBeGreaterThan(5);
  });

  it('goes when its boundary is abandoned by a rewind', () => {
    const scene = answered();
    expect(scene.advise().suggestion).toBeDefined();
    expect(
      scene.apply({ type: 'rewind', at: scene.now, abandoned: [6], revived: [] }).advise().suggestion,
    ).toBeUndefined();
  });
});

describe('a pause', () => {
  const paused = () => task().explore().send().answer('In refresh.ts.');
  const stepOf = (scene, { keepWarm, squashes }) => {
    const policy = { keepWarm, advisorMode: squashes ? 'automatic' : 'suggest', toolCallLimit: 50 } as const;
    return nextStep(scene.advisor, { moment: 'pause', now: scene.now, policy, failed: [] });
  };

  it('squashes concluded work while the cache is still warm, in automatic mode only', () => {
    const scene = paused();
    const step = stepOf(scene, { keepWarm: true, squashes: true });
    expect(step).toMatchObject({ action: 'squash', range: { from: 1, to: 5 } });
    expect(step!.at).toBeLessThan(scene.cache.state(scene.now).expiresAt!);
    expect(stepOf(scene, { keepWarm: true, squashes: false })?.action).toBe('warm');
    expect(stepOf(scene, { keepWarm: false, squashes: false })).toBeUndefined();
    expect(stepOf(scene, { keepWarm: false, squashes: true })).toBeUndefined();
  });

  it('does nothing once the cache is cold', () => {
    const scene = paused();
    scene.now += 3_600_000;
    expect(stepOf(scene, { keepWarm: true, squashes: true })).toBeUndefined();
  });
});

describe('a context near the limit', () => {
  function makeRoom(scene, window, refused = false) {
    const ranges: string[] = [];
    for (let range; (range = nextOverflowSquash(scene.conversation, scene.advisor, window, refused));) {
      expect(rangeProblem(scene.conversation, range)).toBeUndefined();
      expect(ranges.push(`${range.from}–${range.to}`)).toBeLessThan(5);
      scene.squash(range);
    }
    return ranges;
  }
  const debugging = () => answered().prompt('Check it').fail().explore(2);

  it('is left alone while it fits', () => {
    expect(makeRoom(debugging(), 1e6)).toEqual([]);
  });

  it('loses concluded work first, whatever blocks', () => {
    const scene = debugging();
    expect(makeRoom(scene, scene.conversation.contextTokens)).toEqual(['1–5']);
  });

  it('loses the rest only if that is not enough, and the unseen last turn last', () => {
    const scene = debugging();
    expect(makeRoom(scene, scene.conversation.contextTokens / 3)).toEqual(['1–5', '1–9']);
  });

  it('comes to an end even if the API refuses it every time', () => {
    expect(makeRoom(debugging(), 1e6, true)).toEqual(['1–5', '1–9', '1–10']);
  });

  it('has nothing to offer for one huge prompt', () => {
    expect(makeRoom(task(LONG), 1_000, true)).toEqual([]);
  });
});
