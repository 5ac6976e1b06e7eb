// Writes a compaction as Claude Code 2.1.358 does when a plugin's hook answers it.

import type { Squash } from '../../src/conversation/cuts';
import { TranscriptBuilder } from '../support/transcript-builder';

type Line = Record<string, any>;

export const PLUGIN = { origin: { kind: 'plugin', name: 'squashline' } };

export const builtText = (role: string, text: string) => built(role, [{ type: 'text', text }]);

function built(role: string, content: Line[]): Line {
  return role === 'user'
    ? { type: role, message: { role, content }, rowSource: 'hook' }
    : { type: role, message: { role, content, model: '<synthetic>', stop_reason: 'stop_sequence' }, madeBy: 'other' };
}

export function conclusionLines({ from, to, body }: Squash) {
  const input = { summary: body.summary, discard_from: from, discard_to: to };
  return [
    built('assistant', [{ type: 'tool_use', id: body.callId, name: 'mcp__squashline__compact_scope', input }]),
    built('user', [{ type: 'tool_result', tool_use_id: body.callId, content: body.ledger }]),
    ...(body.prompts.length > 0 ? [built('user', body.prompts)] : []),
  ];
}

export const rebuilt = ({ type, message: { content } }: Line) =>
  typeof content === 'string' ? builtText(type, content) : built(type, content);

export class HookBuilder extends TranscriptBuilder {
  /** The messages that the client would send. */
  get context(): Line[] {
    const start = this.entries.findLastIndex(({ subtype }) => subtype === 'compact_boundary');
    return this.entries.slice(start + 1).filter(({ message }) => message);
  }

  announce(event: object) {
    const json = JSON.stringify(event);
    for (const [part, text] of [json.slice(0, 9), json.slice(9)].entries()) {
      const pluginRow = { plugin: 'squashline', name: 'squashline.rewrite', data: { part, parts: 2, text } };
      this.line({ type: 'system', subtype: 'informational', content: '', pluginRow });
    }
    return this;
  }

  /** A line with a uuid is copied, and any other is taken as built. */
  hook(lines: Line[], summary?: string) {
    const timestamp = new Date(this.now).toISOString();
    const compactMetadata = { trigger: 'manual' };
    const boundary = { parentUuid: null, logicalParentUuid: this.tip, compactMetadata };
    this.line({ type: 'system', subtype: 'compact_boundary', ...boundary });
    this.promptTokens = 20_000;
    this.cached = 0;
    if (summary) this.user(summary, { isCompactSummary: true, timestamp });
    for (const { uuid, parentUuid, ...line } of lines) {
      const isResult = line.message.content[0].type === 'tool_result';
      this.line({
        ...line,
        ...(line.type === 'user' ? PLUGIN : { message: { id: `built_${this.now}`, ...line.message, usage: {} } }),
        ...(uuid && { copyOf: line.copyOf ?? uuid }),
        ...(uuid && isResult && { parentUuid }),
      });
    }
    return this.attachment({ type: 'prompt_snapshot' });
  }
}
