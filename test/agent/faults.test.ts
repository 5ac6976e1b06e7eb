import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { retry } from '../../src/host/send';
import { readLog } from '../../src/storage/log-file';
import type { Reply } from '../support/api/stand-in';
import { answer, call, Harness } from '../support/harness';

const PASSING = [
  'rateLimit',
  'overloaded',
  'serverError',
  'timeout',
  'reset',
  'streamError',
  'drop',
  'stall',
  'cleanClose',
] as const;

test.each(PASSING)('%s is retried after a wait, and leaves no half turn', async (fault) => {
  const h = await Harness.start({ idleTimeout: fault === 'stall' ? 1_000 : undefined });
  await h.say('Hello.', { fault }, answer('Hi.'));
  expect(h.clock.waits).toEqual([1_000]);
  expect(h.conversation.turns.map(({ event }) => event.title)).toEqual(['Hello.', 'Hi.']);
  expect(h.state.notice).toBeNull();
});

test('the wait is what retry-after says, and is shown with its cause', async () => {
  const h = await Harness.start();
  const shown: unknown[] = [];
  h.host.on('changed', () => shown.push(h.state.activity));
  await h.say('Hello.', { fault: 'rateLimit', retryAfterSeconds: 17 }, answer());
  expect(shown).toContainEqual({
    state: 'retrying',
    cause: 'Rate limit reached',
    attempt: 1,
    until: h.clock.now() + 17_000,
  });
});

test.each([
  ['badKey', /rejected the key.*Set a valid API key/, 'setApiKey'],
  ['billing', /credit.*then retry/, 'retry'],
  ['spendCap', /usage limits.*spend limit/, 'retry'],
  ['spendLimit', /usage limits.*spend limit/, 'retry'],
  ['redirect', /redirects to/, 'retry'],
  ['notFound', /Check the model and the base URL/, 'retry'],
  ['badRequest', /refused the request.*Nothing is lost/, 'retry'],
  ['refusal', /declined to go on \(general_harms\)/, 'retry'],
] as const)('%s is not retried, names the next step and loses nothing', async (fault, text, command) => {
  const h = await Harness.start();
  await h.say('Hello.', { fault });
  expect(h.state.notice).toMatchObject({ level: 'error', text: expect.stringMatching(text) });
  expect(h.state.notice!.actions[0]!.command).toBe(command);
  expect(h.requests).toHaveLength(1);
  await retry(h.host);
  expect(h.conversation.turns.map(({ event }) => event.title)).toEqual(['Hello.', 'Done.']);
});

test('a retry-after that is a date is waited for', async () => {
  const h = await Harness.start({ api: { clock: () => Date.UTC(2027, 0, 2) } });
  await h.say('Hello.', { fault: 'rateLimit', headers: { 'retry-after': 'Sat, 02 Jan 2027 00:00:42 GMT' } }, answer());
  expect(h.clock.waits).toEqual([42_000]);
});

test.each([
  ['rateLimit', 'contract_spend_limit_reached', /reached a limit/],
  ['badRequest', 'linked_organization_spend_limit_reached', /reached a limit/],
  ['permission', 'organization_on_hold', /account cannot make requests/],
  ['badRequest', 'claude_code_key_creator_not_member', /rejected the key/],
  ['badRequest', 'a_code_of_the_future', /refused the request/],
] as const)('%s with the code %s is told by its code, whatever its words', async (fault, code, text) => {
  const h = await Harness.start();
  await h.say('Hello.', { fault, code, message: 'No.', retryAfterSeconds: 1 });
  expect(h.state.notice?.text).toMatch(text);
  expect(h.requests).toHaveLength(1);
});

test('a code that says to try again is retried, whatever its status', async () => {
  const h = await Harness.start();
  await h.say('Hello.', { fault: 'badRequest', code: 'cmek_key_unreachable' }, answer());
  expect([h.clock.waits, h.state.notice]).toEqual([[1_000], null]);
});

test('a key that needs a workspace ID is answered with Set API Key', async () => {
  const h = await Harness.start({ api: { workspaces: ['wrkspc_one'] } });
  await h.say('Hello.');
  expect(h.state.notice).toMatchObject({
    text: expect.stringContaining('needs a workspace ID'),
    actions: [{ command: 'setApiKey' }],
  });
});

test('a message queued in an outage goes with the retried request', async () => {
  const h = await Harness.start();
  const outage = async (): Promise<Reply> => {
    await h.say('And use tabs.');
    return { fault: 'overloaded' };
  };
  await h.say('Hello.', outage, answer());
  expect(h.requests).toHaveLength(2);
  expect(h.lastSent).toContain('And use tabs.');
});

