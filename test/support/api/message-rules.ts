// How messages and their blocks must follow one another.
import { reject } from './failure';
import type { Model } from './models';
import { blocksOf, isThinking, type Json, type MergedMessage } from './wire';

const BLOCKS_BY_ROLE: Record<string, string[]> = {
  user: ['text', 'image', 'tool_result'],
  assistant: ['text', 'thinking', 'redacted_thinking', 'tool_use'],
  system: ['text'],
};
const MAX_MESSAGES = 100_000;
const MAX_IMAGE_BYTES = 10 * 2 ** 20;

export function checkMessages(body: Json, merged: MergedMessage[], model: Model, countOnly: boolean): void {
  if (body.messages.length === 0) reject('messages', 'at least one message is required');
  if (body.messages.length > MAX_MESSAGES) reject('messages', `List should have at most ${MAX_MESSAGES} items`);
  blocksOf(body.system).forEach((block, index) => checkContent(block, `system.${index}`));
  body.messages.forEach(checkNotEmpty);
  checkRoles(merged, model, countOnly);
  for (const { role, blocks } of merged) {
    for (const { block, path } of blocks) {
      if (!BLOCKS_BY_ROLE[role]!.includes(block.type))
        reject(path, `\`${block.type}\` blocks cannot be in \`${role}\` messages`);
      checkContent(block, path);
    }
  }
  checkCalls(merged);
}

function checkNotEmpty({ role, content }: Json, index: number, messages: Json[]): void {
  const path = `messages.${index}`;
  if (isThinking(blocksOf(content).at(-1)))
    reject(path, 'The final block in an assistant message cannot be `thinking`.');
  if (content.length > 0) return;
  if (role === 'user') reject(path, 'user messages must have non-empty content');
  if (role !== 'assistant' || index < messages.length - 1) {
    reject(path, 'all messages must have non-empty content except for the optional final assistant message');
  }
}

function checkRoles(merged: MergedMessage[], model: Model, countOnly: boolean): void {
  merged.forEach(({ role, path }, index) => {
    if (role !== 'system') return;
    if (!model.takesSystemMessages) reject(path, "role 'system' is not supported on this model");
    if (merged[index - 1]?.role !== 'user') {
      reject(
        path,
        "role 'system' must follow a 'user' message or an 'assistant' message ending in a server tool result",
      );
    }
    if (merged[index + 1]?.role === 'user')
      reject(path, "role 'system' must precede an 'assistant' message or end the array");
  });
  if (merged[0]!.role !== 'user') reject('messages', 'first message must use the "user" role');
  if (merged.at(-1)!.role === 'assistant' && !model.takesPrefill && !countOnly) {
    reject('', 'This model does not support assistant message prefill. The conversation must end with a user message.');
  }
}

function checkContent(block: Json, path: string): void {
  if (block.type === 'text') {
    if (block.text === '' && block.cache_control) reject(path, 'cache_control cannot be set for empty text blocks');
    if (block.text === '') reject(path, 'text content blocks must be non-empty');
    if (!/\S/.test(block.text)) reject(path, 'text content blocks must contain non-whitespace text');
  } else if (block.type === 'image') {
    if (block.source.data === '') reject(path, 'image cannot be empty');
    if (block.source.data.length > MAX_IMAGE_BYTES) reject(path, 'image exceeds 10 MB maximum');
  } else if (block.type === 'tool_result') {
    if (block.is_error && !block.content?.length) reject(path, 'content cannot be empty if `is_error` is true');
    if (!Array.isArray(block.content)) return;
    block.content.forEach((inner: Json, index: number) => {
      if (inner.cache_control) reject(path, 'cache_control may not be specified within `tool_result.content`');
      checkContent(inner, `${path}.content.${index}`);
    });
  }
}

function checkCalls(merged: MergedMessage[]): void {
  const seen = new Set<string>();
  let open = new Set<string>();
  merged.forEach((message, index) => {
    checkAnswers(message, open, merged[index - 1]);
    open = new Set();
    for (const { block, path } of message.blocks) {
      if (block.type !== 'tool_use') continue;
      if (seen.has(block.id)) reject(path, '`tool_use` ids must be unique');
      seen.add(block.id);
      open.add(block.id);
    }
  });
  if (open.size > 0) rejectUnanswered(merged.at(-1)!, [...open]);
}

function checkAnswers(message: MergedMessage, calls: Set<string>, caller: MergedMessage | undefined): void {
  const answered = new Set<string>();
  const unanswered = new Set(calls);
  let leading = true;
  for (const { block, path } of message.blocks) {
    leading &&= block.type === 'tool_result';
    if (block.type !== 'tool_result') continue;
    const id = block.tool_use_id;
    if (!calls.has(id)) {
      reject(
        path,
        `unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}. Each \`tool_result\` block must have a corresponding \`tool_use\` block in the previous message.`,
      );
    }
    if (answered.has(id)) {
      reject(path, `each tool_use must have a single result. Found multiple \`tool_result\` blocks with id: ${id}`);
    }
    answered.add(id);
    if (leading) unanswered.delete(id);
  }
  if (unanswered.size > 0) rejectUnanswered(caller!, [...unanswered]);
}

function rejectUnanswered(caller: MergedMessage, ids: string[]): never {
  reject(
    caller.path,
    `\`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${ids.join(', ')}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`,
  );
}
