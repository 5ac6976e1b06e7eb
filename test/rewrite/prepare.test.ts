import { expect, test } from 'vitest';
import { inOneGo } from '../../src/conversation/long-work';
import { messagesOf } from '../../src/conversation/messages';
import { commit } from '../../src/rewrite/commit';
import { prepare, unlessRefused } from '../../src/rewrite/prepare';
import { createLog, readLog } from '../../src/storage/log-file';
import { scratchPath } from '../storage/support';
import { task } from '../strategy/scene';
import { eventOf } from '../support/rewrites';

const squash = (from: number, to: number) => ({ type: 'squash', from, to, author: 'digest' }) as const;
const prepared = (scene, ...wishes) => inOneGo(prepare(scene.engine, wishes));
const explored = () => task().explore(6).send().answer('Found.');

test('several cuts are one event, with their own ids, one forecast, one receipt and one undo', () => {
  const scene = explored();
  const { conversation, cache } = scene;
  const before = JSON.stringify(messagesOf(conversation.context));
  const both = unlessRefused(prepared(scene, squash(2, 3), squash(5, 6)));
  const { tokensAfter } = both.forecast();
  commit(scene.engine, both);
  expect(conversation.events.filter(({ type }) => type === 'rewrite')).toHaveLength(1);
  expect(conversation.conclusions.map(({ id }) => id)).toEqual([1, 2]);
  expect([conversation.contextTokens, conversation.nextId]).toEqual([tokensAfter, 3]);

  scene.prompt('Go on.').send();
  expect(cache.receiptFor(1)).toBeDefined();
  expect(cache.receiptFor(2)).toBe(cache.receiptFor(1));
  scene.undo();
  expect(JSON.stringify(messagesOf(conversation.context.slice(0, -1)))).toBe(before);
  expect(conversation.dismissed).toMatchObject([
    { from: 2, to: 3 },
    { from: 5, to: 6 },
  ]);
});

test.each([
  [[squash(2, 4), squash(4, 6)], 'Turns 2–4 and 4–6 overlap'],
  [[squash(2, 3), squash(7, 99)], 'There is no turn 99'],
  [[squash(2, 3), squash(8, 8)], 'would not shrink'],
  [[{ type: 'clear', through: 99 }], 'There is no turn 99'],
  [[{ type: 'clear', through: 0 }], 'There is no turn 0'],
  [[{ type: 'restore', conclusion: 7 }], 'no longer in the context'],
])('%j is refused whole', (wishes, problem) => {
  const scene = explored();
  const { length } = scene.conversation.events;
  expect(() => commit(scene.engine, prepared(scene, ...wishes))).toThrow(problem);
  expect(scene.conversation.events).toHaveLength(length);
});

test.each([
  ['another squash', (scene) => commit(scene.engine, prepared(scene, squash(5, 6)))],
  ['a pin', (scene) => scene.apply({ type: 'pin', at: 0, id: 1, turn: 2 })],
])('what was prepared before %s is not applied after it', (_name, change) => {
  const scene = explored();
  const early = prepared(scene, squash(2, 3));
  change(scene);
  expect(() => commit(scene.engine, early)).toThrow('The context changed first');
});

test('a log refuses a clear past its last turn, and still opens', async () => {
  const log = createLog(scratchPath(), explored().conversation.events);
  expect(() => log.append(eventOf({ type: 'clear', through: 9 }))).toThrow('there is no turn 9');
  expect((await readLog(log.path)).turns).toHaveLength(8);
});
