import { execFileSync } from 'node:child_process';
import type { Rules } from '../../../src/agent/permissions/judge';
import { Project } from '../tools/project';

/** A project whose files are committed. */
export class Repository extends Project {
  constructor(files: Record<string, string> = {}, env: NodeJS.ProcessEnv = {}) {
    super({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'src/a.ts': '', ...files }, { env });
    this.git('init', '-q');
    this.commit();
  }

  git(...args: string[]) {
    const identity = ['-c', 'user.name=A', '-c', 'user.email=a@example.test'];
    execFileSync('git', [...identity, ...args], { cwd: this.cwd, env: this.toolbox.workspace.env() });
  }

  commit() {
    this.git('add', '-A');
    this.git('commit', '-qm', 'Work');
  }

  async verdict(command: string, rules: Partial<Rules> = {}) {
    const ruling = await this.judge('bash', { command }, rules);
    return ruling.verdict === 'ask' && ruling.always ? 'always asks' : ruling.verdict;
  }

  async offer(command: string, prefixes: string[] = []) {
    const ruling = await this.judge('bash', { command }, { prefixes });
    if (ruling.verdict !== 'ask') throw new Error(`${command} does not ask`);
    return ruling.approval.always;
  }
}
