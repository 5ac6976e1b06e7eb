import { expect, it } from 'vitest';
import { CacheModel } from '../../src/cache/cache-model';
import { Conversation } from '../../src/conversation/conversation';
import { messagesOf } from '../../src/conversation/messages';
import { Catalog } from '../../src/models/catalog';
import { sampleEvents } from '../../src/sample/sample';
import { createLog, readLog } from '../../src/storage/log-file';
import { Advisor } from '../../src/strategy/advisor';
import { scratchPath } from '../storage/support';
import { StandIn } from '../support/api/stand-in';
import { draftOfRange } from '../support/rewrites';

const NOW = Date.UTC(2027, 0, 1);
const events = sampleEvents(NOW);
const conversation = Conversation.from(events);
const cache = new CacheModel(conversation, new Catalog());

it('is long, and is marked as the sample', () => {
  expect(conversation.start.source).toBe('sample');
  expect(conversation.turns.length).toBeGreaterThanOrEqual(45);
  expect(conversation.contextTokens).toBeGreaterThan(80_000);
});

it('can be stored as a log', async () => {
  const path = scratchPath();
  createLog(path, events);
  expect((await readLog(path)).events).toEqual(events);
});

it('would make a valid request', () => {
  const messages = [...messagesOf(conversation.context), { role: 'user', content: 'Thanks.' }];
  const request = { model: conversation.model, max_tokens: 1_000, ...conversation.start.body, messages };
  expect(new StandIn().judge(request)).toMatchObject({ status: 200 });
});

it('has a warm cache now, which expired once, over lunch', () => {
  const { cachedThrough, expiresAt } = cache.state(NOW);
  expect(cachedThrough).toBe(conversation.turns.length - 1);
  expect(expiresAt).toBeGreaterThan(NOW + 4 * 60_000);
  const misses = conversation.turns.filter(({ n }) => cache.missAt(n));
  expect(misses.map(({ n }) => cache.missAt(n)!.cause)).toEqual(['expiry']);
  expect(conversation.turn(misses[0]!.n - 1)!.event.title).toMatch(/Back from lunch/);
});

it('shows several phases and a suggestion', () => {
  const advisor = new Advisor(conversation, cache);
  expect(advisor.groups.map(({ phase }) => phase)).toEqual(expect.arrayContaining(['exploring', 'debugging']));
  expect(advisor.advise(NOW, { toolCallLimit: 50 }).suggestion).toBeDefined();
});

it('has dead ends whose digest keeps what was ruled out', () => {
  const { digest } = draftOfRange(conversation, { from: 2, to: 23 }, 1_000_000);
  expect(digest).toMatch(/212 ms/);
  expect(digest).toMatch(/nginx/);
});
