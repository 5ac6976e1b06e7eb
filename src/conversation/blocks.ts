// The content blocks of the Messages API that a conversation holds.

export interface TextBlock {
  type: 'text';
  text: string;
}

export interface ImageBlock {
  type: 'image';
  source: { type: 'base64'; media_type: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'; data: string };
}

export type ThinkingBlock =
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'redacted_thinking'; data: string };

export interface ToolUseBlock {
  type: 'tool_use';
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export interface ToolResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  content: UserBlock[];
  is_error?: boolean;
}

export type UserBlock = TextBlock | ImageBlock;
export type ReplyBlock = TextBlock | ThinkingBlock | ToolUseBlock;
export type Block = UserBlock | ReplyBlock | ToolResultBlock;

export interface ToolDefinition {
  name: string;
  description: string;
  input_schema: { type: 'object'; properties: Record<string, unknown>; required?: string[] };
  eager_input_streaming?: boolean;
}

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
