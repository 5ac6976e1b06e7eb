// A short conversation that sets each forecast beside its bill, through the product's own client, markers and squashes.

import { randomUUID } from 'node:crypto';
import { type ClientOptions, ModelClient, type ModelReply, type ModelRequest } from '../src/agent/api/client';
import { startEvent } from '../src/agent/start';
import { CacheModel } from '../src/cache/cache-model';
import { MINUTE } from '../src/cache/entries';
import { forecastUnchanged } from '../src/cache/forecast';
import { placeMarkers } from '../src/cache/markers';
import type { RequestForecast } from '../src/cache/cache-figures';
import { textBlock } from '../src/conversation/blocks';
import type { Context } from '../src/conversation/context';
import { Conversation } from '../src/conversation/conversation';
import { messageOf } from '../src/conversation/format';
import { memoryLog } from '../src/conversation/log';
import type { Lifetime, Range, Usage } from '../src/conversation/parts';
import { inOneGo } from '../src/conversation/long-work';
import { isAnswer, type ReplyTurn } from '../src/conversation/turn';
import { Engine } from '../src/engine';
import { Recorder } from '../src/recording';
import { commit } from '../src/rewrite/commit';
import { prepare, unlessRefused } from '../src/rewrite/prepare';

const READ_TOLERANCE = 0.02;
/** Wider, since the size of new text is only estimated. */
const DOLLAR_TOLERANCE = 0.25;
const MOST_STEPS = 3;

export interface SmokeOptions extends ClientOptions {
  model: string;
  /** Given only when the checks that take twelve minutes are wanted. */
  sleep?: (milliseconds: number) => Promise<void>;
}

type Figures = Partial<Pick<RequestForecast, 'cacheRead' | 'cacheWrite' | 'dollars'>>;

export interface Check {
  name: string;
  forecast?: Figures;
  billed?: Figures;
  passed: boolean;
  remark?: string;
}

interface Exchange {
  /** The cheaper renewal first. */
  forecasts: RequestForecast[];
  billed: Required<Pick<Figures, 'cacheRead' | 'cacheWrite'>> & Figures;
}

/** Stops at the first request that fails, and keeps the checks made until then. */
export async function runSmoke(options: SmokeOptions): Promise<{ checks: Check[]; dollars?: number }> {
  const smoke = new Smoke(options);
  await smoke
    .run()
    .catch((error: unknown) => smoke.checks.push({ name: 'Request', passed: false, remark: messageOf(error) }));
  return { checks: smoke.checks, dollars: smoke.cache.spent().dollars };
}

class Smoke {
  readonly checks: Check[] = [];
  readonly cache: CacheModel;
  private readonly conversation: Conversation;
  private readonly recorder: Recorder;
  private readonly client: ModelClient;
  private rounds = 0;

  constructor(private readonly options: SmokeOptions) {
    // Its own system prompt, so that it reads nothing that an earlier run cached.
    const rules = `This is test run ${randomUUID()}. Use no tool but read, and answer in a few words.`;
    this.conversation = new Conversation(
      startEvent({ at: options.now(), cwd: '/project', model: options.model, effort: 'low', rules }),
    );
    this.cache = new CacheModel(this.conversation, options.catalog);
    this.recorder = new Recorder(this.conversation);
    this.client = new ModelClient(options);
  }

  async run(): Promise<void> {
    await this.round();
    const middle = await this.round();
    const tail = await this.round();
    this.check('Next request', tail.first);
    this.check('Keep-warm', await this.keepWarm());
    this.squash(tail.range);
    this.check('Tail squash', (await this.round()).first);
    this.conversation.apply({ type: 'undo', at: this.options.now() });
    this.check('Undo', (await this.round()).first);
    this.squash(middle.range);
    const last = await this.round();
    this.check('Middle squash', last.first);
    this.checkDollars();

    const { sleep } = this.options;
    if (sleep) await this.checkOldEntry(last.range, sleep);
    this.check('One-hour marker on a five-minute prefix', (await this.round('1h')).first);
    if (!sleep) return;
    await sleep(6 * MINUTE);
    this.check('That entry, six minutes later', (await this.round()).first);
  }

  /** Keeps the end of the context alive for six minutes, then cuts at an entry that nothing has hit in that time. */
  private async checkOldEntry(range: Range, sleep: (milliseconds: number) => Promise<void>): Promise<void> {
    await this.round();
    await sleep(3 * MINUTE);
    await this.keepWarm();
    await sleep(3 * MINUTE);
    this.squash(range);
    const { first } = await this.round();
    this.check('Old entry', first, first.billed.cacheRead > 0 ? 'old entries stay warm' : 'old entries expire');
  }

