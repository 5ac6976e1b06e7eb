import { describe, expect, it } from 'vitest';
import { task } from './scene';

const triggerOf = (scene, limit?) => scene.advise(limit).suggestion?.trigger;

describe('exploration complete', () => {
  it('fires at the first edit, and keeps that edit', () => {
    expect(task().explore().edit('a.ts').advise().suggestion).toMatchObject({ trigger: 'explored', from: 1, to: 5 });
  });

  it('does not fire at an attempt to fix a fault, whether the user or the agent found it', () => {
    expect(task('Login fails after an hour').explore().edit('a.ts').ending).toBeUndefined();
    const scene = task().explore().read('ci.log');
    scene.conversation.turns.at(-1)!.event.title = 'The lint job failed, so I will look at its log.';
    expect(scene.edit('a.ts').ending).toBeUndefined();
  });

  it('does not fire after a glance at the file to edit', () => {
    expect(task().call('read', { path: 'a.ts' }, 'export {};').edit('a.ts').ending).toBeUndefined();
  });

  it('fires at the answer to a question, and still stands at the next prompt', () => {
    const scene = task().explore().answer('In refresh.ts.');
    expect(triggerOf(scene)).toBe('explored');
    expect(scene.prompt('Then change it').advise().suggestion).toMatchObject({ trigger: 'explored', to: 5 });
  });

  it('does not fire while reading, at a scratch file, or at a later edit', () => {
    expect(task().explore().ending).toBeUndefined();
    expect(task().explore().edit('/tmp/probe.js').ending).toBeUndefined();
    expect(task().explore().edit('a.ts').explore().edit('b.ts').ending).toBeUndefined();
  });
});

describe('a milestone', () => {
  const edited = () => task().explore().edit('a.ts');

  it('is a passing test after edits, a commit, or changes handed over', () => {
    expect(edited().pass().advise().suggestion).toMatchObject({ trigger: 'milestone', reason: 'tests pass' });
    expect(edited().commit().advise().suggestion?.reason).toBe('work committed');
    expect(edited().answer('Done.').advise().suggestion?.reason).toBe('changes delivered');
  });

  const longChange = () => edited().edit('b.ts').edit('c.ts').pass();

  it('is the passing tests of a long change once the agent wraps it up', () => {
    const listed = task().todos('pending').explore().edit('a.ts').edit('b.ts').edit('c.ts').pass();
    for (const scene of [longChange().pass('npm run lint'), longChange().answer('Done.'), listed.todos('completed')])
      expect(scene.advise().suggestion?.reason).toMatch(/^tests pass/);
  });

  it('is not a test that passes half way through a long change', () => {
    expect(longChange().advise().blocker).toBe('implementing');
    expect(longChange().pass().read('d.ts').advise().blocker).toBe('implementing');
    expect(longChange().edit('d.ts').pass('npm run lint').advise().blocker).toBe('implementing');
  });

  it('is not a baseline test run, a build, a failed commit or a test in the background', () => {
    expect(task().explore().pass().ending).toBeUndefined();
    expect(edited().pass('npm run build').ending).toBeUndefined();
    expect(edited().bash('git commit -m x', 'hook refused', true).ending).toBeUndefined();
    expect(edited().bash('npm test', 'Command running in background with ID: 1').ending).toBeUndefined();
  });
});

describe('a plan', () => {
  it('offers a handoff once it is written down or approved', () => {
    const written = task().explore().edit('docs/PLAN.md').answer('The plan is written.');
    const approved = task().explore().call('ExitPlanMode', { plan: 'Renew early.' });
    for (const scene of [written, approved])
      expect(scene.advise().suggestion).toMatchObject({ trigger: 'planned', action: 'handoff' });
  });

  it('is not final while it is being written, or when the user turns it down', () => {
    expect(task().explore().edit('docs/PLAN.md').ending).toBeUndefined();
    expect(task().explore().call('ExitPlanMode', {}, "The user doesn't want to proceed", true).ending).toBeUndefined();
  });

  it('is not any file with such a word in its name', () => {
    expect(task().explore().edit('src/plan.ts').answer('Done.').ending?.trigger).toBe('milestone');
  });
});

