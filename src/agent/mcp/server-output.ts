// What a server says, as a tool's result.

import type { ImageBlock } from '../../conversation/blocks';
import { clip, messageOf, oneLine, plural } from '../../conversation/format';
import type { ToolOutput } from '../../recording';
import { imageOf } from '../tools/files/image-files';
import { withoutValues } from '../tools/secrets/hiding';
import { BoundedText, cutOutput } from '../tools/tool-output';
import type { CallResult, ServerTool } from './server-link';

/** Tools are given with their schemas while these stay within it. */
const SCHEMAS_LENGTH = 8_000;
const MOST_MATCHES = 5;
const SUMMARY_LENGTH = 100;
const INSTRUCTIONS_LENGTH = 2_000;
const MOST_IMAGES = 5;

/** All tools when they are few, and otherwise a line for each. With a query, the best matches in full. */
export function toolsText(tools: ServerTool[], instructions: string, query = ''): string {
  if (tools.length === 0) return 'This server has no tools.';
  const matches = bestMatches(tools, query);
  if (matches.length > 0)
    return [`${matches.length} of ${plural(tools.length, 'tool')}:`, ...matches.map(inFull)].join('\n\n');
  const whole = tools.map(inFull).join('\n\n');
  const lines = tools.map(({ name, description }) => `${name}: ${oneLine(description, SUMMARY_LENGTH)}`);
  return [
    query.trim() && 'No tool matches the query. These are all.',
    instructions && `The server says of itself:\n${wholeWords(instructions, INSTRUCTIONS_LENGTH)}`,
    whole.length <= SCHEMAS_LENGTH ? whole : `Give a tool's name as query for its input schema.\n${lines.join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function callOutput({ content, structuredContent, isError }: CallResult, secrets: string[]): ToolOutput {
  const images: ImageBlock[] = [];
  const texts = content.map((block) => {
    if (block['type'] !== 'image') return textIn(block);
    if (images.length === MOST_IMAGES) return '[A further image is left out.]';
    try {
      return `[Image ${images.push(imageOf('It', Buffer.from(String(block['data']), 'base64')).block)}]`;
    } catch (error) {
      return `[An image is left out. ${messageOf(error)}]`;
    }
  });
  // A server is meant to repeat this as text, but not all do.
  if (structuredContent !== undefined && !content.some(({ type }) => type === 'text'))
    texts.push(JSON.stringify(structuredContent));
  const output = serverOutput(texts.join('\n'), secrets, isError);
  return { ...output, content: [...output.content, ...images] };
}

export function serverOutput(text: string, secrets: string[], isError = false): ToolOutput {
  const kept = new BoundedText();
  kept.add(withoutValues(text, secrets));
  return cutOutput(kept.toString(), isError);
}

function textIn({ type, text, resource, uri, name }: Record<string, unknown>): string {
  if (typeof text === 'string') return text;
  if (type === 'resource_link') return `[Resource ${String(name)}: ${String(uri)}]`;
  const embedded = (resource ?? {}) as { uri?: string; text?: unknown };
  if (typeof embedded.text === 'string') return `[Resource ${embedded.uri}]\n${embedded.text}`;
  return `[Content of type ${String(type)} is left out, since it is not text.]`;
}

function inFull({ name, description, inputSchema = {} }: ServerTool): string {
  const schema = JSON.stringify(inputSchema, (key, value: unknown) => (key === '$schema' ? undefined : value));
  return `${name}: ${description}\nInput: ${schema}`;
}

function bestMatches(tools: ServerTool[], query: string): ServerTool[] {
  const named = tools.filter(({ name }) => name === query.trim());
  if (named.length > 0) return named;
  const words = query.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const hits = (text: string): number => words.filter((word) => text.toLowerCase().includes(word)).length;
  return tools
    .map((tool) => ({ tool, score: 3 * hits(tool.name) + hits(tool.description) }))
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score)
    .slice(0, MOST_MATCHES)
    .map(({ tool }) => tool);
}

/** Part of a secret could not be recognised. */
function wholeWords(text: string, length: number): string {
  return text.length <= length ? text : clip(text, length).replace(/\S{0,200}…$/, '…');
}
