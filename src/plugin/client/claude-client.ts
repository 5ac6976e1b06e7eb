// What the plugin asks of Claude Code. `register.ts` makes one from each hook's `$`.

import type { CommandSpec, Forked, SessionUsage, ToolSpec } from './mod-api';

export interface Client {
  version(): Promise<string>;
  transcriptPath(): Promise<string>;
  projectFolder(): Promise<string>;
  /** Somebody is watching: a terminal, an editor or an app. */
  hasScreen(): Promise<boolean>;
  usage(): Promise<SessionUsage>;
  compactsByItself(): Promise<boolean>;
  /** The share of the window, in percent, at which it does, where that has been overridden. */
  threshold(): Promise<string | undefined>;
  setThreshold(percent: string | undefined): Promise<void>;
  runCompact(instructions: string): Promise<unknown>;
  addTool(tool: ToolSpec): Promise<unknown>;
  addCommand(command: CommandSpec): Promise<unknown>;
  /** A line that the model never reads. */
  tellUser(text: string): void;
  /** With the next request, and marked as the plugin's. */
  tellModel(text: string): Promise<unknown>;
  /** Starts a turn, with a prompt that is marked as the plugin's. */
  prompt(text: string): Promise<unknown>;
  /** Stores data in the transcript. */
  record(data: unknown): Promise<{ deny?: string }>;
  /** Adds a line to the transcript where the conversation now stands. */
  markRewind(): Promise<unknown>;
  /** One request with the conversation and this prompt, which the conversation does not keep. */
  fork(prompt: string): Promise<Forked>;
  read(path: string): Promise<string>;
  readBase64(path: string, offset: number, length: number): Promise<string>;
  /** A new file is its owner's alone. */
  write(path: string, text: string): Promise<void>;
  rename(from: string, to: string): Promise<void>;
  remove(path: string): Promise<void>;
  exists(path: string): Promise<boolean>;
  list(path: string): Promise<{ name: string; kind: string }[]>;
  sleep(milliseconds: number): Promise<void>;
  /** Once the hook has returned. */
  later(act: () => Promise<unknown>, milliseconds?: number): void;
  every(milliseconds: number, act: () => Promise<unknown>): void;
}
