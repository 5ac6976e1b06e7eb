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

export function textOf(blocks: readonly Block[]): string {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}
