import { describe, expect, it } from 'vitest';
import { LONG, task } from './scene';

const OTHER = 'Print invoices with the currency symbol, as the session does';
const triggerOf = (scene, limit?) => scene.advise(limit).suggestion?.trigger;

describe('exploration complete', () => {
  it('is certain at the first edit, and keeps that edit', () => {
    expect(task().explore().edit('a.ts').due).toMatchObject({ trigger: 'explored', from: 1, to: 5 });
  });

  it('ends at the prompt, where the change began with only a look at the place', () => {
    expect(task().explore(3).answer('There.').prompt('Do it').read('a.ts').edit('a.ts').due?.to).toBe(5);
  });

  it.each([
    ['a reported fault', () => task('Login fails after an hour')],
    ['a fault that is reported late in the prompt', () => task(`${'We have many users. '.repeat(20)}Login crashes.`)],
    ['a pasted log, in any language', () => task('これを見て下さい\n12:01:07 level=error code=7')],
    ['a failing test', () => task().fail()],
    ['a review', () => task('Review this branch').read('a.ts').answer('Two findings.').prompt('Yes')],
  ])('is not the way to the first fix of %s', (_, begin) => {
    expect(begin().explore(3).edit('a.ts').due).toBeUndefined();
  });

  it('is not held back by a plan that speaks of failures', () => {
    const plan = `Implement this plan.\n\n# Renewal\n${'A step. '.repeat(30)}Retry when the call fails.`;
    expect(triggerOf(task(plan).explore().edit('a.ts'))).toBe('explored');
  });

  it('does not fire while reading, at a scratch file, or after a glance', () => {
    for (const scene of [task().explore(), task().explore().edit('/tmp/probe.js'), task().read('a.ts').edit('a.ts')])
      expect(triggerOf(scene)).toBeUndefined();
  });

  it('is only a guess at an answer, and none if the answer asks something', () => {
    const scene = task().explore().answer('In refresh.ts.');
    expect(scene.advise().suggestion).toMatchObject({ trigger: 'explored', to: 5, isGuess: true });
    expect(scene.prompt('Why there?').advise().suggestion).toMatchObject({ to: 5, isGuess: true });
    expect(scene.due).toBeUndefined();
    expect(triggerOf(task().explore().answer('タイマーにしますか？'))).toBeUndefined();
  });

  it('is certain once another question has been looked into', () => {
    const scene = task().explore().answer('In refresh.ts.').prompt('And who calls it from outside?').explore(2);
    expect(scene.due).toBeUndefined();
    expect(scene.answer('Nobody.').due).toMatchObject({ from: 1, to: 6 });
  });
});

describe('a milestone', () => {
  const edited = () => task().edit('a.ts').explore();

  it('is a guess when tested or committed work is handed over', () => {
    expect(edited().pass().answer('Done.').advise().suggestion).toMatchObject({ reason: 'tests pass', isGuess: true });
    expect(edited().commit().answer('Done.').advise().suggestion?.reason).toBe('work committed');
    expect(edited().commit().answer('Done.').due).toBeUndefined();
  });

  it('is certain once other work has begun', () => {
    const scene = edited().commit().answer('Done.').prompt(OTHER);
    expect(scene.due).toBeUndefined();
    expect(scene.edit('b.ts').due).toMatchObject({ trigger: 'milestone', from: 1, to: 8 });
  });

  it('waits for what may be a follow-up to be committed', () => {
    const scene = edited().answer('Done.').prompt('Make the renewal work in the other file').edit('b.ts');
    expect(scene.due).toBeUndefined();
    expect(scene.advise().marks).toMatchObject([{ from: 1, to: 7 }]);
    expect(scene.commit().answer('Done.').due).toMatchObject({ to: 7 });
  });

  it('is not a test that passes half way, or an answer with nothing to show', () => {
    expect(edited().pass().advise()).toMatchObject({ blocker: 'implementing' });
    for (const scene of [
      edited(),
      edited().pass('npm run lint'),
      edited().pass().edit('b.ts'),
      edited().bash('git commit -m x', 'hook refused', true),
      edited().bash('npm test', 'Command running in background with ID: 1'),
    ])
      expect(triggerOf(scene.answer('Done.'))).toBeUndefined();
  });
});

