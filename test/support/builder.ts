import { type ReplyBlock, textBlock } from '../../src/conversation/blocks';
import { Conversation } from '../../src/conversation/conversation';
import type { Cut } from '../../src/conversation/cuts';
import { FORMAT_VERSION, type LogEvent, type StartEvent } from '../../src/conversation/events';
import type { ReplyTurn } from '../../src/conversation/turn';
import { Recorder, type ToolOutput } from '../../src/recording';
import { eventOf } from './rewrites';

export interface ScriptedCall extends Partial<Omit<ToolOutput, 'content'>> {
  name: string;
  input: Record<string, unknown>;
  /** null leaves the call unanswered. */
  output?: string | null;
}

/** Makes a conversation turn by turn, a second apart. */
export class Builder {
  readonly conversation: Conversation;
  readonly recorder: Recorder;
  now = Date.UTC(2027, 0, 1);

  constructor(start: Partial<StartEvent> = {}) {
    this.conversation = new Conversation({
      type: 'start',
      at: this.now,
      version: FORMAT_VERSION,
      source: 'agent',
      cwd: '/project',
      model: 'claude-sonnet-5-6',
      tokens: 2_000,
      body: { system: 'You are a coding agent.', tools: [] },
      ...start,
    });
    this.recorder = new Recorder(this.conversation);
  }

  apply(...events: (LogEvent | Cut)[]) {
    for (const event of events) this.conversation.apply(eventOf(event, this.now));
    this.now += 1_000;
    return this;
  }

  prompt(text: string) {
    return this.apply(this.recorder.prompt([textBlock(text)], this.now));
  }

  answer(text: string, options: { thinking?: string } = {}) {
    return this.calls([], { ...options, text });
  }

  calls(calls: ScriptedCall[], { text, thinking }: { text?: string; thinking?: string } = {}) {
    const n = this.conversation.turns.length + 1;
    const content: ReplyBlock[] = [
      ...(thinking === undefined ? [] : [{ type: 'thinking' as const, thinking, signature: `signature-${n}` }]),
      ...(text ? [textBlock(text)] : []),
      ...calls.map(({ name, input }, index) => ({ type: 'tool_use' as const, id: `call_${n}_${index}`, name, input })),
    ];
    this.apply(this.recorder.reply(content, this.now));
    const turn = this.conversation.turn(n) as ReplyTurn;
    calls.forEach(({ name: _name, input: _input, output = 'Done.', ...rest }, index) => {
      if (output === null) return;
      const result = { isError: false, ...rest, content: [textBlock(output)] };
      this.conversation.apply(this.recorder.result(turn, turn.event.calls[index]!, result, this.now));
    });
    return this;
  }

  read(path: string, output = 'export const value = 1;', text?: string) {
    return this.calls([{ name: 'read', input: { path }, output }], { text });
  }

  edit(path: string, oldText = 'old', newText = 'new') {
    const input = { path, old_string: oldText, new_string: newText };
    return this.calls([{ name: 'edit', input, changes: [{ path, added: 1, removed: 1 }] }]);
  }

  bash(command: string, output = 'Done.', isError = false) {
    return this.calls([{ name: 'bash', input: { command }, output, isError }]);
  }
}
