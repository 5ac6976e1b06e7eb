import { execFileSync } from 'node:child_process';
import { TestRunner } from 'vitest';
import { findProgram } from '../../scripts/project';

const canSkip = !findProgram('git') && process.env.SQUASHLINE_EVERY_STEP !== '1';

/** Runs git with none of this machine's settings. Without git, the test that calls it is skipped. */
export function git(cwd: string, ...args: string[]) {
  if (canSkip) TestRunner.getCurrentTest()!.context.skip('git was not found');
  const identity = ['-c', 'user.name=A', '-c', 'user.email=a@example.test'];
  execFileSync('git', [...identity, ...args], { cwd, env: { PATH: process.env.PATH }, stdio: 'pipe' });
}
