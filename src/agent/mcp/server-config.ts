// Reads the MCP servers of a file such as .mcp.json or .vscode/mcp.json, as they are written.

import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { oneLine } from '../../conversation/format';
import { decode } from '../project/project-files';
import { statOf } from '../tools/files/whole-write';

const MAX_BYTES = 1_000_000;
const NAME_LENGTH = 64;

const scalar = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform(String);
const values = z.record(z.string(), scalar.nullable()).default({});

export const ServerEntry = z.object({
  type: z.enum(['stdio', 'http', 'streamable-http', 'streamableHttp', 'sse']).optional(),
  command: z.string().min(1).optional(),
  args: z.array(scalar).default([]),
  cwd: z.string().optional(),
  env: values,
  envFile: z.string().optional(),
  sandboxEnabled: z.boolean().optional(),
  url: z.string().optional(),
  headers: values,
  headersHelper: z.never('Squashline runs no helper; use "headers"').optional(),
});
export type ServerEntry = z.infer<typeof ServerEntry>;

/** A value that the file leaves for the user to enter. */
const ServerInput = z.object({ id: z.string(), description: z.string().optional(), default: scalar.optional() });
export type ServerInput = z.infer<typeof ServerInput>;

const entries = z.record(z.string(), z.unknown()).optional();
const ServerFile = z.object({
  mcpServers: entries,
  servers: entries,
  inputs: z.array(ServerInput).catch([]),
});

export interface WrittenServer {
  name: string;
  /** Checked only when it is used, so that one bad entry costs the others nothing. */
  entry: unknown;
  /** Those that its entry names, with what the user has entered. */
  inputs: (ServerInput & { entered?: string })[];
}

/** Undefined when there is no such file. Throws with the cause when it cannot be used. */
export async function readServerFile(path: string): Promise<WrittenServer[] | undefined> {
  const stats = await statOf(path);
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error('it is not a file of under 1 MB');
  const { mcpServers, servers, inputs } = checked(
    ServerFile,
    (await parseJson(decode(await readFile(path)))) ?? { servers: {} },
  );
  if (!mcpServers && !servers) throw new Error('it has no "mcpServers" or "servers"');
  return Object.entries({ ...servers, ...mcpServers })
    .filter(([, entry]) => (entry as { disabled?: unknown } | null)?.disabled !== true)
    .map(([name, entry]) => ({
      name: oneLine(name, NAME_LENGTH),
      entry,
      inputs: inputs.filter(({ id }) => JSON.stringify(entry).includes(`\${input:${id}}`)),
    }));
}

export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  throw new Error(path.length > 0 ? `"${path.join('.')}" is not valid (${message})` : message);
}

async function parseJson(text: string): Promise<unknown> {
  // The package's main file loads its parts in a way that no bundler can follow.
  const { parse, printParseErrorCode } = await import('jsonc-parser/lib/esm/main.js');
  const errors: Parameters<typeof parse>[1] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value;
  const cause = printParseErrorCode(first.error)
    .replaceAll(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new Error(`line ${text.slice(0, first.offset).split('\n').length} is not valid JSON (${cause})`);
}
