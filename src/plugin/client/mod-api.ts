// The part of Claude Code's interface for plugin modules that we use.

interface ToolUse {
  tool_use_id: string;
  tool: string;
  input: Record<string, unknown>;
}

interface ToolResult {
  tool_use_id: string;
  text: string;
  isError: boolean;
}

/** One content block of the client's context. With its handle it is kept whole; without, it is built from its fields. */
export interface Row {
  role: 'user' | 'assistant';
  text: string;
  toolUses: ToolUse[];
  toolResults?: ToolResult[];
  handle?: string;
}

export interface CompactEvent {
  trigger: 'manual' | 'auto' | 'plugin' | 'precompute';
  instructions?: string;
  agentId?: string;
  messages: Row[];
}

export type Compacted = { messages: Row[] } | { skip: string };
export type ToolAnswer = { result: string; isEnd?: boolean } | { deny: string };
export type ToolEvent = { tool_use_id: string; agentId?: string } & Record<string, unknown>;

/** A line that is about to be stored. */
export type Appending = { uuid: string; door: string; agentId?: string; message: { content: unknown } };

export interface SessionUsage {
  context: { window: number; breakdown?: { isAutoCompactEnabled: boolean } };
  promptCache?: { expiresAt?: number; ttl: '5m' | '1h' };
}

type Tokens = Record<`${'input' | 'output' | 'cache_read_input' | 'cache_creation_input'}_tokens`, number>;
export type Forked = { isAnswered: true; text: string; usage: Tokens } | { isAnswered: false; reason: string };

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: object;
  isDeferred: boolean;
}

export interface CommandSpec {
  name: string;
  description: string;
  argumentHint?: string;
}

interface Appended {
  type: 'user' | 'system';
  content: { type: 'text'; text: string }[];
  name?: string;
  data?: unknown;
}

/** What a hook is handed as `$`. */
export interface ModApi {
  ui: { log(text: string, options?: { to: 'debug' }): void };
  model: { fork(request: { prompt: string }): Promise<Forked> };
  prompt: { submit(prompt: { text: string }): Promise<unknown> };
  tool: { register(tool: ToolSpec): Promise<unknown> };
  command: {
    register(command: CommandSpec): Promise<unknown>;
    run(command: { command: string; args: string }): Promise<{ text?: string }>;
  };
  session: {
    info(): Promise<{ transcriptPath: string }>;
    root(): Promise<string>;
    surfaces(): Promise<string[]>;
    usage(options?: { breakdown: 'summary' }): Promise<SessionUsage>;
    version(): Promise<{ version: string }>;
    append(row: { message: Appended }): Promise<{ deny?: string }>;
  };
  fs: {
    read(path: string): Promise<string>;
    read(path: string, range: { as: 'bytes'; offset: number; length: number }): Promise<{ base64: string }>;
    write(path: string, text: string): Promise<void>;
    rename(from: string, to: string): Promise<void>;
    remove(path: string): Promise<void>;
    exists(path: string): Promise<boolean>;
    list(path: string): Promise<{ name: string; kind: string }[]>;
  };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<void>;
  };
  clock: {
    sleep(milliseconds: number): Promise<void>;
    after(milliseconds: number, act: () => unknown): unknown;
    every(milliseconds: number, act: () => unknown): unknown;
  };
}

type Passed = Record<string, unknown>;
type Context = { additionalContext?: string[] };
type Origin = { origin: { kind: string } };

/** Each event that we hook, with its input and its result. */
interface Events {
  'session.start': [Passed, Passed];
  'session.end': [Passed, Passed];
  'session.load': [Passed, { skip?: string }];
  'session.append': [Appending, Passed];
  'session.compact': [CompactEvent, Compacted];
  'turn.start': [{ agentId?: string }, Passed];
  'turn.complete': [{ agentId?: string; reason: string }, Passed];
  'prompt.submit': [Origin & { turnId?: string; command?: unknown }, Passed];
  'tool.check': [Passed, { decision: 'allow' | 'ask' | 'deny'; reason?: string; rule?: string; hook?: string }];
  'tool.call': [ToolEvent, ToolAnswer];
  'tool.run': [ToolEvent, ToolAnswer];
  'command.run': [{ args: string }, { text: string; isTextDisplayOnly?: true }];
  'classic.SessionStart': [Passed, Context];
  'classic.UserPromptSubmit': [Passed, Context];
  'classic.PostToolBatch': [{ agent_id?: string; tool_calls: { tool_use_id: string }[] }, Context];
}

type Hook<Name extends keyof Events, More = unknown> = (
  $: ModApi,
  event: Events[Name][0],
  next: ((event: Events[Name][0]) => Promise<Events[Name][1]>) & More,
) => Events[Name][1] | Promise<Events[Name][1]>;

interface Hooked<Name extends keyof Events> {
  /** Answers in place of a hook that threw or ran out of time. */
  catch(handler: Hook<Name, { error: { message: string } }>): void;
}

type Step = { agentId?: string };

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): Hooked<Name>;
  <Name extends keyof Events>(name: Name, matcher: Passed, hook: Hook<Name>): Hooked<Name>;
  (name: 'turn.step', hook: ($: ModApi, step: Step, next: (step: Step) => AsyncGenerator) => AsyncGenerator): void;
}