describe('a plan', () => {
  it('offers a handoff once it is written down, or approved and begun', () => {
    const written = task().explore().edit('docs/PLAN.md').answer('The plan is written.');
    const approved = task().explore().call('ExitPlanMode', { plan: 'Renew early.' }).edit('a.ts');
    for (const scene of [written, approved])
      expect(scene.advise().suggestion).toMatchObject({ trigger: 'planned', action: 'handoff' });
  });

  it('is not final while it is being written, or when the user turns it down', () => {
    expect(triggerOf(task().explore().edit('docs/PLAN.md'))).toBeUndefined();
    const refused = task().explore().call('ExitPlanMode', {}, "The user doesn't want to proceed", true);
    expect(triggerOf(refused.answer('All right.'))).toBeUndefined();
  });

  it('is not any file with such a word in its name', () => {
    expect(triggerOf(task().explore().edit('src/plan.ts').answer('Done.'))).toBe('explored');
  });
});

describe('a resolved bug', () => {
  const attempted = () => task().explore().fail('pytest tests/test_auth.py | tail').edit('auth.py');

  it.each(['pytest -v tests/test_auth.py', 'pytest', 'make test'])('is shown by %s passing', (command) => {
    expect(attempted().pass(command).answer('Fixed.').advise().suggestion?.reason).toBe('bug resolved, tests pass');
  });

  it.each(['pytest tests/test_cart.py', 'ruff check .'])('is not shown by %s passing', (command) => {
    expect(attempted().pass(command).answer('Fixed.').advise()).toMatchObject({ blocker: 'debugging' });
  });

  it('keeps its name through the commit, and once other work has begun', () => {
    const scene = attempted().pass('pytest').commit().answer('Fixed.').prompt(OTHER).edit('b.ts');
    expect(scene.due?.trigger).toBe('resolved');
  });

  const tried = () => task('The token renewal is broken').explore().edit('a.ts').answer('Try now.');

  it.each(['That works', 'Thanks!', 'ok, great', 'Please commit', 'That fixed the issue'])(
    'is accepted by %j',
    (prompt) => expect(tried().prompt(prompt).advise().suggestion?.reason).toBe('bug resolved, fix accepted'),
  );

  it.each(['The hook runs on the last commit', 'It worked before', 'Good idea, but I get a blank page'])(
    'is not accepted by %j',
    (prompt) => expect(tried().prompt(prompt).advise().blocker).toBe('debugging'),
  );
});

describe('a switch of task', () => {
  const finished = () => task().edit('src/session.ts').explore().pass().answer('The token is renewed early.');

  it.each(['Draw a chart of monthly invoices for the dashboard', 'New task: tidy the session code'])(
    'offers to clear once work on %j has begun',
    (prompt) => {
      const expected = { trigger: 'switched', action: 'clear', from: 1, to: 8 };
      expect(finished().prompt(prompt).edit('chart.ts').advise().suggestion).toMatchObject(expected);
      expect(finished().prompt(prompt).answer('Here is how.').advise().suggestion).toMatchObject(expected);
    },
  );

  it.each(['Go ahead', 'Document token renewal for operators', '続けてください'])('does not fire at %j', (prompt) =>
    expect(triggerOf(finished().prompt(prompt).edit('b.ts'))).not.toBe('switched'),
  );

  it('takes new words after a mere answer for a follow-up', () => {
    const scene = task().explore().answer('There.').prompt('Would corporate proxies slow requests down?');
    expect(triggerOf(scene.answer('No.'))).toBeUndefined();
  });
});

