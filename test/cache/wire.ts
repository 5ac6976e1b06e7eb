// A conversation whose requests the stand-in bills, with no HTTP and with the same token counts on both sides.

import { CacheModel } from '../../src/cache/cache-model';
import { Catalog } from '../../src/models/catalog';
import { expectedBill } from '../../src/cache/forecast';
import { type MarkerOptions, placeMarkers } from '../../src/cache/markers';
import type { Renewal } from '../../src/cache/cache-figures';
import { type Block, textBlock } from '../../src/conversation/blocks';
import { type Context, ORIGIN, totalsOf } from '../../src/conversation/context';
import { Conversation } from '../../src/conversation/conversation';
import type { Cut, Squash } from '../../src/conversation/cuts';
import { FORMAT_VERSION, type LogEvent } from '../../src/conversation/events';
import { appendMessage, conclusionMessages, messagesOf } from '../../src/conversation/messages';
import type { Marker, Range } from '../../src/conversation/parts';
import type { ReplyTurn } from '../../src/conversation/turn';
import { Recorder } from '../../src/recording';
import { planUpkeep } from '../../src/strategy/keep-warm';
import { type Reply, StandIn } from '../support/api/stand-in';
import { eventOf } from '../support/rewrites';

export const MINUTE = 60_000;

/** The text "#500" counts as 500 tokens, so that a large context stays small. */
const sized = (tokens: number) => `#${tokens}`;

