// The real client with our plugin: in a terminal, or under a host that keeps its input open.

import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildPlugin as buildInto } from '../../scripts/plugin-bundle';
import { type ClaudeCode, installClaudeCode, program } from './claude-code';

const PATIENCE = 90_000;

/** Builds into a folder of its own, since the client writes into a plugin that it loads. */
export async function buildPlugin() {
  await installClaudeCode();
  const folder = mkdtempSync(join(tmpdir(), 'squashline-plugin-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  await buildInto(folder);
  return folder;
}

export async function until(isSo: () => unknown, otherwise: () => string = () => String(isSo)) {
  for (const end = Date.now() + PATIENCE; !(await isSo()); await sleep(50))
    if (Date.now() > end) throw new Error(`Waited in vain:\n${otherwise()}`);
}

/** The interactive client, in a tmux server of its own. */
export class Terminal {
  private constructor(private readonly socket: string) {}

  static async open(client: ClaudeCode, ...args: string[]) {
    const settled = { hasCompletedOnboarding: true, projects: { [client.project]: { hasTrustDialogAccepted: true } } };
    writeFileSync(join(client.home, '.claude.json'), JSON.stringify(settled));
    // A key would have to be approved first, and IS_DEMO skips a check of the network.
    const { ANTHROPIC_API_KEY: token, ...rest } = client.environment;
    const variables = Object.entries({ ...rest, ANTHROPIC_AUTH_TOKEN: token, IS_DEMO: '1', TERM: 'xterm' })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${value}`);
    const terminal = new Terminal(join(client.home, `tmux-${Date.now()}`));
    client.requests = [];
    const command = ['env', '-i', ...variables, program, '--permission-mode', 'default', ...args];
    terminal.tmux('-f', '/dev/null', 'new-session', '-d', '-x', '240', '-y', '200', '-c', client.project, ...command);
    await terminal.shows(/❯[^\n]*\n─{20}/);
    return terminal;
  }

  get screen() {
    return this.tmux('capture-pane', '-p', '-J');
  }

  async enter(text: string) {
    this.tmux('send-keys', '-l', text);
    await until(
      () => this.screen.split('❯').at(-1)!.includes(text.slice(-20)),
      () => this.screen,
    );
    // Enter straight after the text would count as part of a paste.
    await sleep(300);
    this.press('Enter');
  }

  press(key: string) {
    this.tmux('send-keys', key);
  }

  shows(pattern: RegExp) {
    return until(
      () => pattern.test(this.screen),
      () => `${pattern}\n${this.screen.replace(/\s*\n/g, '\n')}`,
    );
  }

  /** The client writes what is left of its transcript as it ends. */
  async close() {
    const pid = Number(this.tmux('display-message', '-p', '#{pane_pid}'));
    const isAlive = () => {
      try {
        return process.kill(pid, 0);
      } catch {
        return false;
      }
    };
    this.tmux('set-option', 'remain-on-exit', 'on');
    process.kill(pid, 'SIGTERM');
    await until(() => !isAlive() || this.tmux('display-message', '-p', '#{pane_dead}').trim() === '1');
    this.tmux('kill-server');
  }

  private tmux(...args: string[]) {
    return execFileSync('tmux', ['-u', '-S', this.socket, ...args], { encoding: 'utf8' });
  }
}

/** The headless client as the Agent SDK runs it. */
export class Hosted {
  readonly events: Record<string, any>[] = [];
  private readonly child;

  constructor(
    private readonly client: ClaudeCode,
    ...args: string[]
  ) {
    const streams = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
    client.requests = [];
    this.child = spawn(program, [...streams, ...args], { cwd: client.project, env: client.environment });
    createInterface(this.child.stdout).on('line', (line) => this.events.push(JSON.parse(line)));
    this.child.stderr.resume();
  }

  write(content: string) {
    this.child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
  }

  /** Resolves once a turn has ended with this result. */
  async send(content: string, expected: RegExp) {
    const from = this.events.length;
    const results = () => this.events.slice(from).flatMap(({ type, result }) => (type === 'result' ? result : []));
    this.write(content);
    await until(
      () => results().some((result) => expected.test(result)),
      () => results().join('\n'),
    );
  }

  ask(prompt: string) {
    this.client.script.push([{ type: 'text', text: 'The answer.' }]);
    return this.send(prompt, /The answer/);
  }

  /** The lines that plugins showed to the user. */
  get told(): string {
    return this.events.flatMap(({ subtype, text }) => (subtype === 'ui_log' ? text : [])).join('\n');
  }

  async close() {
    this.child.stdin.end();
    await until(() => this.child.exitCode !== null || this.child.signalCode !== null);
  }
}
