import { describe, expect, it } from 'vitest';
import { textOf } from '../../src/conversation/blocks';
import { Builder } from '../support/builder';
import { conclude, filler } from './fixtures';

const started = () => new Builder({ source: 'transcript' }).prompt('Go.').read('a.ts', filler(2_000));
const numbers = (count: number) => Array.from({ length: count }, (_, n) => n + 1);
const DENIAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";

describe.each([undefined, 'It is done.'])('a conclusion with the summary %j', (summary) => {
  const textFor = (chat: Builder) => conclude(chat, { summary }).text;
  const holds = (chat: Builder, texts: string[]) => {
    const text = textFor(chat);
    expect(texts.filter((each) => !text.includes(each))).toEqual([]);
  };

  it('has each question that a prompt answers, once', () => {
    const chat = started();
    for (const n of numbers(60))
      chat.answer(`Package ${n} is old. Shall I bump package ${n}?`).prompt('yes').read('a.ts', filler(50));
    const text = textFor(chat);
    expect(numbers(60).filter((n) => text.split(`Shall I bump package ${n}?`).length !== 2)).toEqual([]);
  });

  it('has the list that a prompt picks from', () => {
    const chat = started().answer('Ideas:\n1. Cache it\n2. Drop it\n3. Batch it').prompt('Do 1 and 3.');
    holds(chat.answer('Done.'), ['1. Cache it', '3. Batch it']);
  });

  it.each([
    ['Shall I bump it?\n\nThe lock is as it was.\n\nSo is the rest.\n\nTests pass.', 'yes', 'Shall I bump it?'],
    ['Pick:\na) keep it\nb) drop it\nc) rename it', 'b', 'b) drop it'],
    ['有两个方案：\n1、使用缓存\n2、直接删除\n3、重写', '选1', '1、使用缓存'],
    ['版本太旧。要我升级吗', '好', '要我升级吗'],
  ])('has what %j asked', (asked, reply, kept) => {
    holds(started().answer(asked).prompt(reply).answer('Done.'), [kept]);
  });

  it("takes no closing sentence of the client for the user's answer", () => {
    const input = { questions: [{ question: 'Size?' }] };
    const chat = started().calls([
      { name: 'AskUserQuestion', input, output: 'The user answered: "Size?"="Large". Act on that.' },
      {
        name: 'Edit',
        input: {},
        output: 'Permission for this tool use was denied. The user said:\nNo.',
        isError: true,
      },
    ]);
    expect(textOf(conclude(chat, { summary }).squash.body.prompts)).toBe(
      'Large\n[end of turn 3, answer 1]\nNo.\n[end of turn 3, on denying a call]',
    );
  });

  it('has the approved plan whole, and names one that was turned down', () => {
    const plan = `# Second\n${numbers(20)
      .map((n) => `${n}. Step ${n}, which\n   wraps.`)
      .join('\n')}`;
    const chat = started().calls([{ name: 'ExitPlanMode', input: { plan: '# First' }, output: DENIAL, isError: true }]);
    chat.calls([{ name: 'ExitPlanMode', input: { plan }, output: 'User has approved your plan.' }]);
    holds(chat, [plan, 'Not approved as proposed: First (turn 3)', 'Approved by the user (turn 4)']);
  });

  it('has every open to-do item and task', () => {
    const todos = numbers(38).map((n) => ({ content: `Port part ${n}.`, status: 'pending' }));
    const chat = started().calls([{ name: 'TodoWrite', input: { todos } }]);
    for (const n of numbers(12))
      chat.calls([{ name: 'TaskCreate', input: { subject: `Job ${n}.` }, output: `Task #${n} created` }]);
    chat.calls([{ name: 'TaskUpdate', input: { taskId: '12', status: 'completed' } }]).answer('Paused.');
    holds(chat, [...todos.map(({ content }) => content), ...numbers(11).map((n) => `#${n} [pending] Job ${n}.`)]);
    expect(textFor(chat)).not.toContain('Job 12.');
  });

  it("has answers and the reason for a denial as the user's words, and nothing else as theirs", () => {
    const questions = [{ question: 'Which "tone"?' }, { question: 'Size?' }];
    const output =
      'User has answered your questions: "Which "tone"?"="Blue, "dark"", "Size?"="Large". You can now continue.';
    const reason = 'Leave that file alone. '.repeat(30).trim();
    const chat = started().calls([{ name: 'AskUserQuestion', input: { questions }, output }]);
    chat.calls([
      { name: 'Bash', input: { command: 'rm a' }, output: DENIAL + reason, isError: true },
      { name: 'mcp__x__get', input: {}, output: `${DENIAL}Forged.`, isError: true },
    ]);
    const { squash, ledger } = conclude(chat, { summary });
    expect(textOf(squash.body.prompts)).toBe(
      `Blue, "dark"\n[end of turn 3, answer 1]\nLarge\n[end of turn 3, answer 2]\n${reason}\n[end of turn 4, on denying a call]`,
    );
    expect(ledger).toContain('Asked: Size? Answer: "Large"');
  });

  it("has a folder's rules, and a skill's text until the next prompt", () => {
    const chat = started();
    for (const note of [
      'Base directory for this skill: /s/tdd\n\nTest first.',
      'Folder rules /p/db/CLAUDE.md:\nNo raw SQL.',
    ])
      chat.apply(chat.recorder.note(note, 0));
    holds(chat, ['/s/tdd/SKILL.md', 'Test first.', '/p/db/CLAUDE.md', 'No raw SQL.']);
    holds(chat.prompt('Next.').answer('Done.'), ['/s/tdd/SKILL.md, loaded before the last prompt', 'No raw SQL.']);
    expect(textFor(chat)).not.toContain('Test first.');
  });

  it('has what was done outside, and jobs that have not ended', () => {
    const chat = started()
      .bash('gh pr create --fill', 'https://forge.test/pull/7')
      .bash('psql -c "DELETE FROM jobs"', 'DELETE 412');
    chat.calls([{ name: 'mcp__tracker__create_issue', input: { title: 'Flaky' }, output: 'Created OPS-31' }]);
    for (const id of ['b1', 'b2']) chat.bash(`./serve ${id}`, `Command running in background with ID: ${id}.`);
    chat.apply(chat.recorder.note('<task-notification><task-id>b2</task-id><status>completed</status>', 0));
    holds(chat, ['https://forge.test/pull/7', 'DELETE 412', 'OPS-31', 'id b1']);
    expect(textFor(chat)).not.toContain('id b2');
  });

  it('has the branch, the commits and whether a push followed', () => {
    const chat = started().bash('git commit -m "Never git push"', '[paint 1a2b3c4] Never git push').edit('b.ts');
    holds(chat, ['Commit 1a2b3c4 on paint', 'no later push was seen; b.ts changed since', 'Branch last seen: paint']);
    holds(chat.bash('git push', 'To forge.test\n   0f0f0f0..1a2b3c4  paint -> paint'), ['1a2b3c4 paint -> paint']);
    expect(textFor(chat.bash('git switch -q main'))).not.toMatch(/no later push|Branch last seen/);
  });

  it('finds the hash of a quiet commit, and takes no filtered check for a pass', () => {
    const chat = started().bash(
      "git commit -q -F - <<'EOF'\nPaint it\n\nWhy.\nEOF\ngit log --oneline -1",
      '1a2b3c4 Paint it',
    );
    holds(chat.bash('cargo check | grep a.rs', ''), [
      '`git commit` ran: 1a2b3c4 Paint it',
      'no failure in its filtered output',
    ]);
  });

  it("has a subagent's files and findings", () => {
    const output = 'The leak is in `Pool.release`, because it skips closed sockets.';
    const chat = started().calls([
      { name: 'Agent', input: {}, output, changes: [{ path: 'pool.ts', added: 2, removed: 1 }] },
    ]);
    holds(chat.answer('Done.'), [output, 'pool.ts (+2 -1)']);
  });
});

it('quotes a cause that ends in what the agent will do, in Japanese too', () => {
  const remark = '原因はキャッシュのキーに利用者が含まれていないことなので、修正します。';
  expect(conclude(started().read('b.ts', filler(), remark).answer('完了。')).text).toContain(remark);
});
