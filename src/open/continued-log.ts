// A transcript as a log of ours. Its own client scanned nothing, so its secrets are hidden on the way.

import { describeCall } from '../activity/describe-call';
import { redact } from '../agent/tools/secrets/api-key-redaction';
import { countPlaceholders, Hider } from '../agent/tools/secrets/hiding';
import type { ReplyBlock, UserBlock } from '../conversation/blocks';
import { Conversation } from '../conversation/conversation';
import type { Cut } from '../conversation/cuts';
import type { LogEvent, ReplyEvent, StartEvent } from '../conversation/events';
import type { Steps } from '../conversation/long-work';
import { runInSlices } from '../storage/pace';
import { continueAsLog } from '../transcripts/convert';
import type { Services } from './services';

/** Characters that are scanned between two chances to rest. */
const SLICE_LENGTH = 128_000;

/** Secrets go before the log's heads are made, since those cut text short and would keep a part of one. */
export async function continuedLog(services: Services, from: Conversation, start: StartEvent): Promise<LogEvent[]> {
  const keys = services.workspace ? services.toolbox().workspace.secrets() : [];
  const hiding = new EventHiding(await Hider.load(keys), keys, from.cwd);
  return continueAsLog(await runInSlices(hiding.conversation(from)), start);
}

class EventHiding {
  constructor(
    private readonly hider: Hider,
    private readonly keys: string[],
    private readonly cwd: string,
  ) {}

  *conversation(from: Conversation): Steps<Conversation> {
    const hidden = new Conversation(from.start);
    for (const event of from.events) {
      if (event.type !== 'start') hidden.apply(yield* this.event(event));
      yield;
    }
    return hidden;
  }

  private *event(event: LogEvent): Steps<LogEvent> {
    switch (event.type) {
      case 'prompt':
        return { ...event, body: { content: this.typed(event.body.content) } };
      case 'pin':
        return { ...event, text: event.text && redact(event.text, this.keys) };
      case 'reply':
        return yield* this.reply(event);
      case 'toolResult': {
        const { content, ...rest } = event.body;
        const body = { ...(yield* this.value(rest)), content: yield* this.blocks(content) };
        return { ...event, detail: yield* this.value(event.detail), body };
      }
      case 'note':
        return { ...event, body: yield* this.value(event.body) };
      case 'settings':
        return { ...event, title: yield* this.value(event.title) };
      case 'rewrite': {
        const cuts: Cut[] = [];
        for (const cut of event.cuts) cuts.push(yield* this.cut(cut));
        return { ...event, cuts };
      }
      default:
        return event;
    }
  }

  /** A call's target was cut short, perhaps inside a secret, so it is made again from the input. */
  private *reply(event: ReplyEvent): Steps<ReplyEvent> {
    const content = yield* this.blocks(event.body.content);
    const uses = content.filter((block) => block.type === 'tool_use');
    const calls = uses.map((use, index) => {
      const call = event.calls[index]!;
      const heldSecret = countPlaceholders(JSON.stringify(use.input)) > 0;
      return heldSecret ? { ...call, target: describeCall(use, this.cwd).target } : call;
    });
    return { ...event, calls: yield* this.value(calls), body: { content } };
  }

  private *cut(cut: Cut): Steps<Cut> {
    if (cut.type !== 'squash') return cut;
    const { prompts, ...rest } = cut.body;
    const body = { ...(yield* this.value(rest)), prompts: this.typed(prompts) };
    return { ...cut, title: yield* this.value(cut.title), body };
  }

  /** The user's own words lose only the API key. */
  private typed<Block extends UserBlock>(content: Block[]): Block[] {
    return content.map((block) => (block.type === 'text' ? { ...block, text: redact(block.text, this.keys) } : block));
  }

  /** Images are not scanned. Thinking is, since a remark that came as thinking is carried over. */
  private *blocks<Block extends UserBlock | ReplyBlock>(content: Block[]): Steps<Block[]> {
    const hidden: Block[] = [];
    for (const block of content) {
      if (block.type === 'text') hidden.push({ ...block, text: yield* this.text(block.text) });
      else if (block.type === 'thinking') hidden.push({ ...block, thinking: yield* this.text(block.thinking) });
      else hidden.push(block.type === 'tool_use' ? { ...block, input: yield* this.value(block.input) } : block);
    }
    return hidden;
  }

  /** Every string in it. Some secrets are known only by the name of their field. */
  private *value<Value>(value: Value, field?: string): Steps<Value> {
    if (typeof value === 'string') return (yield* this.text(value, field && `${field}=`)) as Value;
    if (typeof value !== 'object' || value === null) return value;
    const entries: [string, unknown][] = [];
    for (const [name, each] of Object.entries(value)) entries.push([name, yield* this.value(each, name)]);
    return (Array.isArray(value) ? entries.map(([, each]) => each) : Object.fromEntries(entries)) as Value;
  }

  private *text(text: string, before = ''): Steps<string> {
    const whole = before + text;
    let hidden = '';
    for (let from = before.length; from < whole.length; from += SLICE_LENGTH) {
      hidden += this.hider.hide(whole, from, Math.min(whole.length, from + SLICE_LENGTH));
      yield;
    }
    return hidden;
  }
}
