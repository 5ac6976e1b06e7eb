import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CacheModel } from '../../src/cache/cache-model';
import { Catalog } from '../../src/models/catalog';
import { Conversation } from '../../src/conversation/conversation';
import { rangeProblem } from '../../src/conversation/range';
import { Advisor } from '../../src/strategy/advisor';
import { task } from './scene';

const advisorOf = (conversation) => new Advisor(conversation, new CacheModel(conversation, new Catalog()));

const STEPS = [
  (scene) => scene.prompt('Go on'),
  (scene) => scene.prompt('Draw a chart of monthly invoices for the dashboard'),
  (scene) => scene.answer('Done.'),
  (scene) => scene.explore(1),
  (scene) => scene.read('a.ts'),
  (scene) => scene.read('b.ts'),
  (scene) => scene.edit('a.ts'),
  (scene) => scene.fail(),
  (scene) => scene.pass(),
  (scene) => scene.commit(),
  (scene) => scene.apply({ type: 'clear' }),
  (scene) => scene.apply({ type: 'undo', at: scene.now }),
  (scene) => scene.apply({ type: 'rewind', at: scene.now, abandoned: [scene.conversation.turns.length], revived: [] }),
  (scene) => {
    const { suggestion } = scene.advise();
    if (suggestion) scene.squash(suggestion);
  },
];

describe('phases', () => {
  it('group the tool turns of a task, by what its commands do', () => {
    const scene = task('Login fails after an hour').read('a.ts').bash('cat b.ts | head').todos('pending');
    scene.edit('a.ts').read('c.ts').bash("sed -i 's/a/b/' c.ts").pass().fail().read('a.ts').edit('a.ts').pass();
    scene.answer('Fixed.').prompt('Review it').bash('git diff');
    expect(scene.advisor.groups).toEqual([
      { phase: 'exploring', from: 2, to: 3, files: 2 },
      { phase: 'planning', from: 4, to: 4, files: 0 },
      { phase: 'implementing', from: 5, to: 7, files: 2 },
      { phase: 'testing', from: 8, to: 8, files: 0 },
      { phase: 'debugging', from: 9, to: 12, files: 1 },
      { phase: 'reviewing', from: 15, to: 15, files: 0 },
    ]);
    expect([1, 9, 13].map((turn) => scene.advisor.phaseOf(turn))).toEqual([undefined, 'debugging', undefined]);
  });

  it('and advice read no tool output', () => {
    const { conversation, now } = task().explore().edit('a.ts').pass().answer('Done.');
    for (const event of conversation.events.filter(({ type }) => type === 'toolResult'))
      Object.defineProperty(event, 'body', { get: () => expect.unreachable(`read a ${event.type}`) });
    expect(advisorOf(conversation).advise(now, { toolCallLimit: 50 }).suggestion).toBeDefined();
  });

  it('and advice are the same followed event by event as worked out at once, and every range is valid', () => {
    const property = fc.property(fc.array(fc.constantFrom(...STEPS), { maxLength: 25, size: 'max' }), (steps) => {
      const scene = task();
      for (const step of steps) step(scene);
      const { events, start } = scene.conversation;
      const options = { toolCallLimit: 4 };
      const growing = new Conversation(start);
      const following = advisorOf(growing);
      for (const event of events.slice(1)) {
        growing.apply(event);
        const { suggestion, blocker, marks } = following.advise(scene.now, options);
        expect(suggestion?.isGuess && blocker).toBeUndefined();
        for (const range of [suggestion ?? [], following.dueInPause(scene.now) ?? [], marks].flat())
          expect(rangeProblem(growing, range)).toBeUndefined();
      }
      const atOnce = advisorOf(Conversation.from(events));
      expect(following.groups).toEqual(atOnce.groups);
      expect(following.advise(scene.now, options)).toEqual(atOnce.advise(scene.now, options));
    });
    fc.assert(property, { seed: 5, numRuns: 60 });
  });
});
