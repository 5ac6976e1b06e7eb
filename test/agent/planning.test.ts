import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { messagesOf } from '../../src/conversation/messages';
import { clear } from '../../src/open/changes';
import { newStart } from '../../src/open/running/prompts';
import { advance, blockerOf, START } from '../../src/strategy/work/progress';
import FIRST_TOOLS from '../fixtures/first-tools.json';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';

const PLAN = '# Move to tabs\n1. Change the formatter.\n2. Run it.';
const plan = call('plan', { plan: PLAN });
const todo = (...statuses: string[]) =>
  call('todo', { todos: statuses.map((status, index) => ({ content: `Step number ${index + 1}`, status })) });
const ask = call('ask', {
  questions: [
    { question: 'Which store?', options: [{ label: 'SQLite', description: 'One file' }, { label: 'Postgres' }] },
    { question: 'Which port?', options: null },
  ],
});

/** The text blocks that stand in the user's role by themselves, and so in no tool result. */
const usersWords = (h: Harness) =>
  messagesOf(h.conversation.context).flatMap(({ role, content }) =>
    content.flatMap((block) => (role === 'user' && block.type === 'text' ? block.text : [])),
  );
const progressOf = (h: Harness) => h.conversation.turns.reduce((before, turn) => advance(before, turn), START);
const squashAll = (h: Harness) => h.squash({ from: 1, to: h.conversation.turns.length });

describe('the to-do list', () => {
  test('is shown, holds the advisor back while it is open, and goes when it is done with', async () => {
    const h = await Harness.start();
    await h.say('Work.', todo('completed', 'in_progress'), answer());
    expect(h.state.todos.map(({ status }) => status)).toEqual(['completed', 'in_progress']);
    expect(blockerOf(progressOf(h))).toBe('incomplete');
    await h.say('Go on.', todo('completed', 'completed'), answer());
    expect([h.state.todos.length, blockerOf(progressOf(h))]).toEqual([2, undefined]);
    await h.say('Other work.', answer());
    expect(h.state.todos).toEqual([]);
  });

  test('is not changed by a call that is refused, and goes with a clear', async () => {
    const h = await Harness.start();
    await h.say('Work.', todo('pending'), call('todo', { todos: [{ status: 'completed' }] }), answer());
    expect([h.state.todos.length, progressOf(h).openTodos]).toEqual([1, 1]);
    clear(h.host.current);
    expect(h.state.todos).toEqual([]);
  });

  test('is said to be finished where an earlier conclusion left it open', async () => {
    const h = await Harness.start({ files: largeFiles(2) });
    await h.say('Work.', todo('pending'), ...readParts(1), answer());
    await squashAll(h);
    await h.say('Go on.', todo('completed'), ...readParts(2), answer());
    await h.squash({ from: 5, to: 8 });
    expect(h.conversation.conclusions[1]!.squash.body.ledger).toContain('None is left: 1 of 1 done');
  });
});

describe('questions', () => {
  test("are answered in the user's role, before a squash and after it, and recall has the answers", async () => {
    const h = await Harness.start({ files: largeFiles(1) });
    h.decide = () => ({ allow: true, answers: ['SQLite', `8080, "quoted"\n${h.api.key}`] });
    await h.say('Build.', ask, ...readParts(1), answer());
    expect(usersWords(h)).toEqual(
      expect.arrayContaining(['SQLite\n[answer 1]', '8080, "quoted"\n[redacted API key]\n[answer 2]']),
    );
    await squashAll(h);
    expect(usersWords(h)).toContain('SQLite\n[end of turn 2, answer 1]');
    await h.say('Recall.', call('recall', { turn: 2 }), answer());
    expect(h.lastSent).toContain('Asked: Which store? Answer: \\"SQLite\\"; offered as: One file');
    expect(h.lastSent).toContain('From the user, answer 1');
    expect(h.api.rejected).toEqual([]);
  });

  test.each([
    [{ allow: false }, 'The user chose not to answer', []],
    [{ allow: true, answers: ['', '80'] }, 'The other questions were left to you', ['80\n[end of turn 2, answer 2]']],
  ] as const)('%j puts no words in their mouth', async (decision, told, words) => {
    const h = await Harness.start({ files: largeFiles(1) });
    h.decide = () => decision as never;
    await h.say('Build.', ask, ...readParts(1), answer());
    expect(h.lastSent).toContain(told);
    await squashAll(h);
    expect(usersWords(h).filter((text) => text.includes('answer'))).toEqual(words);
  });

  test('that a reload interrupts are closed, and the conversation goes on', async () => {
    const h = await Harness.start();
    h.decide = undefined;
    const asking = h.say('Build.', ask);
    await h.question();
    await h.restart();
    await asking;
    await h.say('Again.', answer());
    expect([h.lastSent.includes('Not answered'), h.api.rejected]).toEqual([true, []]);
  });
});

