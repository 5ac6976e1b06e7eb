// The whole host without an editor: a real log, real tools and the real SDK, against the stand-in and its clock.

import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';
import { ModelClient } from '../../src/agent/api/client';
import { type PoolOptions, ServerPool } from '../../src/agent/mcp/server-pool';
import { diskFiles } from '../../src/agent/tools/files/text-files';
import { Toolbox } from '../../src/agent/tools/toolbox';
import { Catalog, DEFAULT_MODEL } from '../../src/models/catalog';
import type { Range } from '../../src/conversation/parts';
import { Host } from '../../src/host/host';
import { Sidebar } from '../../src/host/sidebar/sidebar';
import { stateOf } from '../../src/host/sidebar/state';
import { type Clock, DEFAULT_SETTINGS, type Settings } from '../../src/open/services';
import type { Decision, Queries, Query, ToHost, ToWebview } from '../../src/protocol';
import { type Reply, StandIn } from './api/stand-in';
import { writeFiles } from './editor/sandbox';

/** A retry's wait passes at once. Other timers fire when a test moves the clock. */
class TestClock implements Clock {
  private readonly timers = new Set<{ at: number; fire: () => void }>();
  readonly waits: number[] = [];

  constructor(private readonly api: StandIn) {}

  now() {
    return this.api.now();
  }

  sleep(milliseconds: number, signal: AbortSignal, isRetry = false) {
    return new Promise<void>((resolve, reject) => {
      const timer = { at: this.now() + milliseconds, fire: resolve };
      if (isRetry) return resolve(void this.waits.push(milliseconds));
      this.timers.add(timer);
      signal.addEventListener('abort', () => {
        this.timers.delete(timer);
        reject(new Error('Aborted'));
      });
    });
  }

  /** Fires the next timer that is due by `end`, moving the clock to it. */
  fireNext(end: number) {
    const [timer] = [...this.timers].filter(({ at }) => at <= end).toSorted((a, b) => a.at - b.at);
    if (!timer) return false;
    this.api.advance(Math.max(0, timer.at - this.now()));
    this.timers.delete(timer);
    timer.fire();
    return true;
  }
}

interface Options {
  files?: Record<string, string>;
  settings?: Partial<Settings>;
  api?: Parameters<typeof StandIn.start>[0];
  idleTimeout?: number;
  showsProposals?: boolean;
  patience?: PoolOptions['patience'];
  env?: Record<string, string>;
}

export class Harness {
  readonly root = realpathSync.native(mkdtempSync(join(tmpdir(), 'squashline-')));
  /** A change counts from the next restart. */
  workspace = join(this.root, 'project');
  otherFolders: string[] = [];
  readonly settings: Settings;
  readonly clock: TestClock;
  readonly catalog = new Catalog();
  readonly posted: ToWebview[] = [];
  key: string | undefined;
  /** Answers each approval; without it they wait. */
  decide: ((approval: { tool: string; subject: string }) => Decision) | undefined = () => ({ allow: true });
  host!: Host;
  private sidebar!: Sidebar;
  private inFlight = 0;

  private constructor(
    readonly api: StandIn,
    private readonly options: Options,
  ) {
    this.key = api.key;
    this.clock = new TestClock(api);
    this.settings = { ...DEFAULT_SETTINGS, model: DEFAULT_MODEL, ...options.settings };
    writeFiles(this.workspace, { 'README.md': '# Project\n', ...options.files });
    this.boot();
  }

  /** Closes itself when the test ends. */
  static async start(options: Options = {}) {
    const harness = await Harness.open(options);
    onTestFinished(() => harness.close());
    return harness;
  }

  static async open(options: Options = {}) {
    const harness = new Harness(await StandIn.start(options.api), options);
    if (options.api?.window) await harness.client()!.learnModels();
    await harness.post({ type: 'ready' });
    return harness;
  }

  get conversation() {
    return this.host.current.conversation;
  }

  get state() {
    return stateOf(this.host);
  }

  get requests() {
    return this.api.requests.filter(({ kind }) => kind === 'message');
  }

  /** The messages of the latest request, as JSON. */
  get lastSent() {
    return JSON.stringify(this.requests.at(-1)!.body.messages);
  }

  post(message: ToHost) {
    return this.sidebar.receive(message);
  }

  /** Sends a prompt, with the replies that it gets, and waits for the agent to finish. */
  say(text: string, ...replies: Parameters<StandIn['script']>) {
    this.api.script(...replies);
    return this.post({ type: 'send', text, images: [] });
  }

