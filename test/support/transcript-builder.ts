import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Conversation } from '../../src/conversation/conversation';
import type { Log } from '../../src/conversation/log';
import type { Range } from '../../src/conversation/parts';
import { draftOfRange, eventOf } from './rewrites';

type Fields = Record<string, unknown>;

export interface RecordedCall {
  name: string;
  input: Fields;
  /** null leaves the call unanswered. */
  output?: string | null;
  isError?: boolean;
  details?: Fields;
}

/** Writes lines as Claude Code does: one for each block, a second apart, each naming its parent. */
export class TranscriptBuilder {
  readonly entries: Fields[] = [];
  /** The parent of the next line. Set it to an earlier uuid to rewind. */
  tip: string | null = null;
  now = Date.UTC(2027, 0, 1);
  model = 'claude-sonnet-5-6';
  promptTokens = 20_000;
  protected cached = 0;
  private count = 0;

  constructor(
    readonly sessionId = '00000000-0000-4000-8000-000000000000',
    private readonly common: Fields = {},
  ) {}

  line(fields: Fields) {
    const uuid = `${this.sessionId.slice(0, 24)}${String(++this.count).padStart(12, '0')}`;
    this.now += 1_000;
    this.promptTokens += Math.ceil(JSON.stringify((fields.message as Fields)?.content ?? '').length / 3);
    const { sessionId, tip: parentUuid } = this;
    const timestamp = new Date(this.now).toISOString();
    const link = { parentUuid, isSidechain: false, cwd: '/project', sessionId, version: '2.1.200', uuid, timestamp };
    this.entries.push({ ...link, ...this.common, ...fields });
    this.tip = uuid;
    return this;
  }

  unlinked(fields: Fields) {
    this.entries.push({ ...fields, sessionId: this.sessionId });
    return this;
  }

  user(content: string | Fields[], fields: Fields = {}) {
    return this.line({ type: 'user', message: { role: 'user', content }, ...fields });
  }

  attachment(attachment: Fields) {
    return this.line({ type: 'attachment', attachment });
  }

  /** `fields` go into the message. */
  reply(blocks: Fields[], fields: Fields = {}) {
    const written = this.promptTokens - this.cached;
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: this.cached,
      cache_creation_input_tokens: written,
      cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: written },
      output_tokens: 200,
    };
    this.cached = this.promptTokens;
    const message = {
      id: `msg_${this.count}`,
      role: 'assistant',
      model: this.model,
      stop_reason: null,
      usage,
      ...fields,
    };
    for (const block of blocks) this.line({ type: 'assistant', message: { ...message, content: [block] } });
    return this;
  }

  answer(text: string, options: { thinking?: string } = {}) {
    return this.calls([], { ...options, text });
  }

  /** Each result's parent is the line of its own call, so parallel calls look like forks. */
  calls(calls: RecordedCall[], { text, thinking }: { text?: string; thinking?: string } = {}) {
    const uses = calls.map(({ name, input }, index) => ({
      type: 'tool_use',
      id: `toolu_${this.count}_${index}`,
      name,
      input,
    }));
    this.reply([
      ...(thinking === undefined ? [] : [{ type: 'thinking', thinking, signature: `signature-${this.count}` }]),
      ...(text ? [{ type: 'text', text }] : []),
      ...uses,
    ]);
    const lines = this.entries.slice(this.entries.length - calls.length);
    calls.forEach(({ output = 'Done.', isError, details }, index) => {
      if (output === null) return;
      this.tip = lines[index]!.uuid as string;
      const result = { type: 'tool_result', tool_use_id: uses[index]!.id, content: output, is_error: isError };
      this.user([result], { toolUseResult: details });
    });
    return this;
  }

  read(path: string, output = 'export const value = 1;', options: { thinking?: string } = {}) {
    return this.calls([{ name: 'Read', input: { file_path: `/project/${path}` }, output }], options);
  }

  compact(summary: string, metadata: Fields = {}) {
    const compactMetadata = { trigger: 'manual', preTokens: this.promptTokens, ...metadata };
    this.promptTokens = 20_000;
    this.cached = 0;
    this.line({
      type: 'system',
      subtype: 'compact_boundary',
      parentUuid: null,
      logicalParentUuid: this.tip,
      compactMetadata,
    });
    return this.user(summary, { isCompactSummary: true });
  }

  /** The error of a request that followed `parentUuid` and was retried, written only now. */
  lateError(parentUuid: string) {
    const { timestamp } = this.entries.find(({ uuid }) => uuid === parentUuid)!;
    return this.line({ type: 'system', subtype: 'api_error', parentUuid, timestamp });
  }

  get text() {
    return this.entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
  }

  write(path = join(scratchFolder(), `${this.sessionId}.jsonl`)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, this.text);
    return path;
  }
}

/** Removed when the running test ends. */
export function scratchFolder() {
  // The temporary folder is a link on macOS, and has a short name on Windows. A child process reports the real one.
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'squashline-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function callsInContext({ context }: Conversation) {
  return context.flatMap((segment) =>
    segment.kind === 'turn' && segment.turn.kind === 'reply' ? segment.turn.event.calls.map(({ id }) => id) : [],
  );
}

export function squash(journal: Log, range: Range, summary = 'The summary.') {
  const { conversation } = journal;
  const draft = draftOfRange(conversation, range, 1_000_000);
  const event = draft.squash({ summary, author: 'user' });
  journal.append(eventOf(event, Date.UTC(2027, 0, 2)));
  return event;
}
