// Plays a scripted conversation into events, with the requests and cache use that it would have had.

import { CacheModel } from '../cache/cache-model';
import { Catalog } from '../models/catalog';
import { placeMarkers } from '../cache/markers';
import { type ReplyBlock, textBlock } from '../conversation/blocks';
import { totalsOf } from '../conversation/context';
import { Conversation } from '../conversation/conversation';
import type { StartEvent } from '../conversation/events';
import type { FileChange } from '../conversation/parts';
import type { ReplyTurn } from '../conversation/turn';
import { Recorder } from '../recording';

export interface SimulatedCall {
  name: string;
  input: Record<string, unknown>;
  output: string;
  isError?: boolean;
  changes?: FileChange[];
}

const LATENCY_MS = 2_500;
const MS_PER_OUTPUT_TOKEN = 18;
const TOOL_MS = 1_500;
const TYPING_MS = 45_000;

export class Simulation {
  readonly conversation: Conversation;
  readonly recorder: Recorder;
  readonly cache: CacheModel;
  now: number;

  constructor(start: StartEvent) {
    this.conversation = new Conversation(start);
    this.recorder = new Recorder(this.conversation);
    this.cache = new CacheModel(this.conversation, new Catalog());
    this.now = start.at;
  }

  pause(minutes: number): void {
    this.now += minutes * 60_000;
  }

  prompt(text: string): void {
    this.now += TYPING_MS;
    this.conversation.apply(this.recorder.prompt([textBlock(text)], this.now));
  }

  /** With no calls, it is an answer. */
  reply(text: string, ...calls: SimulatedCall[]): void {
    const { conversation, recorder } = this;
    const n = conversation.turns.length + 1;
    const content: ReplyBlock[] = text ? [textBlock(text)] : [];
    for (const { name, input } of calls) {
      content.push({ type: 'tool_use', id: `simulated_${n}_${content.length}`, name, input });
    }
    this.request(recorder.estimator.blocks(content));
    conversation.apply(recorder.reply(content, this.now));

    const turn = conversation.turn(n) as ReplyTurn;
    for (const [index, { output, isError = false, changes }] of calls.entries()) {
      const call = turn.event.calls[index]!;
      conversation.apply({ type: 'toolStarted', at: this.now, turn: n, callId: call.id });
      this.now += TOOL_MS;
      conversation.apply(recorder.result(turn, call, { content: [textBlock(output)], isError, changes }, this.now));
    }
  }

  private request(output: number): void {
    const { conversation, cache, now: at } = this;
    const markers = placeMarkers(cache, at, { purpose: 'agent', upkeep: false });
    const { cachedTokens, expiresAt = at } = cache.state(at);
    const cacheRead = expiresAt > at ? Math.min(cachedTokens, conversation.contextTokens) : 0;
    const cacheWrite5m = conversation.contextTokens - cacheRead;
    conversation.apply({
      type: 'request',
      at,
      purpose: 'agent',
      model: conversation.model,
      key: totalsOf(conversation.context).key,
      markers: markers.map((marker) => ({ ...marker, lifetime: '5m' })),
      usage: { input: 0, cacheRead, cacheWrite5m, cacheWrite1h: 0, output },
    });
    this.now += LATENCY_MS + output * MS_PER_OUTPUT_TOKEN;
  }
}