describe('a resolved bug', () => {
  const attempted = () => task().explore().fail('pytest tests/test_auth.py | tail').edit('auth.py');

  it.each(['pytest -v tests/test_auth.py', 'pytest', 'make test'])('is shown by %s passing', (command) => {
    expect(attempted().pass(command).advise().suggestion).toMatchObject({ reason: 'bug resolved, tests pass' });
  });

  it.each(['pytest tests/test_cart.py', 'ruff check .'])('is not shown by %s passing', (command) => {
    expect(attempted().pass(command).advise()).toMatchObject({ blocker: 'debugging' });
  });

  it('keeps its reason through a wider test run and the answer', () => {
    expect(triggerOf(attempted().pass('pytest').edit('notes.py').pass('pytest').answer('Fixed.'))).toBe('resolved');
  });

  it('is also a reported fault whose fix the user accepts', () => {
    const scene = task('The token renewal is broken').explore().edit('a.ts').answer('Try now.');
    expect(triggerOf(scene.prompt('It still fails').edit('a.ts').answer('And now?'))).toBeUndefined();
    expect(scene.prompt('What else could it be?').answer('The clock.').advise().blocker).toBe('debugging');
    expect(triggerOf(scene.prompt('Good, commit it'))).toBe('resolved');
  });

  const tried = () => task('The token renewal is broken').explore().edit('a.ts');

  it.each(['That works', 'Thanks!', 'ok, great', 'Please commit', 'That fixed the issue'])(
    'is accepted by %j',
    (prompt) => expect(tried().answer('Try now.').prompt(prompt).ending?.reason).toBe('bug resolved, fix accepted'),
  );

  it.each(['The hook runs on the last commit', 'It worked before', 'Good idea, but I get a blank page'])(
    'is not accepted by %j',
    (prompt) => expect(tried().answer('Try now.').prompt(prompt).advise().blocker).toBe('debugging'),
  );

  it('is an untested commit only once the user moves on', () => {
    const committed = () => tried().commit().answer('Deployed.');
    expect(committed().advise().blocker).toBe('debugging');
    expect(committed().prompt('Same problem here').advise().blocker).toBe('debugging');
    expect(committed().prompt('Now update the guide').ending?.reason).toBe('bug resolved, fix committed');
    const again = committed().prompt('It still fails').edit('a.ts').commit().answer('Deployed.');
    expect(again.prompt('Here is the log').advise().blocker).toBe('debugging');
  });
});

describe('a switch of task', () => {
  const finished = () => task().explore().edit('src/session.ts').pass().answer('The token is renewed early.');

  it.each(['Draw a chart of monthly invoices for the dashboard', 'New task: tidy the session code'])(
    'offers to clear at %j, through its first answer',
    (prompt) => {
      const scene = finished().prompt(prompt);
      const expected = { trigger: 'switched', action: 'clear', from: 1, to: 8 };
      expect(scene.advise().suggestion).toMatchObject(expected);
      expect(scene.answer('Here is how.').advise().suggestion).toMatchObject(expected);
    },
  );

  it.each([
    'Go ahead',
    'Make that work behind corporate proxies too',
    'Document token renewal for operators',
    '続けてください',
  ])('does not fire at %j', (prompt) => expect(triggerOf(finished().prompt(prompt))).toBe('milestone'));

  it('takes new words after a mere answer for a follow-up', () => {
    expect(triggerOf(task().explore().answer('There.').prompt('Would corporate proxies slow requests down?'))).toBe(
      'explored',
    );
  });

  it('does not fire at a prompt that breaks into a run', () => {
    expect(task().explore().prompt('Draw a chart of monthly invoices for the dashboard').ending).toBeUndefined();
  });
});

describe('many tool calls', () => {
  it('fire at the limit and not before', () => {
    expect(triggerOf(task().explore(5), 6)).toBeUndefined();
    expect(task().explore(6).advise(6).suggestion).toMatchObject({
      reason: '6 tool calls since the last squash',
      to: 6,
    });
  });

  it('are counted from the last squash', () => {
    expect(triggerOf(task().explore(6).squash({ from: 1, to: 6 }).explore(3), 6)).toBeUndefined();
  });

  it('wait for the next boundary where work has ended since the last squash', () => {
    const scene = task().explore(4).answer('There.').prompt('And the rest?').explore(3);
    expect(triggerOf(scene, 6)).toBeUndefined();
    expect(triggerOf(scene.explore(3), 6)).toBe('manyCalls');
  });

  it('do not outweigh a blocker', () => {
    expect(triggerOf(task().fail().explore(6), 6)).toBeUndefined();
  });
});

