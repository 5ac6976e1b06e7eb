// What each event of format version 1 must hold.

import type { ImageBlock, ReplyBlock, TextBlock, ToolDefinition, UserBlock } from '../conversation/blocks';
import type * as Log from '../conversation/events';
import type { Fields } from './record';
import {
  anyObject,
  byType,
  type Check,
  count,
  flag,
  listOf,
  object,
  oneOf,
  optional,
  type Shape,
  text,
  within,
} from './shape';

const LAST_DATE = 8.64e15;
const at = within(LAST_DATE);
const tokens = within(Number.MAX_SAFE_INTEGER);
const maybeText = optional(text);
const maybeTexts = optional(listOf(text));
const maybeCount = optional(count);
const range = { from: count, to: count };
const effort = optional(oneOf<Log.Effort>({ low: true, medium: true, high: true, xhigh: true, max: true }));
const author = oneOf<Log.Author>({ digest: true, user: true, summarizer: true, agent: true, 'claude-code': true });
const seen = optional(listOf(object<Log.SeenFile>({ path: text, hash: text })));
const bill = object<Log.ExpectedBill['expire']>({ cacheRead: tokens, cacheWrite: tokens });

const call = object<Log.Call>({
  id: text,
  tool: text,
  kind: oneOf<Log.CallKind>({
    read: true,
    search: true,
    edit: true,
    test: true,
    build: true,
    lint: true,
    commit: true,
    review: true,
    plan: true,
    delegate: true,
    context: true,
    run: true,
  }),
  target: text,
  reads: maybeTexts,
  writes: maybeTexts,
  check: maybeText,
  openTodos: maybeCount,
  tokens: optional(tokens),
});

const marker = object<Log.Marker>({
  key: count,
  turn: count,
  tokens,
  lifetime: oneOf<Log.Lifetime>({ '5m': true, '1h': true }),
});

const usage = object<Log.Usage>({
  input: tokens,
  cacheRead: tokens,
  cacheWrite5m: tokens,
  cacheWrite1h: tokens,
  output: tokens,
  thinking: optional(tokens),
});

const head = byType<Log.LogEvent, 'body'>({
  start: {
    at,
    version: count,
    source: oneOf<Log.StartEvent['source']>({ agent: true, transcript: true, sample: true }),
    cwd: text,
    model: text,
    effort,
    tokens,
  },
  prompt: { at, turn: count, title: text, label: maybeText, tokens, blocks: count, images: maybeCount },
  reply: {
    at,
    turn: count,
    title: text,
    label: maybeText,
    tokens,
    thinkingTokens: tokens,
    textBlocks: count,
    thinkingBlocks: count,
    calls: listOf(call),
    binding: object<Log.Binding>({ prefix: count, afterThinking: count }),
  },
  toolStarted: { at, turn: count, callId: text },
  toolResult: {
    at,
    turn: count,
    callId: text,
    outcome: oneOf<Log.Outcome>({ ok: true, failed: true, denied: true, unknown: true }),
    detail: maybeText,
    tokens,
    changes: optional(listOf(object<Log.FileChange>({ path: text, added: maybeCount, removed: maybeCount }))),
    seen,
  },
  note: { at, turn: count, tokens, seen },
  request: {
    at,
    purpose: oneOf<Log.RequestEvent['purpose']>({ agent: true, summary: true, keepWarm: true }),
    model: text,
    effort,
    key: count,
    markers: listOf(marker),
    usage,
    missReason: maybeText,
  },
  squash: {
    at,
    ...range,
    id: count,
    author,
    title: text,
    reason: maybeText,
    tokens,
    promptBlocks: count,
    keepsPrompt: flag,
    absorbs: maybeText,
    files: listOf(text),
    expected: optional(object<Log.ExpectedBill>({ expire: bill, stayWarm: bill })),
  },
  restore: { at, conclusion: count },
  undo: { at },
  redo: { at },
  clear: { at, through: optional(count) },
  pin: { at, id: count, turn: count, text: maybeText },
  unpin: { at, id: count },
  proposal: { at, ...range, id: count, author, until: oneOf<Log.ProposalEvent['until']>({ review: true, cold: true }) },
  withdraw: { at, id: count },
  dismiss: { at, ...range },
  settings: { at, title: maybeText, model: maybeText, effort },
  dropThinking: { at },
  rewind: { at, abandoned: listOf(count), revived: listOf(count) },
});

const userContent = listOf(
  byType<UserBlock>({
    text: { text },
    image: { source: object<ImageBlock['source']>({ type: text, media_type: text, data: text }) },
  }),
);

const replyContent = listOf(
  byType<ReplyBlock>({
    text: { text },
    thinking: { thinking: text, signature: text },
    redacted_thinking: { data: text },
    tool_use: { id: text, name: text, input: anyObject },
  }),
);

const snapshot = object<Log.FileSnapshot>({
  folder: maybeText,
  madeFolders: optional(listOf(text)),
  path: text,
  before: (value) => (value === null ? undefined : text(value)),
  after: text,
});

const BODIES: { [Event in Extract<Log.LogEvent, { body: unknown }> as Event['type']]: Shape<Event['body']> } = {
  start: {
    system: text,
    tools: listOf(
      object<ToolDefinition>({
        name: text,
        description: text,
        input_schema: anyObject,
        eager_input_streaming: optional(flag),
      }),
    ),
  },
  prompt: { content: userContent },
  reply: { content: replyContent },
  toolResult: { content: userContent, isError: flag, whole: maybeText, snapshots: optional(listOf(snapshot)) },
  note: { text },
  squash: {
    prompts: listOf(byType<TextBlock>({ text: { text } })),
    callId: text,
    summary: text,
    ledger: text,
    kept: maybeTexts,
  },
  proposal: { summary: text, kept: maybeTexts },
};
const bodies = new Map<unknown, Check>(Object.entries(BODIES).map(([type, shape]) => [type, object<object>(shape)]));

/** Never touches the body. */
export function headProblem(event: object): string | undefined {
  const wrong = head(event);
  return wrong === undefined ? undefined : `"${wrong.slice(1)}" is missing or wrong`;
}

export function bodyProblem(event: Fields | Log.LogEvent, body: unknown): string | undefined {
  const wrong = bodies.get(event.type)?.(body);
  return wrong === undefined ? undefined : `"body${wrong}" is missing or wrong`;
}
