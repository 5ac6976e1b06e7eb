import { expect, test } from 'vitest';
import { type Scene, task } from './scene';

const movedOn = () =>
  task().explore().answer('There.').prompt('New topic: who owns the billing code?').send().answer('Nobody.');

test.each<[string, (scene: Scene) => Scene]>([
  [
    'Debugging: “npm test” failed and has not passed since.',
    (scene) => scene.edit('a.ts').fail().bash('npm run lint', '1 error', true).pass('node --test smoke.js'),
  ],
  [
    'Debugging: you reported a fault, and no fix is confirmed.',
    (scene) => scene.edit('a.ts').answer('Done.').prompt('It still fails').read('a.ts'),
  ],
  ['The task is incomplete: 2 to-do items still open.', (scene) => scene.todos('pending', 'pending').answer('Soon.')],
  [
    'The task is incomplete: work in the background has not ended.',
    (scene) => scene.call('Agent', {}, 'Async agent launched successfully.').answer('Waiting.'),
  ],
  [
    'The task is incomplete: it was interrupted, denied or stopped by a conflict.',
    (scene) => scene.read('a.ts').prompt('Wait'),
  ],
])('a blocker names its cause: %s', (sentence, act) => {
  expect(act(task()).advise().holding).toBe(sentence);
});

test.each([task, movedOn])('the advice does not change while a call runs (%#)', (begin) => {
  const before = begin().read('a.ts').advise();
  const during = begin().read('a.ts').call('read', { path: 'b.ts' }, null).advise();
  expect([during.holding, during.suggestion?.to]).toEqual([before.holding, before.suggestion?.to]);
});

test.each<(scene: Scene) => Scene>([
  (scene) => scene.apply({ type: 'dismiss', at: scene.now, from: 1, to: 6 }),
  (scene) => scene.squash({ from: 1, to: 6 }).undo(),
])('finished work that the user holds is not called small or absent (%#)', (hold) => {
  const scene = hold(movedOn());
  expect(scene.advise().holding).toMatch(/^Turns up to 6 are left to you/);
  expect(scene.squash({ from: 1, to: 6 }, 'user').advise().holding).toMatch(/^No finished work/);
});