  /** A prompt, the renewal of a file and an answer. `first` is the request for the prompt. */
  private async round(lifetime: Lifetime = '5m'): Promise<{ range: Range; first: Exchange }> {
    const { conversation, recorder } = this;
    const { now } = this.options;
    const from = conversation.turns.length + 1;
    const round = ++this.rounds;
    conversation.apply(recorder.prompt([textBlock(`Read limits-${round}.ts and name its last constant.`)], now()));
    const exchanges: Exchange[] = [];
    do {
      const { reply, ...exchange } = await this.send('agent', conversation.context, lifetime);
      exchanges.push(exchange);
      if (reply.content.length === 0) throw new Error(`The reply was empty (${reply.stopReason}). Run it again.`);
      conversation.apply(recorder.reply(reply.content, now(), reply.thinkingTokens));
      const turn = conversation.turns.at(-1) as ReplyTurn;
      for (const call of turn.event.calls) {
        conversation.apply(
          recorder.result(turn, call, { content: [textBlock(madeUpFile(round))], isError: false }, now()),
        );
      }
    } while (!isAnswer(conversation.turns.at(-1)) && exchanges.length < MOST_STEPS);
    return { range: { from, to: conversation.turns.length }, first: exchanges[0]! };
  }

  private async keepWarm(): Promise<Exchange> {
    const entry = this.cache.longest(this.options.now());
    if (!entry) throw new Error('The bills show no cached prefix, so this endpoint or model does not cache.');
    const { billed } = await this.send('keepWarm', this.conversation.context.slice(0, entry.index + 1), '5m');
    const dollars = this.inputDollars({
      input: 0,
      cacheRead: entry.tokens,
      cacheWrite5m: 0,
      cacheWrite1h: 0,
      output: 0,
    });
    return { forecasts: [{ cacheRead: entry.tokens, cacheWrite: 0, cachedThrough: 0, dollars }], billed };
  }

  private async send(
    purpose: ModelRequest['purpose'],
    context: Context,
    lifetime: Lifetime,
  ): Promise<Exchange & { reply: ModelReply }> {
    const { cache, conversation } = this;
    const now = this.options.now();
    const forecasts = forecastUnchanged(cache, now).renewals;
    const markers = placeMarkers(cache, now, { purpose, context, upkeep: false }).map((marker) => ({
      ...marker,
      lifetime,
    }));
    let billed: Exchange['billed'] = { cacheRead: 0, cacheWrite: 0 };
    const reply = await this.client.send(
      conversation,
      { purpose, context, markers },
      {
        onBilled: (request) => {
          const { usage } = request;
          conversation.apply(request);
          billed = {
            cacheRead: usage.cacheRead,
            cacheWrite: usage.cacheWrite5m + usage.cacheWrite1h,
            dollars: this.inputDollars(usage),
          };
        },
      },
    );
    return { forecasts, billed, reply };
  }

  private inputDollars(usage: Usage): number | undefined {
    return this.options.catalog.dollars(this.options.model, { ...usage, output: 0 });
  }

  private squash(range: Range): void {
    const engine = new Engine(memoryLog(this.conversation), this.options);
    const summary = 'The file holds only numeric limits.';
    // The cache is under test, so it is applied however little it frees.
    const prepared = unlessRefused(inOneGo(prepare(engine, [{ type: 'squash', ...range, summary, author: 'user' }])));
    commit(engine, { ...prepared, problem: undefined });
  }

  /** What is not read is written, so the read alone shows whether the cache behaved. */
  private check(name: string, { forecasts, billed }: Exchange, remark?: string): void {
    const met = forecasts.find(
      ({ cacheRead }) => Math.abs(cacheRead - billed.cacheRead) <= billed.cacheRead * READ_TOLERANCE,
    );
    const isCaching = billed.cacheRead > 0 || remark !== undefined;
    this.checks.push({ name, forecast: met ?? forecasts[0], billed, passed: met !== undefined && isCaching, remark });
  }

  private checkDollars(): void {
    const total = (side: 'forecast' | 'billed'): number =>
      this.checks.reduce((sum, check) => sum + (check[side]?.dollars ?? NaN), 0);
    const [forecast, billed] = [total('forecast'), total('billed')];
    const name = 'Forecast against bill';
    if (Number.isNaN(billed))
      return void this.checks.push({ name, passed: true, remark: 'not checked: the prices are unknown' });
    const passed = Math.abs(forecast - billed) <= billed * DOLLAR_TOLERANCE;
    this.checks.push({ name, forecast: { dollars: forecast }, billed: { dollars: billed }, passed });
  }
}

function madeUpFile(round: number): string {
  return Array.from(
    { length: 40 },
    (_, line) => `export const limitOfQueue${round}x${line} = computeLimit(options, ${line * 37});`,
  ).join('\n');
}
