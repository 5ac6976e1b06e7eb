import { describe, expect, it } from 'vitest';
import { LONG, task } from './scene';

const OTHER = 'Print invoices with the currency symbol, as the session does';
const changed = () => task().edit('a.ts').explore();

/** Neither before a request, on a cold cache, nor in a pause. */
function expectNoCut(scene) {
  const later = scene.now + 3_600_000;
  expect([scene.due, scene.advisor.due(later), scene.advisor.dueInPause(scene.now)]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
}

describe('a failed check', () => {
  it.each([
    ['go test ./...', 'go test ./... -run=TestSmoke'],
    ['go test ./...', 'go test -short ./...'],
    ['go test ./...', 'go test .'],
    ['go test ./auth/util', 'go test ./cart/util'],
    ['mvn test', 'mvn test -Dtest=SmokeTest'],
    ['cargo test', 'cargo test --doc'],
    ['npm test', 'npm test -- --grep=smoke'],
    ['npm run test:e2e', 'npm test'],
    ['npm run test:e2e', 'make test'],
    ['npx playwright test login.spec.ts', 'npm test'],
    ['cd web && npm test', 'npm test'],
    ['pytest tests/test_add.py', 'npm test'],
    ['pytest integration/test_add.py', 'pytest tests'],
    ['pytest tests/unit/test_add.py', 'pytest tests/smoke/test_add.py'],
    ['bundle exec rspec spec/add_spec.rb', 'node --test'],
    ['npm run typecheck', 'npm test'],
    ['cargo check', 'cargo fmt'],
    ['make check', 'make'],
    ['mypy src', 'pytest'],
  ])('of %s stays open when %s passes', (failing, passing) => {
    const scene = changed().fail(failing).pass(passing).answer('Done.');
    expect(scene.advise().blocker).toBe('debugging');
    expectNoCut(scene.prompt(OTHER).explore(2).edit('b.ts'));
  });

  it.each([
    ['go test ./auth -run=TestRenew', 'go test ./...'],
    ['go test ./auth -run TestRenew', 'go test -count=1 -run=TestRenew ./auth/'],
    ['cd auth && go test .', 'go test ./...'],
    ['pytest tests/test_add.py::test_sum', 'pytest tests/test_add.py'],
    ['pytest tests/test_add.py', 'pytest tests'],
    ['npm run test', 'npm test'],
    ['npx vitest run test/add.test.ts', 'npm test'],
    ['cargo check', 'cargo test'],
    ['cargo test --doc', 'cargo test'],
  ])('of %s is settled when %s passes', (failing, passing) => {
    expect(changed().fail(failing).pass(passing).answer('Done.').advise().blocker).toBeUndefined();
  });

  it('is not settled by a commit in the same line', () => {
    const line = 'npm test | tail; git commit -am Save';
    for (const scene of [changed(), changed().fail()]) {
      scene.bash(line, 'Tests 2 failed\n[main 1a2b3c4] Save').answer('Saved.');
      expectNoCut(scene.prompt(OTHER).edit('b.ts'));
    }
  });
});

describe('the evidence of a failing check', () => {
  it.each([
    'Another question: what does the matcher compare?',
    'Unrelated question: which version of node is this?',
    'New topic: who owns the billing code?',
    'Something else to try?',
    'Autre question : quelle version de node utilisons-nous ici ?',
    '別の質問ですが、このライブラリのライセンスは何ですか？',
  ])('outlasts the aside %j', (aside) => {
    const scene = changed().fail().answer('It still fails.');
    for (let round = 0; round < 3; round++) expectNoCut(scene.prompt(aside).explore(1).answer('This.'));
    expectNoCut(scene.prompt('Fix it').edit('mock.ts'));
  });

  it('outlasts another idea for its fix', () => {
    expectNoCut(changed().fail().answer('It still fails.').prompt('Another thing: try the mock').edit('mock.ts'));
  });

  it.each([
    ['handed over', () => changed().answer('Done.')],
    ['committed', () => changed().commit().answer('Done.')],
  ])('includes a change that was %s before the check was run', (_, begin) => {
    const scene = begin().prompt('Führe bitte sämtliche Prüfungen einmal komplett aus').fail().answer('Zwei Fehler.');
    expectNoCut(scene);
    expectNoCut(scene.prompt('Warum?').explore(2).answer('Darum.').prompt('Bitte beheben').edit('b.ts'));
  });

  it('includes a step that was committed just before it', () => {
    expectNoCut(changed().commit().fail().edit('a.ts').fail());
  });

  it.each([2, 5])('includes the search for its cause, whatever the language (%i reads)', (reads) => {
    const scene = task('足し算のテストを見て下さい').fail().explore(reads).answer('原因は丸めです。');
    expectNoCut(scene.prompt('なぜ？').answer('浮動小数点です。').prompt('直して').edit('a.ts'));
  });
});

it('an aside does not end work that has open to-do items', () => {
  const scene = task().todos('pending').edit('a.ts').bash('cat notes', LONG).answer('One to go.');
  expectNoCut(scene.prompt('Unrelated question: which version of node is this?').answer('20.'));
  expectNoCut(scene.prompt('Go on').edit('b.ts'));
});
