import { expect, it } from 'vitest';
import { CacheModel } from '../../src/cache/cache-model';
import { Conversation } from '../../src/conversation/conversation';
import { memoryLog } from '../../src/conversation/log';
import { inOneGo } from '../../src/conversation/long-work';
import { messagesOf } from '../../src/conversation/messages';
import { Engine } from '../../src/engine';
import { Catalog } from '../../src/models/catalog';
import { Rebase } from '../../src/rewrite/rebase/rebase';
import { sampleEvents } from '../../src/sample/sample';
import { createLog, readLog } from '../../src/storage/log-file';
import { Advisor } from '../../src/strategy/advisor';
import { Episodes } from '../../src/strategy/episodes/episodes';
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

it('is a day of work in episodes, of which the last is open', () => {
  const episodes = conversation.reader(Episodes).all;
  expect(episodes.map(({ from, title }) => `${from} ${title}`)).toEqual([
    '1 Why do people get signed out? · Drifting clocks are ruled out',
    '15 Could it be the cookie flags? · Cookies and nginx are ruled out',
    '24 Share one token refresh between requests and tabs',
    '49 Review the swap-approvals branch',
    '54 Index shifts by member for the payroll export',
    "69 Draft the release notes for tomorrow's deploy",
  ]);
  expect(episodes.filter(({ concluded }) => !concluded)).toEqual([episodes.at(-1)]);
});

it('has a rebase that pays back within a few requests, and targets that leave a choice', () => {
  const engine = new Engine(memoryLog(conversation), { catalog: new Catalog(), now: () => NOW });
  const rebase = inOneGo(Rebase.open(engine, conversation.reader(Episodes).all));
  const { renewals } = inOneGo(rebase.previewTarget()).prepared!.forecast();
  for (const { paybackRequests } of renewals) expect(paybackRequests).toBeLessThanOrEqual(3);
  const { choices } = inOneGo(rebase.previewTarget(30_000));
  expect(choices.slice(0, -1).map(({ action }) => action)).toEqual(expect.arrayContaining(['trim', 'pick']));
});

it('has dead ends whose digest keeps what was ruled out', () => {
  const { digest } = draftOfRange(conversation, { from: 2, to: 23 }, 1_000_000);
  expect(digest).toMatch(/212 ms/);
  expect(digest).toMatch(/nginx/);
});
