// The verdict of a test, build or lint. A pipe into `tail` hides the exit code, so the output is read as well.

import { plural } from '../conversation/format';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'm');

/** A count starts a line or a clause, or follows a word of a summary. "Task 2 failed" is a log line. */
const COUNT =
  /(?=[1-9])(?<=(?:^|[,;:|(=\]×✖✗✘!-]|\b(?:Tests?|[Ff]ound|with|and|to|had|was|were))[ \t]{0,16})(?<![\w.][:-]|\d,)(?<!Suites:.{0,40}|Files .{0,40})([1-9]\d{0,5})/
    .source;
const FAILED_COUNTS = [
  new RegExp(
    `${COUNT} (?:tests? |examples? |specs? |previous )?(failed|failing|failures?|fail|errors?|issues?|offenses?)\\b`,
    'gm',
  ),
  /(?:\b(?:Failures|Failed): {1,8}|^[#ℹ] fail |^FAILED \(failures=)([1-9]\d{0,5})\b/gm,
];
const PASSED_COUNTS = [
  new RegExp(`${COUNT} (?:tests? )?(?:passed|passing|pass)\\b`, 'gm'),
  /(?:\bPassed: {1,8}|^[#ℹ] pass |^OK \((?=\d+ tests?,))([1-9]\d{0,5})\b/gm,
  // These count all that ran, so they tell what passed only when nothing was skipped.
  /\b([1-9]\d{0,5}) (?:tests?|examples?|specs?), 0 failures\s*$/gm,
  /\bTests run: ([1-9]\d{0,5}), Failures: 0, Errors: 0(?:, Skipped: 0)?\s*$/gm,
  /^Ran ([1-9]\d{0,5}) tests? in \S+\s+OK\s*$/gm,
];
/** Cargo reports each test binary apart. */
const CARGO_PASSED = /^test result: ok\. (\d+) passed/gm;
const NO_ISSUES = /(?:^|[\]:] |\b[Ff]ound )(?:0|no) (?:issues|problems|errors|offenses)\b/m;
const PASSING_TEST = /^[ \t]{0,16}(?:[✓✔√] |\(pass\) |--- PASS|=== (?:RUN|PAUSE|CONT)|ok \d).*/gm;

/** What a tool says of its own run. */
const VERDICT = anyOf(
  /^(?:--- )?FAIL|ERROR task failed|^make(?:\[\d+\])?: \*\*\*|^npm (?:ERR!|error)|^mise ERROR /,
  /^error: script "|\bELIFECYCLE\b|\bERR_PNPM_|^error Command failed|Some errors were emitted/,
  /\b(?:BUILD FAIL(?:ED|URE)?|Build FAILED|test result: FAILED|Failed to compile)|\berror TS\d+: /,
  /^[ \t]{0,8}Test (?:Files|Suites:) +[1-9]\d* failed|\bmods\/funs, found [1-9]|^Total errors: [1-9]\d*, Skipped: 0/,
);
/** What a passing test can also happen to log. */
const ERROR_MESSAGE = anyOf(
  /^[ \t]{0,16}(?:--- FAIL|FAIL(?:ED|URES?)?\b|not ok \d|panic: |Traceback \(most recent|\*\* \(\w+)/,
  /^(?:error(?:\[\w+\])?|fatal|ERROR|Error):? |^(?:✘ )?\[ERROR\] /,
  /^(?:vet: )?[^\s:]{1,200}\.go:\d+:\d+: /,
  /(?:: |\) |- )(?:fatal )?error(?: [A-Z]+\d+)?: /,
  /\bErrors: {1,8}[1-9]|command not found|is not recognized as (?:a name|the name|an internal)/,
  /^(?:\[[\w:-]{1,40}\] )?(?:level=(?:error|fatal) |ERRO )|^Would reformat: |^\[warn\] Code style issues/,
);
const TESTS_PASSED =
  /\b0 (?:failed|failures)\b|^\s{0,8}(?:0 fail|[#ℹ] fail 0)\s*$|^=* ?\d+ passed\b|^\s{0,8}Tests:? +\d+ passed\b/m;

export function checkVerdict(whole: string, isError: boolean): { outcome: 'ok' | 'failed'; detail?: string } {
  const output = whole.replace(PASSING_TEST, '');
  const failed = lastMatch(FAILED_COUNTS, output);
  if (failed) {
    const [, count, noun = 'fail'] = failed;
    const detail = noun.startsWith('fail') ? `${count} failed` : plural(Number(count), noun.replace(/s$/, ''));
    return { outcome: 'failed', detail };
  }
  if (isError || VERDICT.test(output) || (!TESTS_PASSED.test(output) && ERROR_MESSAGE.test(output)))
    return { outcome: 'failed' };
  const passed =
    [...output.matchAll(CARGO_PASSED)].reduce((sum, [, count]) => sum + Number(count), 0) ||
    lastMatch(PASSED_COUNTS, output)?.[1];
  if (passed) return { outcome: 'ok', detail: `${passed} passed` };
  return NO_ISSUES.test(output) ? { outcome: 'ok', detail: '0 issues' } : { outcome: 'ok' };
}

/** Runners sum up last. */
function lastMatch(patterns: RegExp[], output: string): RegExpExecArray | undefined {
  return patterns.map((pattern) => [...output.matchAll(pattern)].at(-1)).find(Boolean);
}