describe('a plan', () => {
  const planning = () => Harness.start({ files: largeFiles(1), settings: { approvalMode: 'plan' } });

  test.each([
    [{}, 'ask'],
    [{ acceptEdits: true }, 'acceptEdits'],
  ] as const)('approved with %j ends plan mode', async (how, mode) => {
    const h = await planning();
    h.decide = () => ({ allow: true, ...how });
    await h.say('Plan.', plan, call('write', { path: 'a.txt', content: 'a' }), answer());
    expect([h.settings.approvalMode, readFileSync(join(h.workspace, 'a.txt'), 'utf8')]).toEqual([mode, 'a']);
    expect(h.conversation.turns.slice(0, 2).reduce((before, turn) => advance(before, turn), START).result).toBe(
      'planned',
    );
  });

  test('approved in one conversation lets no other edit, nor its subagent run a command', async () => {
    const h = await planning();
    h.decide = undefined;
    const touch = call('bash', { command: 'touch b.txt' });
    const first = h.say('Plan one.', ask);
    await h.question();
    const { current: other } = h.host;
    await h.host.showNone();
    h.decide = () => ({ allow: true, acceptEdits: true });
    await h.say('Plan two.', plan, answer());
    expect(h.state.approvalMode).toBe('acceptEdits');
    const delegate = call('subagent', { description: 'Look', prompt: 'Look.' });
    h.api.script(call('write', { path: 'a.txt', content: 'a' }), delegate, touch, answer(), answer());
    await h.host.openFile(other.path);
    h.host.update();
    await first;
    expect([h.state.approvalMode, readdirSync(h.workspace)]).toEqual(['plan', ['README.md', 'src']]);
  });

  test('that is still to come keeps plan mode through a reload, until it is approved or another mode is chosen', async () => {
    const h = await planning();
    await h.say('Plan.', answer());
    h.settings.approvalMode = 'acceptEdits';
    await h.restart();
    expect(h.state.approvalMode).toBe('plan');
    await h.say('Show it.', plan, answer());
    await h.restart();
    expect(h.state.approvalMode).toBe('ask');
    h.host.current.approvals.chooseMode('plan');
    await h.say('Plan more.', answer());
    await h.restart();
    h.host.current.approvals.chooseMode('ask');
    expect(h.state.approvalMode).toBe('ask');
  });

  test("turned down keeps plan mode, and the reason is the user's", async () => {
    const h = await planning();
    h.decide = () => ({ allow: false, reason: 'Keep spaces.' });
    await h.say('Plan.', ...readParts(1), plan, answer());
    expect([h.settings.approvalMode, blockerOf(progressOf(h))]).toEqual(['plan', 'incomplete']);
    expect(usersWords(h)).toContain('Keep spaces.\n[on turning the plan down]');
    await squashAll(h);
    expect(usersWords(h)).toContain('Keep spaces.\n[end of turn 3, on turning the plan down]');
    expect(h.conversation.conclusions[0]!.squash.body.ledger).toContain('Not approved as proposed: Move to tabs');
  });

  test("once edited is the user's words, and the agent's version is not carried on", async () => {
    const h = await planning();
    h.decide = () => ({ allow: true, plan: '# Move to tabs\n1. Only in src.' });
    await h.say('Plan.', ...readParts(1), plan, answer());
    await squashAll(h);
    await h.say('Go on.', answer());
    expect(usersWords(h).join()).toContain('1. Only in src.');
    expect(h.lastSent).not.toContain('Change the formatter');
  });

  test.each([undefined, '# Mine\n1. Only in src.'])('is handed off before any work, edited to %j', async (edited) => {
    const h = await planning();
    h.decide = undefined;
    const running = h.say('Plan.', ...readParts(1), plan);
    const { id } = (await h.question()).approval;
    await h.post({ type: 'decide', id, decision: { allow: true, handOff: true, plan: edited } });
    await running;
    expect([h.requests.length, h.state.preview?.action]).toEqual([2, 'handoff']);
    await h.post({ type: 'apply', when: 'now' });
    await h.say('Begin.', answer());
    expect(readFileSync(join(h.workspace, 'HANDOFF.md'), 'utf8')).toContain(edited ?? PLAN);
    expect(h.lastSent).not.toContain('Plan mode is on');
  });
});