describe('many tool calls', () => {
  it('fire at the limit and not before, and leave the turn that the model has not seen', () => {
    expect(triggerOf(task().explore(5), 6)).toBeUndefined();
    expect(task().explore(6).advise(6).suggestion).toMatchObject({
      reason: '6 tool calls since the last squash',
      to: 6,
    });
  });

  it('are counted from the last squash', () => {
    expect(triggerOf(task().explore(6).squash({ from: 1, to: 6 }).explore(3), 6)).toBeUndefined();
  });

  it('are put to the model in automatic mode, and never cut blindly', () => {
    expect(task().explore(6).step('automatic', 6)).toMatchObject({
      action: 'hint',
      text: expect.stringContaining('If some of that work'),
    });
  });

  it('do not outweigh a blocker', () => {
    expect(triggerOf(task().fail().explore(6), 6)).toBeUndefined();
  });
});

describe('a check that the work broke', () => {
  const broken = (command = 'npm test') => task().edit('a.ts').explore().fail(command);
  const goesOn = (scene) => scene.prompt(OTHER).explore(2).edit('b.ts');

  it.each<[string, (scene) => unknown]>([
    ['another runner passes', (scene) => scene.edit('a.ts').pass('node --test smoke').answer('Done.')],
    ['another runner passes all that it has', (scene) => scene.edit('a.ts').pass('pytest').answer('Done.')],
    ['a part of it passes', (scene) => scene.pass('npm test -- smoke').answer('Done.')],
    ['another script passes', (scene) => scene.pass('npm run test:unit').answer('Done.')],
    ['it passes in another folder', (scene) => scene.pass('cd web && npm test').answer('Done.')],
    ['lint passes', (scene) => scene.pass('npm run lint').answer('Lint is clean, but add still fails. Shall I go on?')],
    ['the build passes', (scene) => scene.pass('npm run build').answer('It builds.')],
    ['it is committed as it is', (scene) => scene.commit().answer('Saved.')],
    ['the user asks for advice', (scene) => scene.answer('It fails.').prompt('What do you suggest?').answer('A mock.')],
    [
      'the talk goes on for hours',
      (scene) => {
        for (let round = 0; round < 6; round++) {
          scene.answer('Perhaps.').now += 3 * 3_600_000;
          scene.prompt('Which databases could replace the current storage?');
        }
        scene.answer('Any.');
      },
    ],
  ])('keeps its evidence when %s', (_, then) => {
    const scene = broken();
    then(scene);
    for (const each of [() => scene, () => goesOn(scene)]) {
      expect(each().advise()).toEqual({ blocker: 'debugging', holding: expect.any(String), marks: [] });
      expect([scene.due, scene.advisor.dueInPause(scene.now)]).toEqual([undefined, undefined]);
    }
  });

  it('is not mended by tests that do not need the build', () => {
    const scene = task().edit('a.ts').bash('npm run build', 'error TS2322: no', true);
    expect(scene.pass().answer('Done.').advise().blocker).toBe('debugging');
    expect(task().edit('a.go').bash('go build ./...', 'no', true).pass('go test ./...').advise().blocker).toBe(
      'implementing',
    );
  });

  it('keeps the exploration before it too', () => {
    expect(triggerOf(task().explore().edit('a.ts').fail())).toBeUndefined();
  });

  it('is set aside when work is handed over past it again and again, or the user names a new task', () => {
    const scene = broken().answer('It fails.').prompt('Go on').edit('b.ts').answer('Done.');
    expect(scene.advise().blocker).toBe('debugging');
    expect(scene.prompt('Go on').edit('c.ts').answer('Done.').advise().blocker).toBeUndefined();
    expect(broken().answer('It fails.').prompt('New task: tidy the manual').edit('b.md').due?.to).toBe(8);
  });
});

