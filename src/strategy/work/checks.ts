// Which failed checks are still open. Agents rarely repeat one to the letter: they widen it, or use another runner.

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
/** Operands that say what to do, and not which part to do it on. */
const VERBS = /^(?:run|tests?|check|lint|build|vet|all|ci)$/;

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

/** A test or build that failed after an edit. Agents go on to the next step past what a linter says. */
export function isBroken({ kind, followsEdit }: Failure): boolean {
  return followsEdit && kind !== 'lint';
}

function settles(pass: CheckRun, failure: Failure): boolean {
  if (pass.key === failure.key) return true;
  const [passed, failed] = [scopeOf(pass), scopeOf(failure)];
  if (passed.folder !== failed.folder && passed.folder !== undefined) return false;
  const isWider = passed.parts.every((part) => failed.parts.includes(part));
  if (pass.kind !== failure.kind)
    return pass.kind === 'test' && failure.kind === 'build' && isWider && COMPILERS.test(passed.program ?? '');
  // Another program may run other tests, unless it runs them all and the failure was of a few.
  return passed.program === failed.program ? isWider : passed.parts.length === 0 && failed.parts.length > 0;
}

/** A path counts by its last name, and `.` or `./...` narrows nothing. */
function scopeOf({ key }: CheckRun): { folder?: string; program?: string; parts: string[] } {
  const [, folder, command = ''] = /^(?:cd (.+?) && )?(.*)/.exec(key)!;
  const [program, ...operands] = command
    .split(' ')
    .flatMap((word) => word.split('/').findLast((name) => /[^.]/.test(name)) ?? []);
  return { folder, program, parts: operands.filter((operand) => !VERBS.test(operand)) };
}