function count(block: Block): number {
  const ofText = (text: string) => Number(/^#(\d+)$/.exec(text)?.[1] ?? 5);
  if (block.type === 'tool_result') return block.content.reduce((sum, inner) => sum + count(inner), 10);
  if (block.type === 'thinking') return ofText(block.thinking);
  return block.type === 'text' ? ofText(block.text) : 30;
}

const estimator = {
  text: (text: string) => count(textBlock(text)),
  blocks: (blocks: readonly Block[]) => blocks.reduce((sum, block) => sum + count(block), 0),
};

interface Options {
  renewal?: Renewal;
  upkeep?: boolean;
  model?: string;
  system?: number;
  catalog?: Catalog;
}

export class Wire {
  readonly api: StandIn;
  readonly conversation: Conversation;
  readonly cache: CacheModel;
  likelyCut: number | undefined;
  private readonly recorder: Recorder;

  constructor(private readonly options: Options = {}) {
    const { renewal, model = 'claude-opus-5-6', system = 3_000, catalog = new Catalog() } = options;
    this.api = new StandIn({ renewal, countTokens: (block) => count(block as Block) });
    const body = { system: sized(system), tools: [] };
    const start = { at: this.now, version: FORMAT_VERSION, cwd: '/project', model, tokens: system, body };
    this.conversation = new Conversation({ type: 'start', source: 'agent', ...start });
    this.cache = new CacheModel(this.conversation, catalog);
    this.recorder = new Recorder(this.conversation, () => estimator);
  }

  get now() {
    return this.api.now();
  }

  get lastTurn() {
    return this.conversation.turns.length;
  }

  apply(step: LogEvent | Cut) {
    const event = eventOf(step, this.now);
    const expected = event.type === 'rewrite' && expectedBill(this.cache, event, this.now);
    this.conversation.apply(expected ? { ...event, expected } : event);
    return this;
  }

  wait(minutes: number) {
    this.api.advance(minutes * MINUTE);
    return this;
  }

  prompt(tokens = 100) {
    return this.apply(this.recorder.prompt([textBlock(sized(tokens))], this.now));
  }

  /** One request, whose reply reads a file of each size. With none, it is an answer. */
  step(sizes: number[] = [], thinking = 0) {
    const reply = {
      thinking: thinking > 0 ? sized(thinking) : undefined,
      text: sized(50),
      calls: sizes.map(() => ({ name: 'read', input: { path: 'a.ts' } })),
    };
    const { usage, content } = this.send('agent', this.conversation.context, this.markers('agent'), reply);
    const blocks = content.map(
      ({ citations: _citations, caller: _caller, ...block }: Record<string, unknown>) => block,
    );
    this.apply(this.recorder.reply(blocks, this.now, thinking));
    const turn = this.conversation.turns.at(-1) as ReplyTurn;
    turn.event.calls.forEach((call, index) => {
      const output = { content: [textBlock(sized(sizes[index]!))], isError: false };
      this.apply(this.recorder.result(turn, call, output, this.now));
    });
    this.api.advance(5_000);
    return { ...usage, cacheWrite: usage.cacheWrite5m + usage.cacheWrite1h };
  }

  /** A prompt, then this many turns that each read a file. */
  work(turns: number, size: number, thinking = 0) {
    this.prompt();
    for (let n = 0; n < turns; n++) this.step([size], thinking);
    return this;
  }

  summarize() {
    return this.send('summary', this.conversation.context, this.markers('summary'), { text: sized(1_000) }).usage;
  }

  /** A pause with upkeep. Gives the requests that kept the cache warm. */
  pause(minutes: number) {
    const start = this.now;
    const end = start + minutes * MINUTE;
    const warmed = [];
    for (;;) {
      const step = planUpkeep(this.cache, this.now);
      if (step?.action !== 'warm' || step.at >= end) break;
      this.api.advance(step.at - this.now);
      const { usage } = this.send('keepWarm', step.context, step.markers);
      warmed.push({ minute: (this.now - start) / MINUTE, usage });
    }
    this.api.advance(end - this.now);
    return warmed;
  }

  draft({ from, to }: Range, tokens = 2_000): Squash {
    const id = this.conversation.nextId;
    const keepsPrompt = this.conversation.turn(from)!.kind === 'prompt';
    const body = { prompts: [], callId: `squash_${id}`, summary: 'Found.', ledger: sized(tokens - 40) };
    const size = estimator.blocks(conclusionMessages({ from, to, body }).flatMap(({ content }) => content));
    const head = { id, from, to, title: 'Found.', tokens: size, promptBlocks: 0, keepsPrompt, files: [] };
    return { type: 'squash', author: 'user', ...head, body };
  }

  squash(range: Range, tokens?: number) {
    const squash = this.draft(range, tokens);
    this.apply(squash);
    return squash;
  }

  markers(purpose: MarkerOptions['purpose']) {
    return placeMarkers(this.cache, this.now, {
      purpose,
      likelyCut: this.likelyCut,
      upkeep: this.options.upkeep ?? false,
    });
  }

  private send(purpose: MarkerOptions['purpose'], context: Context, markers: Marker[], reply: Reply = {}) {
    const { model, effort, start } = this.conversation;
    const messages = messagesOf(context, markers);
    if (purpose === 'summary') appendMessage(messages, { role: 'user', content: [textBlock(sized(400))] });
    const ttl = markers.find(({ key }) => key === ORIGIN.key)?.lifetime;
    const body = {
      model,
      max_tokens: purpose === 'keepWarm' ? 0 : 1_000,
      system: [{ ...textBlock(start.body.system), cache_control: ttl && { type: 'ephemeral', ttl } }],
      thinking: { type: 'adaptive', display: 'summarized' },
      output_config: effort && { effort },
      messages,
    };
    const message = this.api.answer(body, reply);
    const usage = {
      input: message.usage.input_tokens,
      cacheRead: message.usage.cache_read_input_tokens,
      cacheWrite5m: message.usage.cache_creation.ephemeral_5m_input_tokens,
      cacheWrite1h: message.usage.cache_creation.ephemeral_1h_input_tokens,
      output: message.usage.output_tokens,
    };
    this.apply({ type: 'request', at: this.now, purpose, model, effort, key: totalsOf(context).key, markers, usage });
    return { usage, content: message.content };
  }
}
