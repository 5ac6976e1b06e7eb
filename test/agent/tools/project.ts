import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { judge, type Rules } from '../../../src/agent/permissions/judge';
import { Toolbox, type ToolboxOptions } from '../../../src/agent/tools/toolbox';
import { textOf } from '../../../src/conversation/blocks';
import { Builder } from '../../support/builder';

export const KEY = 'made-up-key-0123456789';

/** A workspace in a temporary folder, beside a home folder and an `outside.txt`. Results go into its conversation. */
export class Project {
  readonly base = realpathSync.native(mkdtempSync(join(tmpdir(), 'squashline-tools-')));
  readonly cwd = join(this.base, 'project');
  readonly builder = new Builder({ cwd: this.cwd }).prompt('Do the work.');
  readonly conversation = this.builder.conversation;
  readonly toolbox: Toolbox;
  readonly problems: string[] = [];
  /** Where its rules, skills and servers are looked for. */
  readonly sources = {
    folders: [this.cwd],
    home: join(this.base, 'home'),
    env: {} as NodeJS.ProcessEnv,
    keys: [KEY],
    onProblem: (text: string) => void this.problems.push(text),
  };

  constructor(files: Record<string, string | Buffer> = {}, options: Partial<ToolboxOptions> = {}) {
    onTestFinished(() => rmSync(this.base, { recursive: true, force: true }));
    mkdirSync(this.cwd);
    this.write('../outside.txt', 'outside\n');
    this.write('../home/notes.txt', 'home\n');
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    const env = { PATH: process.env.PATH, HOME: join(this.base, 'home'), ...options.env };
    this.toolbox = new Toolbox({ cwd: this.cwd, secrets: () => [KEY], ...options, env });
  }

  path(path: string) {
    return join(this.cwd, path);
  }

  write(path: string, content: string | Buffer) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), content);
  }

  link(path: string, target: string) {
    symlinkSync(target, this.path(path));
  }

  text(path: string) {
    return readFileSync(this.path(path), 'utf8');
  }

  prepare(name: string, input: Record<string, unknown>) {
    return this.toolbox.prepare({ type: 'tool_use', id: 'call', name, input }, this.conversation);
  }

  async judge(name: string, input: Record<string, unknown>, rules: Partial<Rules> = {}) {
    return judge(await this.prepare(name, input), { mode: 'ask', prefixes: [], trusted: true, ...rules });
  }

  async call(
    name: string,
    input: Record<string, unknown>,
    signal = new AbortController().signal,
    onOutput = (_text: string) => {},
  ) {
    const { content, ...output } = await (await this.prepare(name, input)).run(signal, onOutput);
    this.builder.calls([{ name, input, output: textOf(content), ...output }]);
    return { ...output, content, text: textOf(content) };
  }

  async edit(path: string, old_string: string, new_string: string, replace_all?: boolean) {
    await this.call('read', { path });
    return this.call('edit', { path, old_string, new_string, replace_all });
  }
}
