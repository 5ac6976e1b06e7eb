// The records that events are made of. Each is declared once, as a schema that also gives its type.

import * as z from 'zod';

export const count = z.int().min(0);
export const tokens = z.number().min(-Number.MAX_SAFE_INTEGER).max(Number.MAX_SAFE_INTEGER);
export const text = z.string();
export const texts = z.array(text);

/** Turn numbers, both included. */
export const Range = z.object({ from: count, to: count });
export type Range = z.infer<typeof Range>;

export const Effort = z.enum(['low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.infer<typeof Effort>;

const Lifetime = z.enum(['5m', '1h']);
export type Lifetime = z.infer<typeof Lifetime>;

/** What a tool call sets out to do, judged from its name and input. */
export const Call = z.object({
  id: text,
  tool: text,
  kind: z.enum([
    'read',
    'search',
    'edit',
    'test',
    'build',
    'lint',
    'commit',
    'review',
    'plan',
    'delegate',
    'context',
    'run',
  ]),
  /** One short line: the path, pattern or command. */
  target: text,
  reads: texts.optional(),
  writes: texts.optional(),
  /** Equal for two runs of the same test, build or lint. */
  check: text.optional(),
  /** Items still open, when the call sets a to-do list. */
  openTodos: count.optional(),
  /** The size of a `compact_scope` call, which can leave its turn. */
  tokens: tokens.optional(),
});
export type Call = z.infer<typeof Call>;
export type CallKind = Call['kind'];

export const Outcome = z.enum(['ok', 'failed', 'denied', 'unknown']);
export type Outcome = z.infer<typeof Outcome>;

/** The counts are lines, and are absent when the size cannot be told. */
export const FileChange = z.object({ path: text, added: count.optional(), removed: count.optional() });
export type FileChange = z.infer<typeof FileChange>;

/** A file as the agent last saw it. */
export const SeenFile = z.object({ path: text, hash: text });
export type SeenFile = z.infer<typeof SeenFile>;

/** A background job as a result or a note tells of it. Without `ending` it was running. */
export const JobNews = z.object({ id: count, ending: text.optional() });
export type JobNews = z.infer<typeof JobNews>;

/** The user's own words in answer to a call. The label says what they answer. */
export const Said = z.object({ words: text, label: text });
export type Said = z.infer<typeof Said>;

/** A file around one of the agent's edits. */
export const FileSnapshot = z.object({
  /** The folder that `path` is relative to. Format 1 has none. */
  folder: text.optional(),
  path: text,
  /** Null for a new file. */
  before: text.nullable(),
  after: text,
  /** The folders that were made for a new file, outermost first. */
  madeFolders: texts.optional(),
});
export type FileSnapshot = z.infer<typeof FileSnapshot>;

export const Usage = z.object({
  input: tokens,
  cacheRead: tokens,
  cacheWrite5m: tokens,
  cacheWrite1h: tokens,
  output: tokens,
  thinking: tokens.optional(),
});
export type Usage = z.infer<typeof Usage>;

export function promptSize(usage: Usage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite5m + usage.cacheWrite1h;
}

/** A cache marker, at the end of the segment with this key. The origin's key marks the system prompt. */
export const Marker = z.object({
  key: count,
  /** The turn that the segment starts at, or 0. */
  turn: count,
  /** The size of the prefix, as it was known when the request was made. */
  tokens,
  lifetime: Lifetime,
});
export type Marker = z.infer<typeof Marker>;

const CacheUse = z.object({ cacheRead: tokens, cacheWrite: tokens });

/** What the next request was expected to read and write, if old cache entries expire or stay warm. */
export const ExpectedBill = z.object({ expire: CacheUse, stayWarm: CacheUse });
export type ExpectedBill = z.infer<typeof ExpectedBill>;

/** What a reply's thinking is bound to. */
export const Binding = z.object({
  prefix: count,
  /** The last turn whose thinking the model saw, or 0. */
  afterThinking: count,
});
export type Binding = z.infer<typeof Binding>;

/** Who wrote a summary. `client` is the program that recorded a transcript. */
export const Author = z.enum(['digest', 'user', 'summarizer', 'agent', 'client']);
export type Author = z.infer<typeof Author>;

/** Names rules, a skill or a fact that the host has given. A later one with the same key replaces it. */
export const Gives = z.object({ key: text, hash: text });
export type Gives = z.infer<typeof Gives>;
