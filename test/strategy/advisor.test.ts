import { describe, expect, it } from 'vitest';
import { inOneGo } from '../../src/conversation/long-work';
import { rangeProblem } from '../../src/conversation/range';
import { prepare, unlessRefused } from '../../src/rewrite/prepare';
import { nextStep } from '../../src/strategy/next-step';
import { nextOverflowSquash } from '../../src/strategy/overflow';
import { LONG, Scene, task } from './scene';

const answered = () => task().explore().answer('In refresh.ts.');
const movedOn = () => answered().prompt('New topic: who owns the billing code?').send().answer('Nobody.');

describe('a suggestion', () => {
  it('that is a guess goes once work on the next prompt has begun', () => {
    const { suggestion, holding } = answered().prompt('And the rest?').read('a.ts').advise();
    expect(suggestion).toBeUndefined();
    expect(holding).toContain('stays until it is clearly over');
  });

  it('carries its forecast', () => {
    const { forecast } = answered().advise().suggestion!;
    expect(forecast.tokensAfter).toBeLessThan(forecast.tokensBefore / 4);
  });

  it('is put to the agent once, with the range and the sizes, and as a guess if it is one', () => {
    const scene = answered().prompt('And the rest?');
    const { text, suggestion } = scene.step('suggest') as any;
    expect(text).toMatch(/^The context holds \d+k tokens\. Turns 1–5 may be .* frees about \d+k[^]*discard_to 5 /);
    expect(scene.apply(scene.engine.note(text, { hint: suggestion })).step('suggest')).toBeUndefined();
  });

  it('lists its episodes for the agent', () => {
    const scene = movedOn().prompt('New topic: where are invoices printed?').explore().edit('a.ts');
    expect((scene.step('suggest') as any).text).toMatch(
      /\n- Turns 1–6, \d+k: "Renew the session[^]*\n- Turns 7–13, \d+k: /,
    );
  });

  it('is only a priced mark when a long cached tail would have to be written again', () => {
    const scene = task().send().explore(1).answer('There.').prompt('New topic: tidy the manual').edit('a.md');
    const { suggestion, holding, marks } = scene.explore(12).answer('Done.').prompt('Go on').send().advise();
    expect(suggestion).toBeUndefined();
    expect(holding).toContain('would not pay back');
    expect(marks).toMatchObject([{ from: 1, to: 3 }]);
    const forecast = unlessRefused(
      inOneGo(prepare(scene.engine, [{ type: 'squash', ...marks[0]!, author: 'digest' }])),
    ).forecast();
    expect(forecast.renewals.at(-1)!.paybackRequests).toBeGreaterThan(40);
  });

  it('is still made for a model whose price is unknown', () => {
    const scene = new Scene({ model: 'local' }).prompt('Where?').explore().answer('There.');
    expect(scene.advise().suggestion?.forecast).toMatchObject({ savingDollars: undefined });
  });

  it('says why there is none in a new or small conversation', () => {
    expect(new Scene().advise().holding).toContain('No finished work');
    expect(task().edit('a.ts').pass().answer('Done.').advise().holding).toContain('small');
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
    expect(scene.advisor.dueInPause(scene.now)).toBeUndefined();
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
  const paused = movedOn;
  const stepOf = (scene, { keepWarm, squashes }) => {
    const policy = { keepWarm, advisorMode: squashes ? 'automatic' : 'suggest', toolCallLimit: 50 } as const;
    return nextStep(scene.advisor, { moment: 'pause', now: scene.now, policy, failed: [] });
  };

  it('squashes concluded work while the cache is still warm, in automatic mode only', () => {
    const scene = paused();
    const step = stepOf(scene, { keepWarm: true, squashes: true });
    expect(step).toMatchObject({ action: 'squash', range: { from: 1, to: 6 } });
    expect(step!.at).toBeLessThan(scene.cache.state(scene.now).expiresAt!);
    expect(stepOf(scene, { keepWarm: true, squashes: false })?.action).toBe('warm');
    expect(stepOf(scene, { keepWarm: false, squashes: false })).toBeUndefined();
    expect(stepOf(scene, { keepWarm: false, squashes: true })).toBeUndefined();
  });

  it('leaves the open episode, however finished it looks', () => {
    const scene = task().edit('a.ts').explore().commit().send().answer('Done.');
    expect(stepOf(scene, { keepWarm: true, squashes: true })?.action).toBe('warm');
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
  const debugging = () => movedOn().prompt('Check it').fail().explore(2);

  it('is left alone while it fits', () => {
    expect(makeRoom(debugging(), 1e6)).toEqual([]);
  });

  it('loses concluded work first, whatever blocks', () => {
    const scene = debugging();
    expect(makeRoom(scene, scene.conversation.contextTokens)).toEqual(['1–6']);
  });

  it('loses the rest only if that is not enough, and the unseen last turn last', () => {
    const scene = debugging();
    expect(makeRoom(scene, scene.conversation.contextTokens / 3)).toEqual(['1–6', '1–11']);
  });

  it('comes to an end even if the API refuses it every time', () => {
    expect(makeRoom(debugging(), 1e6, true)).toEqual(['1–6', '1–11', '1–12']);
  });

  it('has nothing to offer for one huge prompt', () => {
    expect(makeRoom(task(LONG), 1_000, true)).toEqual([]);
  });
});
