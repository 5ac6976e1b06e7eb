// The content blocks of the Messages API that a conversation holds.

import * as z from 'zod';

export const TextBlock = z.object({ type: z.literal('text'), text: z.string() });
export type TextBlock = z.infer<typeof TextBlock>;

const ImageBlock = z.object({
  type: z.literal('image'),
  source: z.object({
    type: z.literal('base64'),
    media_type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
    data: z.string(),
  }),
});
export type ImageBlock = z.infer<typeof ImageBlock>;

const anyObject = z.record(z.string(), z.unknown());

export const UserBlock = z.discriminatedUnion('type', [TextBlock, ImageBlock]);
export type UserBlock = z.infer<typeof UserBlock>;

export const ReplyBlock = z.discriminatedUnion('type', [
  TextBlock,
  z.object({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  z.object({ type: z.literal('redacted_thinking'), data: z.string() }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: anyObject }),
]);
export type ReplyBlock = z.infer<typeof ReplyBlock>;
export type ThinkingBlock = Extract<ReplyBlock, { type: 'thinking' | 'redacted_thinking' }>;
export type ToolUseBlock = Extract<ReplyBlock, { type: 'tool_use' }>;

export interface ToolResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  content: UserBlock[];
  is_error?: boolean;
}

export type Block = UserBlock | ReplyBlock | ToolResultBlock;

export const ToolDefinition = z.object({
  name: z.string(),
  description: z.string(),
  input_schema: z.object({
    type: z.literal('object'),
    properties: anyObject,
    required: z.array(z.string()).optional(),
  }),
  eager_input_streaming: z.boolean().optional(),
});
export type ToolDefinition = z.infer<typeof ToolDefinition>;

export const COMPACT_SCOPE = 'compact_scope';

/** The API refuses a string that was cut inside a surrogate pair. */
export function textBlock(text: string): TextBlock {
  return { type: 'text', text: text.toWellFormed() };
}

export function isThinking(block: Block): block is ThinkingBlock {
  return block.type === 'thinking' || block.type === 'redacted_thinking';
}

export function saidBlock({ words, label }: { words: string; label: string }): TextBlock {
  return textBlock(`${words}\n[${label}]`);
}

export function textOf(blocks: readonly Block[]): string {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

/** What the model said to the user: its text, and the remarks between calls that newer models send as thinking. */
export function proseOf(content: readonly Block[]): string {
  const isRemark = remarkTest(content);
  return content
    .flatMap((block) => {
      if (block.type === 'text') return [block.text];
      return block.type === 'thinking' && isRemark(block) ? [block.thinking.trim()] : [];
    })
    .join('\n');
}

/** The readable thinking that `proseOf` leaves out. */
export function reasoningOf(content: readonly Block[]): string {
  const isRemark = remarkTest(content);
  return content
    .flatMap((block) => (block.type === 'thinking' && block.thinking && !isRemark(block) ? [block.thinking] : []))
    .join('\n\n');
}

const SIGNATURE_HEAD = /^(?:[A-Za-z\d+/]{4}){1,64}/;
/** The head of a signature is not encrypted. Newer ones name the kind of block there, after a tag and a length. */
const SIGNED_AS = { remark: 'B\tnarration', reasoning: 'B\bthinking' };

/**
 * No field marks a remark, and the API promises nothing about signatures. Where one does not tell, an empty block in
 * the same reply shows that reasoning was hidden, so that any text is a remark. In doubt, a block is reasoning.
 */
function remarkTest(content: readonly Block[]): (block: { thinking: string; signature: string }) => boolean {
  const hidesReasoning = content.some((block) => block.type === 'thinking' && block.thinking === '');
  return ({ thinking, signature }) => {
    if (!/\S/.test(thinking)) return false;
    const head = atob(SIGNATURE_HEAD.exec(signature)?.[0] ?? '');
    return head.includes(SIGNED_AS.remark) || (hidesReasoning && !head.includes(SIGNED_AS.reasoning));
  };
}
