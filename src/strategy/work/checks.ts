// Which failed checks are still open. Agents rarely repeat one to the letter: they widen it, or use another runner.

import { includesCheck, scopeOf } from '../../activity/check-scope';
import { isTaskRunner } from '../../activity/programs';
import type { CallKind } from '../../conversation/parts';

export interface CheckRun {
  /** The program and its operands. */
  key: string;
  kind: CallKind;
  passed: boolean;
}

export interface Failure extends CheckRun {
  /** Files have been edited, so the work either broke it or is trying to mend it. */
  followsEdit: boolean;
  /** How often work has been handed over since, without running it again. */
  passedOver: number;
}

/** Older failures are forgotten, which bounds the work on each turn. */
const MOST_FAILURES = 8;
const MOST_PASSED_OVER = 2;
/** These say that the code is wrong, where other linters say how it looks. */
const TYPE_CHECK = /(?:^|&& )(?:mypy|pyright|phpstan|psalm|go vet|(?:cargo|make|deno) check)\b|\btype-?check\b/;
/** A project's own task for all its tests, and the programs that it is taken to run. */
const WHOLE_SUITES: [runner: RegExp, runs: RegExp][] = [
  [/^(?:g?make|just|task|mise)$/, /./],
  [/^(?:npm|pnpm|yarn|bun)$/, /^(?:jest|vitest|mocha|ava|node)$/],
];
/** Their tests cannot run unless the build works. */
const COMPILERS = /^(?:go|cargo|dotnet|swift|zig|mvnw?|gradlew?|sbt|mix|stack|cabal|dune|bazel)$/;

export function failuresAfter(
  before: readonly Failure[],
  runs: readonly CheckRun[],
  { edits, followsEdit }: { edits: boolean; followsEdit: boolean },
): readonly Failure[] {
  let open = edits ? before.map((failure) => ({ ...failure, followsEdit: true })) : before;
  for (const run of runs) {
    if (run.passed) open = open.filter((failure) => !settles(run, failure));
    else {
      const others = open.filter(({ key }) => key !== run.key);
      open = [...others, { ...run, followsEdit, passedOver: 0 }].slice(-MOST_FAILURES);
    }
  }
  return open;
}

/** A failure that the work goes past again and again has been set aside. Talk alone sets none aside that the work broke. */
export function passedOver(failures: readonly Failure[], byWork: boolean): readonly Failure[] {
  return failures
    .map((failure) => (byWork || !isBroken(failure) ? { ...failure, passedOver: failure.passedOver + 1 } : failure))
    .filter((failure) => failure.passedOver <= (isBroken(failure) ? MOST_PASSED_OVER : Number(!byWork)));
}

/** A test, build or type check that failed after an edit. Agents go on to the next step past what a linter says. */
export function isBroken({ key, kind, followsEdit }: Failure): boolean {
  return followsEdit && (kind !== 'lint' || TYPE_CHECK.test(key));
}

function settles(pass: CheckRun, failure: Failure): boolean {
  if (pass.key === failure.key || includesCheck(pass.key, failure.key)) return true;
  const [passed, failed] = [scopeOf(pass.key), scopeOf(failure.key)];
  const isCompiled = COMPILERS.test(failed.program);
  if (isCompiled && pass.kind === 'test' && (failure.kind === 'build' || failed.task === 'check'))
    return includesCheck(pass.key.replace(` ${passed.task}`, ` ${failed.task}`), failure.key);
  // Another program, or another task of the project, may well run other tests.
  const isWhole = passed.task === failure.kind && passed.names.length + passed.paths.length === 0;
  return (
    isWhole &&
    passed.folder === failed.folder &&
    (isCompiled || !isTaskRunner(failed.program)) &&
    WHOLE_SUITES.some(([runner, runs]) => runner.test(passed.program) && runs.test(failed.program))
  );
}