test(
  'the plan, answers, open items and a job outlast twenty rounds of squash, rebase and reload',
  { timeout: 120_000 },
  async () => {
    const h = await Harness.start({ files: largeFiles(21) });
    h.decide = () => ({ allow: true, answers: ['Postgres'] });
    const job = call('bash', { command: 'sleep 600', background: true });
    await h.say('Begin.', ask, plan, todo('completed', 'pending'), job, ...readParts(21), answer());
    for (let round = 1; round <= 20; round++) {
      if (round > 1 && round % 3 > 0) await squashAll(h);
      else {
        const { rebaser } = h.host.current;
        rebaser.setTarget(undefined);
        await rebaser.settled();
        for (const { first } of h.conversation.context) {
          if (h.conversation.conclusionAt(first)) continue;
          rebaser.choose(first, { action: round % 2 ? 'trim' : 'squash' });
          await rebaser.settled();
        }
        await rebaser.settled();
        await rebaser.apply('now', rebaser.key!);
      }
      if (round === 15) await h.restart();
      await h.say(`Explain src/part${round}.ts.`, ...readParts(round), answer());
      const jobLine = round <= 15 ? '`sleep 600`, job 1' : 'It ended with its window';
      for (const kept of ['2. Run it.', '[pending] Step number 2', 'Postgres\\n[end of turn 2, answer 1]', jobLine])
        expect(h.lastSent, `round ${round}`).toContain(kept);
      expect(h.state.todos).toHaveLength(2);
    }
    expect([h.conversation.rewrites, h.api.rejected]).toEqual([20, []]);
  },
);

test('a conversation with the first eight tools keeps them, and hears of no other', async () => {
  const h = await Harness.start({ settings: { approvalMode: 'plan' } });
  const start = await newStart(h.host.services);
  await h.host.start([{ ...start, body: { ...start.body, tools: FIRST_TOOLS as never } }]);
  await h.say('Begin.', call('bash', { command: 'touch a' }), answer());
  h.settings.approvalMode = 'ask';
  await h.say('Go.', call('bash', {}), call('bash', { command: 'sleep 9', timeout_seconds: 0.1 }), answer());
  expect(h.lastSent).not.toMatch(/background|\bjob\b|\btodo\b|calling plan/);
  await h.say(
    'Try.',
    plan,
    todo('pending'),
    ask,
    call('job', { id: 1 }),
    call('bash', { command: 'ls', background: true }),
    answer(),
  );
  expect(h.lastSent.match(/There is no tool named/g)).toHaveLength(4);
  expect(h.lastSent).toContain('bash takes command, timeout_seconds.');
  for (const { body } of h.requests) expect(body.tools).toMatchObject(FIRST_TOOLS);
  expect([h.state.jobs, h.state.todos, h.api.rejected]).toEqual([[], [], []]);
});
