// Which failed checks are still open. Agents rarely repeat one to the letter: they widen it, or use another runner.

import type { CallKind } from '../../conversation/parts';

export interface CheckRun {
  /** The program and its operands. */
  key: string;
  kind: CallKind;
  passed: boolean;
}

export interface Failure extends CheckRun {
  /** Files have been edited since it failed. */
  attempted?: boolean;
}

/** Older failures are forgotten, which bounds the work on each turn. */
const MOST_FAILURES = 8;

export function failuresAfter(
  before: readonly Failure[],
  edits: boolean,
  runs: readonly CheckRun[],
): readonly Failure[] {
  let open = edits ? before.map((failure) => ({ ...failure, attempted: true })) : before;
  for (const run of runs) {
    if (run.passed) open = open.filter((failure) => !settles(run, failure));
    else open = [...open.filter(({ key }) => key !== run.key), run].slice(-MOST_FAILURES);
  }
  return open;
}

function settles(pass: CheckRun, failure: Failure): boolean {
  if (pass.key === failure.key) return true;
  if (pass.kind === 'test' && failure.kind === 'build') return true;
  if (pass.kind !== failure.kind) return false;
  const [program, ...operands] = wordsOf(pass);
  const [failedProgram, ...failedOperands] = wordsOf(failure);
  if (program === failedProgram) return operands.every((operand) => failedOperands.includes(operand));
  return failure.attempted === true && !operands.some((operand) => operand.includes('.'));
}

/** A path counts by its last name, and `.` or `./...` narrows nothing. */
function wordsOf({ key }: CheckRun): string[] {
  return key.split(' ').flatMap((word) => word.split('/').findLast((name) => /[^.]/.test(name)) ?? []);
}
