import { describe, expect, it } from 'vitest';
import { describeCall } from '../../src/activity/describe-call';
import { describeOutcome } from '../../src/activity/outcomes';

function outcomeOf(command, text, isError = false) {
  return describeOutcome(
    describeCall({ type: 'tool_use', id: 'a', name: 'bash', input: { command } }, '/p'),
    text,
    isError,
  );
}

describe('a check whose exit code a pipe has hidden', () => {
  it.each([
    '--- FAIL: TestLogin (0.00s)',
    'FAIL\tshop/cart [build failed]',
    'cart/total.go:12:3: undefined: tax',
    "src/a.ts(3,1): error TS2304: Cannot find name 'b'.",
    'error[E0425]: cannot find value',
    'test result: FAILED. 3 passed; 1 failed',
    '12 examples, 1 failure',
    'Tests run: 9, Failures: 1, Errors: 0',
    '# pass 3\n# fail 1',
    'make: *** [check] Error 1',
    '\u001B[31mFAIL\u001B[0m a.test.ts',
  ])('failed: %j', (text) => expect(outcomeOf('make test | tail', text).outcome).toBe('failed'));

  it.each([
    'ok  \tshop/cart\t0.2s',
    '--- PASS: TestFailedLogin (0.00s)',
    '12 tests, 0 failures',
    'Error: logged on purpose\ntest result: ok. 3 passed; 0 failed',
    '0 issues.',
    'Tests run: 9, Failures: 0, Errors: 0',
    '',
  ])('passed: %j', (text) => expect(outcomeOf('make test | tail', text).outcome).toBe('ok'));

  it('counts tests, not files, at the end of a long output', () => {
    const text = `${'a line\n'.repeat(9_000)}Test Files 1 failed\nTests 2 failed | 7 passed`;
    expect(outcomeOf('npm test | tail', text)).toEqual({ outcome: 'failed', detail: '2 failed' });
    expect(outcomeOf('pytest', '==== 7 passed in 1s ====')).toEqual({ outcome: 'ok', detail: '7 passed' });
  });
});

describe('other outcomes', () => {
  it('does not read failure into a file that mentions one', () => {
    expect(outcomeOf('cat test.log', 'FAIL: 2 failed').outcome).toBe('ok');
  });

  it('tells a denial and a background run from a failure', () => {
    expect(outcomeOf('npm test', "The user doesn't want to proceed.", true).outcome).toBe('denied');
    expect(outcomeOf('npm test', 'Command running in background with ID: 1').outcome).toBe('unknown');
    expect(outcomeOf('npm test', '', true).outcome).toBe('failed');
  });

  it('knows a commit by its hash, whatever its message says', () => {
    expect(outcomeOf('npm test && git commit', '[main 1a2b3c4] Fix 2 failing tests')).toEqual({
      outcome: 'ok',
      detail: '1a2b3c4',
    });
    expect(outcomeOf('git commit | tail', 'nothing to commit, working tree clean').outcome).toBe('failed');
  });
});

describe('a call that was cut short', () => {
  it.each([
    ['<tool_use_error>Cancelled: parallel tool call Bash(ls) errored</tool_use_error>', 'unknown', 'cancelled'],
    ['<tool_use_error>Sibling tool call errored</tool_use_error>', 'unknown', 'cancelled'],
    ['Exit code 137\n[Request interrupted by user for tool use]\n=== RUN TestA', 'unknown', 'interrupted'],
    ['Exit code 143\nCommand timed out after 2m 0s', 'failed', 'timed out'],
    ['PreToolUse:Bash hook error: not here', 'failed', 'blocked'],
  ])('%j', (text, outcome, detail) => expect(outcomeOf('npm test', text, true)).toEqual({ outcome, detail }));

  it('is still running when the client moved it to the background', () => {
    const text = 'Command did not complete within its 60s timeout and was moved to the background (ID: a).';
    expect(outcomeOf('cat a.txt && npm test', text).outcome).toBe('unknown');
  });
});

describe('verdicts', () => {
  it.each([
    ['level=error msg="typechecking error: no such package"\n0 issues.', 'failed', undefined],
    ['  × Some errors were emitted while running checks.', 'failed', undefined],
    [' 9 pass\n 0 fail\nerror: script "lint" exited with code 1', 'failed', undefined],
    ['12 mods/funs, found 1 code readability issue.', 'failed', undefined],
    ['✖ 3 problems (2 errors, 1 warning)', 'failed', '2 errors'],
    ['could not compile `a` due to 51 previous errors', 'failed', '51 errors'],
    ['# pass 3\n# fail 1', 'failed', '1 failed'],
    ['Ran 4 tests in 0.1s\n\nFAILED (failures=2)', 'failed', '2 failed'],
    ['Test Files  1 failed | 2 passed\n     Tests  7 passed', 'failed', undefined],
    ['[lint] 0 issues.', 'ok', '0 issues'],
    ['Task 2 failed: boom\nerror: on purpose\n 12 pass\n 0 fail', 'ok', '12 passed'],
    [' ✓ stops with 3 errors\n  Tests  4 passed', 'ok', '4 passed'],
    ['test result: ok. 3 passed; 0 failed\ntest result: ok. 4 passed; 0 failed', 'ok', '7 passed'],
    ['49 tests, 0 failures', 'ok', '49 passed'],
    ['ℹ pass 8\nℹ fail 0', 'ok', '8 passed'],
    ['Ran 4 tests in 0.1s\n\nOK', 'ok', '4 passed'],
    ['Tests run: 9, Failures: 0, Errors: 0, Skipped: 0', 'ok', '9 passed'],
    ['Passed!  - Failed:     0, Passed:    12, Skipped: 0', 'ok', '12 passed'],
    ['OK (5 tests, 9 assertions)', 'ok', '5 passed'],
  ])('%j', (text, outcome, detail) => expect(outcomeOf('make test | tail', text)).toEqual({ outcome, detail }));

  it('sees a refused push through a pipe', () => {
    expect(outcomeOf('git push 2>&1 | tail', "error: failed to push some refs to 'x'").outcome).toBe('failed');
  });
});
