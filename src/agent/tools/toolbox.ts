// Turns a call of a workspace tool into something that can be judged, shown and then run.

import { homedir } from 'node:os';
import { join } from 'node:path';
import { textBlock, textOf, type ToolUseBlock } from '../../conversation/blocks';
import type { Conversation } from '../../conversation/conversation';
import { messageOf } from '../../conversation/format';
import type { ToolOutput } from '../../recording';
import { isFileOfLoadedSkill } from '../skills/skill-reach';
import { stoppedBy } from '../stopping';
import { prepareBash } from './shell/bash';
import { ChangeTracker } from './shell/change-tracker';
import { parseForeground, parseInput } from './definitions';
import { prepareEdit } from './files/edit';
import { countPlaceholders, Hider } from './secrets/hiding';
import { isImage, requireRoomForImage } from './files/image-files';
import { cutOutput, textOutput } from './tool-output';
import { concernOf, locate, type Place } from './places';
import { read } from './files/read';
import { withoutRepeatedLines } from './files/repeated-lines';
import { glob, grep } from './search/search';
import { childEnvironment, redact, secretsOf } from './secrets/api-key-redaction';
import { chooseShell } from './shell/shell-choice';
import { diskFiles, type TextFiles } from './files/text-files';
import { type Facilities, hasTool, type ToolContext } from './tool';
import { listedTool } from './tool-list';
import type { PreparedCall, Workspace } from './workspace';

const READ_TIMEOUT_MS = 60_000;
const PLACEHOLDER_IN_COMMAND =
  'The command holds a placeholder for a secret that you cannot see, and could write it in place of the secret. Leave it out, or search for it with grep.';

export interface ToolboxOptions {
  cwd: string;
  otherFolders?: () => readonly string[];
  files?: TextFiles;
  shell?: string;
  /** From `findRipgrep`. Without it, searches are done in this process. */
  ripgrep?: string;
  env: NodeJS.ProcessEnv;
  secrets: () => string[];
}

export class Toolbox {
  readonly workspace: Workspace;
  private readonly tracker: ChangeTracker;

  constructor({
    cwd,
    otherFolders = () => [],
    files = diskFiles,
    shell,
    ripgrep,
    env,
    secrets: given,
  }: ToolboxOptions) {
    const secrets = (): string[] => secretsOf(given(), env);
    this.workspace = {
      cwd,
      otherFolders,
      files,
      ripgrep,
      shell: chooseShell(shell, env),
      home: env.HOME ?? homedir(),
      env: () => childEnvironment(env, secrets()),
      secrets,
    };
    this.tracker = new ChangeTracker(this.workspace);
  }

  /**
   * Has no side effect, and throws an Error whose message is for the model. The call's `run` never throws.
   * An edit is checked against the results in the conversation, so apply those of earlier calls first.
   */
  async prepare(block: ToolUseBlock, conversation: Conversation, facilities?: Facilities): Promise<PreparedCall> {
    const context = { ...facilities, workspace: this.workspace, conversation, callId: block.id };
    const call = await this.dispatch(block, context).catch(async (error: unknown) => {
      throw new Error(await this.hide(messageOf(error)));
    });
    return { ...call, run: (signal, onOutput) => this.run(call, signal, onOutput) };
  }

  /** For the user's own words, which lose only the API key. */
  redact(text: string): string {
    return redact(text, this.workspace.secrets());
  }

  /** For all other text that is sent, which also loses tokens and private keys. */
  async hide(text: string): Promise<string> {
    return (await Hider.load(this.workspace.secrets())).hide(text);
  }

  private async dispatch({ name, input }: ToolUseBlock, context: ToolContext): Promise<PreparedCall> {
    const { workspace, conversation } = context;
    const listed = listedTool(name);
    if (listed && hasTool(conversation, name)) return listed.prepare(input, context);
    switch (name) {
      case 'read': {
        const call = await this.reading(name, parseInput(name, input), read);
        if (isImage(call.subject)) requireRoomForImage(conversation);
        const concern = (await isFileOfLoadedSkill(context, call.place!)) ? undefined : call.concern;
        return { ...call, concern, condense: (text) => withoutRepeatedLines(conversation, call.subject, text) };
      }
      case 'grep':
        return this.reading(name, parseInput(name, input), grep);
      case 'glob':
        return this.reading(name, parseInput(name, input), glob);
      case 'edit':
      case 'write': {
        if (conversation.start.subagent) throw new Error('A subagent cannot edit. Put the change in your report.');
        const parsed = parseInput(name, input);
        return prepareEdit(workspace, conversation, await this.locate(parsed.path), parsed);
      }
      case 'bash': {
        const parsed = hasTool(conversation, 'job') ? parseInput(name, input) : parseForeground(input);
        if (countPlaceholders(parsed.command) > 0) throw new Error(PLACEHOLDER_IN_COMMAND);
        return prepareBash(context, this.tracker, parsed);
      }
      default:
        throw new Error(`There is no tool named "${name}". Use one of the tools that you were given.`);
    }
  }

  private async reading<Input extends { path?: string }>(
    tool: string,
    input: Input,
    perform: (workspace: Workspace, place: Place, input: Input, signal: AbortSignal) => Promise<ToolOutput>,
  ): Promise<PreparedCall> {
    const place = await this.locate(input.path ?? '.');
    const run = async (signal: AbortSignal): Promise<ToolOutput> => {
      const timeout = AbortSignal.timeout(READ_TIMEOUT_MS);
      return perform(this.workspace, place, input, AbortSignal.any([signal, timeout])).catch((error: unknown) => {
        throw timeout.aborted
          ? new Error(`Gave up after ${READ_TIMEOUT_MS / 1_000} seconds. Name a narrower path.`)
          : error;
      });
    };
    return { tool, access: 'read', subject: place.path, place, concern: concernOf(place, 'read'), run };
  }

  private async locate(path: string): Promise<Place> {
    if (path.includes('\0')) throw new Error('The path holds a NUL character. Send it as plain text.');
    const { workspace } = this;
    return locate(workspace, /^~(\/|$)/.test(path) ? join(workspace.home, path.slice(1)) : path);
  }

  private async run(call: PreparedCall, signal: AbortSignal, onOutput: (text: string) => void): Promise<ToolOutput> {
    let output: ToolOutput;
    try {
      signal.throwIfAborted();
      if (call.place && (await this.locate(call.place.absolute)).real !== call.place.real)
        throw new Error(`${call.subject} leads somewhere else than when it was checked. Make the call again.`);
      output = await call.run(signal, onOutput);
    } catch (error) {
      output = textOutput(signal.aborted ? stoppedBy(signal) : messageOf(error), true);
    }
    const hider = await Hider.load(this.workspace.secrets());
    const said = output.said?.map(({ words, label }) => ({ words: this.redact(words), label }));
    const content = output.content.map((block) => (block.type === 'text' ? textBlock(hider.hide(block.text)) : block));
    const whole = output.whole ? hider.hide(output.whole) : textOf(content);
    const brief = call.condense?.(whole) ?? whole;
    if (!output.whole && brief === whole) return { ...output, said, content };
    // Cut again once it is hidden, since the first cut can go through a secret.
    const sent = output.whole ? cutOutput(brief) : textOutput(brief);
    const images = content.filter(({ type }) => type === 'image');
    return { ...output, said, content: [...sent.content, ...images], whole: brief === whole ? sent.whole : whole };
  }
}
