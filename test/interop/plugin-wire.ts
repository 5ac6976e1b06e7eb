// Scripted replies for the client with our plugin, and what to look for in its requests.

import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ClaudeCode, WireBlock, WireRequest } from './claude-code';

const SCOPE = 'mcp__squashline__compact_scope';

export const say = (text: string): WireBlock => ({ type: 'text', text });
export const thought = (): WireBlock => ({ type: 'thinking', thinking: '', signature: `signed-${randomUUID()}` });
export const call = (name: string, input: object, id = `toolu_${randomUUID()}`): WireBlock => ({
  type: 'tool_use',
  id,
  name,
  input,
});
export const scope = (from: number, to?: number, summary = `What turn ${from} on came to.`) =>
  call(SCOPE, { summary, discard_from: from, discard_to: to });

/** A call that reads a new file of about this many tokens. */
export function read(client: ClaudeCode, name: string, tokens = 2_000): WireBlock {
  const lines = Array.from({ length: tokens / 20 }, (_, n) => `Line ${n} of ${name} holds ${'filler '.repeat(8)}`);
  writeFileSync(join(client.project, name), `The content of ${name}.\n${lines.join('\n')}\n`);
  return call('Read', { file_path: join(client.project, name) }, `toolu_${name}`);
}

/** The messages without cache markers, and with each text as a block. */
export function plain({ messages }: WireRequest) {
  return messages.map(({ role, content }) => ({
    role,
    content: (typeof content === 'string' ? [say(content)] : content).map(
      ({ cache_control: _marker, ...block }) => block as WireBlock,
    ),
  }));
}

export const blocks = (request: WireRequest) => plain(request).flatMap(({ content }) => content);
export const textOf = (request: WireRequest) => JSON.stringify(request.messages);
export const callIds = (request: WireRequest) =>
  blocks(request).flatMap(({ type, id }) => (type === 'tool_use' ? id : []));
export const resultOf = (request: WireRequest, { id }: WireBlock) =>
  JSON.stringify(blocks(request).find(({ tool_use_id }) => tool_use_id === id));

/** The client's own instruction for a summary of the whole conversation. */
export const asksForSummary = (request: WireRequest) =>
  /create a detailed summary/i.test(JSON.stringify(request.messages.slice(-2)));

export const FIRST_TASK = 'Write the parser for the filler format.';
export const NEXT_TASK = 'Next, a separate matter: document deployment to staging servers.';
export const MAY_WORK = ['--allowedTools', 'Write', 'Bash(git:*)'];

/** The replies of a piece of work that reads much, and ends in a commit. */
export function committedWork(client: ClaudeCode, tokensEach = 4_000): WireBlock[][] {
  const git = 'git -c user.name=A -c user.email=a@example.com';
  return [
    ...['a', 'b', 'c', 'd', 'e', 'f'].map((name) => [thought(), read(client, name, tokensEach)]),
    [call('Write', { file_path: join(client.project, 'parser.ts'), content: 'export const parse = String;\n' })],
    [call('Bash', { command: `git init -q && git add parser.ts && ${git} commit -m "Add the parser"` })],
    [say('The parser is written and committed.')],
  ];
}
