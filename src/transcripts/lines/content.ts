// A transcript's content as our blocks, with the user's own words kept apart from what the client added.

import { FOLDER_RULES, LOADED_SKILL } from '../../activity/claude-code/notes';
import { ATTACHED_FILE } from '../../compaction/ledger/file-facts';
import { type ImageBlock, type ReplyBlock, textBlock, type TextBlock, type UserBlock } from '../../conversation/blocks';
import { type Label, partText, startsWithTag } from './client-text';
import { type Entry, listOf, objectOf, stringOf } from './entry';
import { isBuilt, OUR_COMMAND, toolName } from './plugin-lines';

const IMAGE_TYPES = new Set<unknown>(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);
/** The client puts it beside the result of a search for tools. Other text beside a result is the user's comment. */
const TOOL_LOADED = /^Tools? loaded\.$/;
/** A button of the desktop client sends its instructions in this form. */
const BUTTON = /^<(create-pr)-command>[^]*<\/\1-command>\s*$/;
const COMMAND_TAG = /^\s*<command-(?:name|message)>/;

export function blocksOf(content: unknown): Entry[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content).map(objectOf);
}

/** Blank text is left out, and so is a block of a kind that we cannot send. */
export function replyBlocks(content: unknown): ReplyBlock[] {
  return blocksOf(content).flatMap((block): ReplyBlock[] => {
    switch (block.type) {
      case 'text':
        return nonBlank(block.text);
      case 'thinking':
        return [
          { type: 'thinking', thinking: stringOf(block.thinking) ?? '', signature: stringOf(block.signature) ?? '' },
        ];
      case 'redacted_thinking':
        return [{ type: 'redacted_thinking', data: stringOf(block.data) ?? '' }];
      case 'tool_use': {
        const id = stringOf(block.id);
        return id
          ? [{ type: 'tool_use', id, name: toolName(stringOf(block.name) ?? 'tool'), input: objectOf(block.input) }]
          : [];
      }
      default:
        return [];
    }
  });
}

export function resultBlocks(content: unknown): UserBlock[] {
  return blocksOf(content).flatMap((block): UserBlock[] =>
    block.type === 'text' ? nonBlank(block.text) : [imageOf(block) ?? textBlock(placeholder(block))],
  );
}

export interface UserContent {
  own: UserBlock[];
  notes: string[];
  /** The user's words are a slash command or a shell command. */
  isCommand: boolean;
}

/** The user-role content of an entry of any type, tool results aside. */
export function userContent(entry: Entry): UserContent {
  const parts: UserContent = { own: [], notes: [], isCommand: false };
  const { content, isTyped, label } = sourceOf(entry);
  const blocks = blocksOf(content);
  const hasResult = blocks.some(({ type }) => type === 'tool_result');
  const hasPlainText = blocks.some(({ text }) => typeof text === 'string' && /\S/.test(text) && !startsWithTag(text));
  for (const block of blocks) {
    if (block.type === 'tool_result') continue;
    const image = isTyped ? imageOf(block) : undefined;
    const text = stringOf(block.text) ?? '';
    if (image) parts.own.push(image);
    else if (block.type !== 'text') parts.notes.push(placeholder(block));
    else if (isTyped && !(hasResult && TOOL_LOADED.test(text))) addText(partText(text, label, hasPlainText), parts);
    else if (/\S/.test(text)) parts.notes.push(text.toWellFormed());
  }
  // Something was typed, so it is the last text, whatever it looks like.
  if (label === 'typed' && parts.own.length === 0 && parts.notes.at(-1)?.startsWith('<system-'))
    parts.own.push(textBlock(parts.notes.pop()!));
  return parts;
}

function sourceOf(entry: Entry): { content: unknown; isTyped: boolean; label?: Label } {
  const authored = (line: Entry, content: unknown): ReturnType<typeof sourceOf> =>
    isByUser(line) ? { content, isTyped: true, label: labelOf(line) } : { content, isTyped: false };
  if (entry.type === 'user') return authored(entry, objectOf(entry.message).content);
  if (entry.subtype === 'local_command') return { content: entry.content, isTyped: true };
  const attachment = objectOf(entry.attachment);
  if (attachment.type !== 'queued_command')
    return { content: attachmentTexts(attachment).map((text) => ({ type: 'text', text })), isTyped: false };
  if ((attachment.commandMode ?? 'prompt') === 'prompt') return authored(attachment, attachment.prompt);
  return { content: attachment.prompt, isTyped: false };
}

