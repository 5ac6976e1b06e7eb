// The host as a sidebar sees it: from a message in to the last message out, serialized.

import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { diskFiles } from '../src/agent/tools/files/text-files';
import { Catalog, DEFAULT_MODEL } from '../src/models/catalog';
import { textBlock } from '../src/conversation/blocks';
import { indexFrom } from '../src/conversation/context';
import type { Range } from '../src/conversation/parts';
import { snapRange } from '../src/conversation/range';
import type { ReplyTurn } from '../src/conversation/turn';
import { Host } from '../src/host/host';
import { undoOrRedo } from '../src/open/changes';
import { type Editor, Sidebar } from '../src/host/sidebar/sidebar';
import { DEFAULT_SETTINGS, type Services, systemClock } from '../src/open/services';
import type { Query, ToHost } from '../src/protocol';
import { parseAll, quantile, time } from './measure';

const ROUNDS = 5;
const STEPS = 200;
const READING_MS = 5_000;
const RANGE_TOKENS = 200_000;

export class Bench {
  readonly host: Host;
  private readonly sidebar: Sidebar;
  private rows = 0;
  private firstRowsAt = 0;
  private stall = 0;

  constructor(folder: string) {
    const settings = { ...DEFAULT_SETTINGS, model: DEFAULT_MODEL };
    const services = { catalog: new Catalog(), clock: systemClock, files: diskFiles, settings: () => settings };
    this.host = new Host(services as Services, join(folder, 'storage'));
    this.sidebar = new Sidebar(this.host, {} as Editor, (message) => {
      JSON.stringify(message);
      if (message.type === 'reset') this.rows = 0;
      if (message.type === 'state' && message.patch.notice?.level === 'error')
        throw new Error(message.patch.notice.text);
      if (message.type !== 'turns') return;
      this.rows += message.rows.length;
      this.firstRowsAt ||= performance.now();
    });
  }

  /** Medians, with parsing the same file timed in turn with opening it. */
  async open(path: string): Promise<{ parse: number; first: number; all: number }> {
    const runs: [number, number, number][] = [];
    for (let round = 0; round < ROUNDS; round++) {
      await this.host.showNone();
      const parse = await time(() => parseAll(path));
      this.firstRowsAt = 0;
      let start = 0;
      const all = await this.watched(async () => {
        start = performance.now();
        await this.host.openFile(path);
        while (this.rows < this.host.current.conversation.turns.length) await setImmediate();
      });
      runs.push([parse, this.firstRowsAt - start, all]);
    }
    const median = (column: number): number =>
      quantile(
        runs.map((run) => run[column]!),
        0.5,
      );
    return { parse: median(0), first: median(1), all: median(2) };
  }

  /** On the open conversation, which it changes. */
  async operations(): Promise<Record<string, number>> {
    const open = this.host.current;
    const last = open.conversation.turns.length;
    const p95 = async (step: (index: number) => unknown): Promise<number> => {
      const times: number[] = [];
      for (let index = 0; index < STEPS; index++) times.push(await time(() => step(index)));
      return quantile(times, 0.95);
    };
    await setTimeout(READING_MS);
    const result = {
      'first search, after five seconds': await this.search('refresh session error'),
      'extend a selection, p95': await p95((index) =>
        this.ask({ name: 'selection', ask: { from: 2, to: last - (index % 50) } }),
      ),
      'open a turn, p95': await p95((index) => this.ask({ name: 'turn', ask: { n: 1 + ((index * 7_919) % last) } })),
      picture: await this.watched(() => this.ask({ name: 'picture', ask: {} })),
      'preview of 200K tokens': await this.watched(() => this.post({ type: 'preview', range: this.middleRange() })),
      'the same, again': await this.watched(() => this.post({ type: 'preview', range: this.middleRange() })),
      'keystroke in the summary, p95': await p95((index) =>
        this.post({ type: 'editSummary', summary: 'The cause is in readConfig. '.repeat(1 + index / 4) }),
      ),
      apply: await this.watched(() => this.post({ type: 'apply', when: 'now' })),
      'append a turn, p95': await p95((index) => this.appendTurn(index)),
      undo: await this.watched(() => this.flushed(undoOrRedo(open, 'undo'))),
      '/compact preview': await this.watched(() => this.post({ type: 'send', text: '/compact', images: [] })),
    };
    await this.post({ type: 'cancelPreview' });
    return result;
  }

  search(query: string): Promise<number> {
    return this.watched(() => this.ask({ name: 'search', ask: { query } }));
  }

  /** The longest time that the event loop was held since this was last read. */
  takeStall(): number {
    const { stall } = this;
    this.stall = 0;
    return stall;
  }

  private middleRange(): Range {
    const { conversation } = this.host.current;
    const { context } = conversation;
    const start = context[indexFrom(context, Math.ceil(conversation.turns.length / 4))]!;
    const end = context.find((segment) => segment.end - start.end >= RANGE_TOKENS) ?? context.at(-1)!;
    return snapRange(conversation, { from: start.first, to: end.first })!;
  }

  private appendTurn(index: number): void {
    const open = this.host.current;
    open.append(
      open.recorder.reply(
        [{ type: 'tool_use', id: `bench_${index}`, name: 'read', input: { path: `src/${index}.ts` } }],
        open.now(),
      ),
    );
    const turn = open.conversation.turns.at(-1) as ReplyTurn;
    open.append(
      open.recorder.result(
        turn,
        turn.event.calls[0]!,
        { content: [textBlock('const a = 1;\n'.repeat(700))], isError: false },
        open.now(),
      ),
    );
    this.flushed();
  }

  private async watched(work: () => unknown): Promise<number> {
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    await setTimeout(2);
    const took = await time(work);
    await setTimeout(2);
    delay.disable();
    this.stall = Math.max(this.stall, delay.max / 1e6);
    return took;
  }

  private ask(query: Query): Promise<void> {
    return this.post({ type: 'query', id: 0, query });
  }

  private async post(message: ToHost): Promise<void> {
    this.flushed(await this.sidebar.receive(message));
  }

  /** Any direct message takes the pending patches out with it. */
  private flushed(_done?: void): void {
    this.host.emit('post', { type: 'streamEnd', channel: 'output' });
  }
}