  async squash(range: Range, summary?: string) {
    await this.post({ type: 'preview', range });
    if (summary) await this.post({ type: 'editSummary', summary });
    await this.post({ type: 'apply', when: 'now' });
  }

  async ask<Name extends keyof Queries>(name: Name, ask: Queries[Name]['ask']) {
    await this.post({ type: 'query', id: 0, query: { name, ask } as Query });
    const reply = this.posted.findLast((message) => message.type === 'answer')!;
    if (reply.error) throw new Error(reply.error);
    return reply.answer as Queries[Name]['answer'];
  }

  /** Lets time pass, with every timer firing when it is due. */
  async wait(milliseconds: number) {
    const end = this.clock.now() + milliseconds;
    while (this.clock.fireNext(end)) {
      do for (let tick = 0; tick < 3; tick++) await setImmediate();
      while (this.inFlight > 0 || this.host.shown?.['pauses']['acting']);
    }
    this.api.advance(end - this.clock.now());
  }

  async question() {
    return vi.waitUntil(() => this.host.shown?.question, { timeout: 30_000, interval: 5 });
  }

  /** As a window reload does. */
  async restart() {
    const { path } = this.host.current;
    this.sidebar.dispose();
    await this.host.close();
    this.boot();
    await this.host.openFile(path);
    await this.post({ type: 'ready' });
  }

  async close() {
    this.sidebar.dispose();
    await this.host.close();
    await this.api.close();
    rmSync(this.root, { recursive: true, force: true });
  }

  private client() {
    if (!this.key) return undefined;
    const { catalog, api, options } = this;
    const client = new ModelClient({
      apiKey: this.key,
      baseUrl: api.url,
      catalog,
      now: api.now,
      idleTimeout: options.idleTimeout,
    });
    const send = client.send.bind(client);
    client.send = (...args) => {
      this.inFlight++;
      return send(...args).finally(() => this.inFlight--);
    };
    return client;
  }

  private boot() {
    const env = { PATH: process.env.PATH, HOME: join(this.root, 'home'), ...this.options.env };
    const isRetry = (wait: number) => {
      return host.all.some(
        ({ activity }) => activity.state === 'retrying' && activity.until === this.clock.now() + wait,
      );
    };
    const host: Host = (this.host = new Host(
      {
        workspace: this.workspace,
        otherFolders: () => this.otherFolders,
        catalog: this.catalog,
        files: diskFiles,
        showsProposals: this.options.showsProposals ?? true,
        clock: { now: () => this.clock.now(), sleep: (wait, signal) => this.clock.sleep(wait, signal, isRetry(wait)) },
        settings: () => this.settings,
        client: async () => this.client(),
        toolbox: () =>
          new Toolbox({
            cwd: this.workspace,
            otherFolders: () => this.otherFolders,
            env,
            secrets: () => [this.api.key],
          }),
        allowPrefix: (prefix) => (this.settings.prefixes = [...this.settings.prefixes, prefix]),
        setApprovalMode: (mode) => (this.settings.approvalMode = mode),
        servers: new ServerPool({
          rules: () => this.settings.prefixes,
          allow: (rule) => (this.settings.prefixes = [...this.settings.prefixes, rule]),
          patience: this.options.patience,
        }),
        problems: () => 'src/a.ts:1: Error: missing semicolon',
      },
      join(this.root, 'storage'),
    ));
    host.on('changed', () => {
      const question = host.shown?.question;
      if (question && this.decide) question.answer(this.decide(question.approval));
    });
    this.sidebar = new Sidebar(host, {} as never, (message) => this.posted.push(structuredClone(message)));
  }
}

export const call = (name: string, input: Record<string, unknown>, rest: Reply = {}): Reply => ({
  thinking: `About to use ${name}.`,
  calls: [{ name, input }],
  ...rest,
});

export const answer = (text = 'Done.'): Reply => ({ thinking: 'Ready to answer.', text });

/** Source files of about 3,000 tokens each, named src/part1.ts and so on. */
export function largeFiles(count: number, lines = 200) {
  const file = (n: number) =>
    Array.from({ length: lines }, (_, line) => `export const part${n}Value${line} = compute(${n}, ${line});`).join(
      '\n',
    );
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`src/part${index + 1}.ts`, file(index + 1)]));
}

export const readParts = (...numbers: number[]) => numbers.map((n) => call('read', { path: `src/part${n}.ts` }));
