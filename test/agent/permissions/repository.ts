import type { Rules } from '../../../src/agent/permissions/judge';
import { git } from '../../support/git';
import { Project } from '../tools/project';

/** A project whose files are committed. */
export class Repository extends Project {
  constructor(files: Record<string, string> = {}, env: NodeJS.ProcessEnv = {}) {
    super({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'src/a.ts': '', ...files }, { env });
    this.git('init', '-q');
    this.commit();
  }

  git(...args: string[]) {
    git(this.cwd, ...args);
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