function labelOf({ origin, promptSource }: Entry): Label {
  if (promptSource === 'typed') return 'typed';
  return objectOf(origin).kind === 'human' ? 'human' : undefined;
}

function isByUser(line: Entry): boolean {
  const { isMeta, isCompactSummary, origin, promptSource, copyOf } = line;
  if (isMeta || isCompactSummary || promptSource === 'system' || isBuilt(line)) return false;
  const kind = objectOf(origin).kind ?? 'human';
  // With no terminal, the client gives a kept prompt the origin of the plugin that kept it.
  return kind === 'human' || (kind === 'plugin' && copyOf !== undefined && promptSource !== undefined);
}

/** An attachment is data that the client words for the model. These kinds hold text worth showing and finding. */
function attachmentTexts(attachment: Entry): (string | undefined)[] {
  const file = (lead: string, path: unknown, text: unknown): string | undefined =>
    stringOf(text) && `${lead}${stringOf(path) ?? ''}:\n${stringOf(text)}`;
  switch (attachment.type) {
    case 'file':
      return [file(ATTACHED_FILE, attachment.filename, objectOf(objectOf(attachment.content).file).content)];
    case 'edited_text_file':
      return [file('Changed file ', attachment.filename, attachment.snippet)];
    case 'nested_memory':
      return [file(FOLDER_RULES, attachment.path, objectOf(attachment.content).content)];
    case 'invoked_skills':
      return listOf(attachment.skills)
        .map(objectOf)
        .map(({ path, name, content }) => file(LOADED_SKILL, path ?? name, content));
    case 'hook_additional_context':
      return [listOf(attachment.content).map(stringOf).join('\n')];
    case 'skill_listing':
      return [stringOf(attachment.content)];
    default:
      return [];
  }
}

function addText({ own, notes }: { own: string; notes: string[] }, parts: UserContent): void {
  const button = BUTTON.exec(own)?.[1];
  const command = button ? `/${button}` : typedCommand(own);
  const isPlugins = OUR_COMMAND.test(command ?? '');
  for (const note of button || isPlugins ? [...notes, own] : notes) parts.notes.push(note);
  if (isPlugins) return;
  parts.isCommand ||= command !== undefined;
  parts.own.push(...nonBlank(command ?? own));
}

/** A command as the user typed it. */
function typedCommand(text: string): string | undefined {
  // The client writes nothing after the tags of a command.
  if (!/<\/(?:bash-input|command-\w+|skill-format)>$/.test(text.trimEnd())) return undefined;
  if (text.startsWith('<bash-input>')) return `!${inside(text, 'bash-input')}`;
  const name = COMMAND_TAG.test(text) ? inside(text, 'command-name') : '';
  return name ? `${name.startsWith('/') ? '' : '/'}${name} ${inside(text, 'command-args')}`.trimEnd() : undefined;
}

function inside(text: string, tag: string): string {
  const start = text.indexOf(`<${tag}>`);
  const end = text.lastIndexOf(`</${tag}>`);
  return start === -1 ? '' : text.slice(start + tag.length + 2, end === -1 ? undefined : end);
}

function nonBlank(text: unknown): TextBlock[] {
  return typeof text === 'string' && /\S/.test(text) ? [textBlock(text)] : [];
}

function imageOf(block: Entry): ImageBlock | undefined {
  const { media_type, data } = objectOf(block.source);
  if (block.type !== 'image' || !IMAGE_TYPES.has(media_type) || !stringOf(data)) return undefined;
  return { type: 'image', source: { type: 'base64', media_type, data } as ImageBlock['source'] };
}

function placeholder(block: Entry): string {
  const name = stringOf(block.tool_name) ?? stringOf(block.title);
  return `[${stringOf(block.type) ?? 'block'}${name ? `: ${name}` : ''}]`;
}