describe('a blocker', () => {
  const concluded = () => task().explore().answer('In refresh.ts.');
  const launched = 'Async agent launched successfully.';

  it.each([
    ['implementing', (scene) => scene.prompt('Change it').edit('a.ts').read('b.ts'), (scene) => scene.pass()],
    ['debugging', (scene) => scene.prompt('Check it').fail().answer('Two fail.'), (scene) => scene.edit('a.ts').pass()],
    [
      'incomplete',
      (scene) => scene.prompt('Change it').todos('pending').edit('a.ts').pass(),
      (scene) => scene.todos('completed'),
    ],
    ['incomplete', (scene) => scene.prompt('Look').read('a.ts').prompt('Wait'), (scene) => scene.answer('Yes?')],
    [
      'incomplete',
      (scene) => scene.prompt('Look').call('Agent', {}, launched).answer('Waiting.'),
      (scene) => scene.answer('It found two callers.'),
    ],
    [
      'incomplete',
      (scene) => scene.prompt('Rebase it').bash('git rebase main', 'CONFLICT (content): a.ts', true),
      (scene) => scene.edit('a.ts').commit(),
    ],
    ['reviewing', (scene) => scene.prompt('Review this branch').read('a.ts'), (scene) => scene.answer('Two findings.')],
    ['reviewing', (scene) => scene.prompt('Look').bash('gh pr diff 3'), (scene) => scene.answer('No findings.')],
  ])('of %s holds a suggestion back until it ends (%#)', (blocker, block, end) => {
    const scene = block(concluded());
    expect(scene.advise()).toEqual({ blocker, holding: expect.any(String), marks: expect.any(Array) });
    expect(scene.advisor.concludedWork()).toBeUndefined();
    expect(end(scene).advise().suggestion).toMatchObject({ from: 1 });
  });

  it('holds while a call has no result', () => {
    expect(concluded().prompt('Look').call('read', { path: 'a.ts' }, null).advise().blocker).toBe('incomplete');
  });

  it('is not a failed search, or a prompt that only mentions a review', () => {
    expect(task().bash('grep -r missing .', '', true).advise().blocker).toBeUndefined();
    expect(task('Build a code review bot').read('a.ts').advise().blocker).toBeUndefined();
  });

  it('lapses when a reported fault is not mentioned for three prompts', () => {
    const scene = task('It crashes').answer('Hm.').prompt('Why?').answer('A race.').prompt('Where?').answer('Here.');
    expect(scene.advise().blocker).toBe('debugging');
    expect(scene.prompt('I see').ending?.reason).toBe('exploration complete, fault set aside');
  });

  it('does not lapse while the user speaks of the fault, or breaks into the search for it', () => {
    const hunt = () => task('It crashes').answer('Hm.').prompt('Why?').answer('A race.').prompt('Where?');
    expect(hunt().answer('Here.').prompt('Is that the cause?').answer('Yes.').advise().blocker).toBe('debugging');
    expect(hunt().read('a.ts').prompt('Try b.ts').answer('Here.').advise().blocker).toBe('debugging');
  });

  it('holds through the steps that follow background work, until the last answer', () => {
    const scene = concluded().prompt('Change it').call('Agent', {}, launched).call('Agent', {}, launched);
    expect(scene.answer('Waiting.').edit('a.ts').pass().advise().blocker).toBe('incomplete');
    expect(scene.answer('One more to go.').advise().blocker).toBe('incomplete');
    expect(scene.edit('b.ts').commit().advise().blocker).toBe('incomplete');
    expect(triggerOf(scene.answer('Done.'))).toBe('milestone');
  });

  it('lapses once a whole exchange has left it alone', () => {
    const scene = task().todos('pending').fail().answer('That failure is older than my change.');
    expect(scene.advise().blocker).toBe('debugging');
    expect(scene.prompt('Leave it').answer('All right.').advise().blocker).toBeUndefined();
  });
});
