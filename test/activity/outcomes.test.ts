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