describe('a blocker', () => {
  const launched = 'Async agent launched successfully.';
  const blocks: [string, (scene) => any, (scene) => any][] = [
    ['implementing', (scene) => scene.edit('a.ts').read('b.ts'), (scene) => scene.pass()],
    ['debugging', (scene) => scene.fail().answer('Two fail.').prompt('Go on'), (scene) => scene.edit('a.ts').pass()],
    [
      'incomplete',
      (scene) => scene.todos('pending').edit('a.ts').pass().answer('One to go.').prompt('Why?').answer('So.'),
      (scene) => scene.todos('completed'),
    ],
    ['incomplete', (scene) => scene.read('a.ts').prompt('Wait'), (scene) => scene],
    ['incomplete', (scene) => scene.call('Agent', {}, launched).answer('Waiting.'), (scene) => scene],
    [
      'incomplete',
      (scene) => scene.bash('git rebase main', 'CONFLICT (content): a.ts', true),
      (scene) => scene.edit('a.ts').commit(),
    ],
    ['reviewing', (scene) => scene.prompt('Review this branch').read('a.ts'), (scene) => scene],
    ['reviewing', (scene) => scene.bash('gh pr diff 3'), (scene) => scene],
  ];

  it.each(blocks)('of %s protects the open episode until it ends, and no other (%#)', (blocker, block, end) => {
    const scene = block(
      task().explore().answer('There.').prompt('New task: tidy the manual').answer('How?').prompt('So'),
    );
    expect(scene.advise()).toMatchObject({ blocker, holding: expect.any(String), suggestion: { from: 1, to: 6 } });
    expect(end(scene).answer('Done.').advise().blocker).toBeUndefined();
  });

  it('lets automatic mode take concluded work beside a broken check only when the cache is cold', () => {
    const scene = task().edit('a.ts').explore().commit().answer('Done.').prompt(OTHER).edit('b.ts').fail().send();
    expect(scene.advise().suggestion?.to).toBe(8);
    expect(scene.due).toBeUndefined();
    scene.now += 3_600_000;
    expect(scene.due?.to).toBe(8);
  });

  it('holds while a call has no result', () => {
    expect(task().call('read', { path: 'a.ts' }, null).advise().blocker).toBe('incomplete');
  });

  it("holds while one of our agent's jobs runs", () => {
    const scene = task().edit('a.ts').call('bash', { command: 'make data', background: true }, LONG);
    (scene.conversation.turns.at(-1) as any).results[0].job = { id: 1 };
    scene.explore().commit().answer('It runs.').prompt(OTHER).edit('b.ts').commit().answer('Done.');
    expect(scene.advise()).toEqual({ blocker: 'incomplete', holding: expect.any(String), marks: [] });
    scene.prompt('And now?').apply({ ...scene.engine.note('Job 1 ended.'), job: { id: 1, ending: 'exit 0' } });
    expect(scene.answer('It has ended.').advise().blocker).toBeUndefined();
  });

  it('is not a failed search, or a prompt that only mentions a review', () => {
    expect(task().bash('grep -r missing .', '', true).advise().blocker).toBeUndefined();
    expect(task('Build a code review bot').read('a.ts').advise().blocker).toBeUndefined();
  });

  it('lapses when a reported fault is not mentioned for three prompts', () => {
    const scene = task('It crashes').answer('Hm.').prompt('Why?').answer('A race.').prompt('Where?').answer('Here.');
    expect(scene.advise().blocker).toBe('debugging');
    expect(scene.prompt('I see').advise().blocker).toBeUndefined();
  });

  it('holds through the steps that follow background work, until the last answer', () => {
    const scene = task().edit('a.ts').explore().call('Agent', {}, launched).call('Agent', {}, launched);
    expect(scene.answer('Waiting.').pass().answer('One more to go.').advise().blocker).toBe('incomplete');
    expect(scene.edit('b.ts').commit().advise().blocker).toBe('incomplete');
    expect(triggerOf(scene.answer('Done.'))).toBe('milestone');
  });

  it('lapses for a failure that is older than the work, once an exchange has left it alone', () => {
    const scene = task().fail().answer('That failure is older than my change.');
    expect(scene.advise().blocker).toBe('debugging');
    expect(scene.prompt('Leave it').answer('All right.').advise().blocker).toBeUndefined();
  });
});