test('without a key the prompt is kept, and is answered once there is one', async () => {
  const h = await Harness.start();
  h.key = undefined;
  await h.say('Hello.');
  expect(h.state.notice).toMatchObject({
    text: expect.stringContaining('No API key'),
    actions: [{ command: 'setApiKey' }],
  });
  h.key = h.api.key;
  await retry(h.host);
  expect(h.conversation.turns).toHaveLength(2);
});

test('a fault that never passes ends after eight tries', async () => {
  const h = await Harness.start();
  h.api.respond(() => ({ fault: 'overloaded' }));
  await h.say('Hello.');
  expect(h.clock.waits).toEqual([1_000, 2_000, 4_000, 8_000, 16_000, 30_000, 30_000]);
  expect(h.state.notice?.text).toContain('overloaded');
});

test('an error that echoes the key does not show it', async () => {
  const h = await Harness.start();
  await h.say('Hello.', { fault: 'badRequest', message: `Bad header: Bearer ${h.api.key}` });
  expect(h.state.notice?.text).toContain('Bearer [key]');
});

test('a call cut off by max_tokens is not run', async () => {
  const h = await Harness.start();
  await h.say('Write.', call('bash', { command: 'touch ran', timeout_seconds: 5 }, { fault: 'cutCall' }), answer());
  expect(existsSync(join(h.workspace, 'ran'))).toBe(false);
  expect(h.lastSent).toContain('Not run: the reply was cut off');
});

test('an empty reply is asked again, but not for ever', async () => {
  const h = await Harness.start();
  h.api.respond(() => ({ fault: 'empty' }));
  await h.say('Hello.');
  expect(h.requests).toHaveLength(3);
  expect(h.state.notice?.text).toContain('empty reply 3 times in a row');
  expect(h.api.rejected).toEqual([]);
});

test.each([
  'Invalid `signature` in `thinking` block',
  'Invalid `data` in `redacted_thinking` block',
  '`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.',
])('thinking is dropped for good after "%s"', async (refusal) => {
  const h = await Harness.start();
  await h.say('One.', answer());
  await h.say('Two.', { fault: 'badRequest', message: `messages.1.content.0: ${refusal}` }, answer('Second.'));
  expect(h.state.notice).toBeNull();
  await h.say('Three.');
  expect(h.lastSent.match(/"type":"thinking"/g)).toHaveLength(1);
  expect(h.api.rejected).toEqual([]);
});

test(
  '2,000 requests with a fault in one of five: none invalid, no turn lost, no tool run twice',
  { timeout: 300_000 },
  async () => {
    const faults = [...PASSING.filter((fault) => fault !== 'stall'), 'refusal', 'empty', 'cutCall'] as const;
    const dice = fc.sample(fc.noBias(fc.nat(999)), { seed: 6, numRuns: 6_000 });
    const h = await Harness.start();
    const others = [
      call('glob', { pattern: '*.md' }),
      call('todo', { todos: [{ content: 'Go on', status: 'pending' }] }),
      call('ask', { questions: [{ question: 'Go on?' }] }),
      call('plan', { plan: '# Go on' }),
      call('job', { id: 1 }),
    ];
    h.decide = () => ({ allow: true, answers: ['Yes.'], plan: '# Go on slowly' });
    const finished: string[] = [];
    let count = 0;
    h.api.respond((): Reply => {
      const id = `step-${++count}`;
      const roll = dice.pop()!;
      const mark = call('bash', { command: `echo ${id} >> runs.txt`, background: roll % 2 === 0, timeout_seconds: 60 });
      if (roll < 200) return { ...mark, fault: faults[roll % faults.length] };
      finished.push(id);
      if (roll < 350) return answer(id);
      return { ...(roll < 450 ? mark : others[roll % others.length]!), text: id };
    });

    const stored: string[] = [];
    const commands: string[] = [];
    while (count < 2_000) {
      for (let prompt = 0; prompt < 10; prompt++) await h.say('Next.');
      const { turns } = await readLog(h.host.current.path);
      for (const turn of turns.filter((each) => each.kind === 'reply').filter(({ event }) => event.title)) {
        stored.push(turn.event.title);
        if (turn.event.calls[0]?.tool === 'bash') commands.push(turn.event.title);
      }
      h.api.requests.length = 0;
      await Promise.all(h.host.current.jobs.running.map(({ done }) => done));
      await h.host.showNone();
    }
    expect(h.api.rejected).toEqual([]);
    expect(stored).toEqual(finished);
    expect(readFileSync(join(h.workspace, 'runs.txt'), 'utf8').trim().split('\n').toSorted()).toEqual(
      commands.toSorted(),
    );
  },
);
