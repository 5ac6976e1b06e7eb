// What a block says and how many tokens it takes, apart from how the JSON happens to spell it.
import { hash } from 'node:crypto';
import type { Model } from './models';
import { blocksOf, isObject, type Json } from './wire';

const BLOCK_OVERHEAD = 3;
const IMAGE_PATCH = 28;
const MAX_IMAGE_TOKENS = 4784;
const UNMEASURED_IMAGE_TOKENS = 1500;

export function digest(text: string): string {
  return hash('sha1', text, 'base64');
}

export function sortedJson(value: unknown): string {
  return JSON.stringify(value, (_key, inner) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
}

/** Free-form JSON is spelled by `json`, because its key order matters to the cache but not to a signature. */
export function spell(block: Json, json: (value: unknown) => string): string {
  switch (block.type) {
    case 'text':
      return `text ${block.text.length} ${block.text}`;
    case 'image':
      return `image ${block.source.media_type} ${block.source.data}`;
    case 'tool_use':
      return `tool_use ${block.id} ${block.name} ${json(block.input)}`;
    case 'tool_result': {
      const content = blocksOf(block.content).map((inner) => spell(inner, json));
      return `tool_result ${block.tool_use_id} ${Boolean(block.is_error)} ${content.join('\n')}`;
    }
    default:
      return `tool ${json({ ...block, cache_control: undefined })}`;
  }
}

export function countTokens(block: Json, model: Model): number {
  const ofText = (text: string) => Math.ceil(text.length / model.charsPerToken) + BLOCK_OVERHEAD;
  switch (block.type) {
    case 'text':
      return ofText(block.text);
    case 'thinking':
      return ofText(block.thinking);
    case 'image':
      return imageTokens(block.source);
    case 'tool_use':
      return ofText(block.name + JSON.stringify(block.input));
    case 'tool_result':
      return blocksOf(block.content).reduce((sum, inner) => sum + countTokens(inner, model), BLOCK_OVERHEAD);
    default:
      return ofText(spell(block, JSON.stringify));
  }
}

function imageTokens({ media_type, data }: Json): number {
  const header = Buffer.from(data.slice(0, 32), 'base64');
  if (media_type !== 'image/png' || header.length < 24) return UNMEASURED_IMAGE_TOKENS;
  const patches = (offset: number) => Math.ceil(header.readUInt32BE(offset) / IMAGE_PATCH);
  return Math.min(patches(16) * patches(20), MAX_IMAGE_TOKENS);
}
