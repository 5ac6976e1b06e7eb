// A transcript's content as our blocks, with the user's own words kept apart from what the client added.

import { stripVTControlCharacters } from 'node:util';

import { ATTACHED_FILE } from '../../compaction/ledger/file-facts';
import { type ImageBlock, type ReplyBlock, textBlock, type TextBlock, type UserBlock } from '../../conversation/blocks';
import { type Entry, listOf, objectOf, stringOf } from './entry';

const IMAGE_TYPES = new Set<unknown>(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);
const REMINDER = 'system-reminder';
const CLIENT_TAG =
  /^\s*<(system-reminder|ide_\w+|local-command-\w+|bash-std(?:out|err)|[\w-]+-(?:notification|hook)|teammate-message)[\s>]/;
const CLIENT_SENTENCE = /^(?:\[Request interrupted by user[^\]\n]*\]\s*$|Caveat: The messages below were generated)/;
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
        return id ? [{ type: 'tool_use', id, name: stringOf(block.name) ?? 'tool', input: objectOf(block.input) }] : [];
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
  const { content, isTyped } = sourceOf(entry);
  for (const block of blocksOf(content)) {
    if (block.type === 'tool_result') continue;
    const image = isTyped ? imageOf(block) : undefined;
    if (image) parts.own.push(image);
    else if (block.type !== 'text') parts.notes.push(placeholder(block));
    else if (isTyped) splitText(stringOf(block.text) ?? '', parts);
    else parts.notes.push(...nonBlank(block.text).map(({ text }) => text));
  }
  return parts;
}

function sourceOf(entry: Entry): { content: unknown; isTyped: boolean } {
  if (entry.type === 'user') return { content: objectOf(entry.message).content, isTyped: isByUser(entry) };
  if (entry.subtype === 'local_command') return { content: entry.content, isTyped: true };
  const attachment = objectOf(entry.attachment);
  if (attachment.type !== 'queued_command') return { content: attachmentText(attachment), isTyped: false };
  return {
    content: attachment.prompt,
    isTyped: (attachment.commandMode ?? 'prompt') === 'prompt' && isByUser(attachment),
  };
}

function isByUser({ isMeta, isCompactSummary, origin, promptSource }: Entry): boolean {
  return !isMeta && !isCompactSummary && promptSource !== 'system' && (objectOf(origin).kind ?? 'human') === 'human';
}

/** An attachment is data that the client words for the model. These kinds hold text worth showing and finding. */
function attachmentText(attachment: Entry): string | undefined {
  const file = (lead: string, text: unknown): string | undefined =>
    stringOf(text) && `${lead}${stringOf(attachment.filename) ?? ''}:\n${stringOf(text)}`;
  switch (attachment.type) {
    case 'file':
      return file(ATTACHED_FILE, objectOf(objectOf(attachment.content).file).content);
    case 'edited_text_file':
      return file('Changed file ', attachment.snippet);
    case 'hook_additional_context':
      return listOf(attachment.content).map(stringOf).join('\n');
    case 'skill_listing':
      return stringOf(attachment.content);
    default:
      return undefined;
  }
}

function splitText(whole: string, parts: UserContent): void {
  let text = whole;
  for (let tag = CLIENT_TAG.exec(text); tag; tag = CLIENT_TAG.exec(text)) {
    const end = endOfElement(text, tag[1]!);
    parts.notes.push(stripVTControlCharacters(text.slice(0, end)).trim());
    text = text.slice(end).trimStart();
  }
  const reminder = text.trimEnd().endsWith(`</${REMINDER}>`) ? text.indexOf(`\n<${REMINDER}>`) : -1;
  if (reminder !== -1) {
    parts.notes.push(text.slice(reminder).trim());
    text = text.slice(0, reminder).trimEnd();
  }
  if (CLIENT_SENTENCE.test(text)) {
    parts.notes.push(text);
    return;
  }
  const command = typedCommand(text);
  parts.isCommand ||= command !== undefined;
  parts.own.push(...nonBlank(command ?? text));
}

/** Output and files can hold a closing tag, so text after one is taken for the user's only where the client puts it. */
function endOfElement(text: string, tag: string): number {
  const closing = `</${tag}>`;
  if (tag !== REMINDER && !tag.startsWith('ide_')) return text.length;
  const at = tag === REMINDER ? text.indexOf(closing) : text.lastIndexOf(closing);
  return at === -1 ? text.length : at + closing.length;
}

/** A command as the user typed it. */
function typedCommand(text: string): string | undefined {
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
