// The six workspace tools as the model sees them. One schema both describes and checks a tool's input.

import * as z from 'zod';
import type { ToolDefinition } from '../../conversation/blocks';
import { checkInput, definitionOf } from './tool';

export const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 1_800;

const path = z.string().min(1).max(4_096);
const pattern = z.string().min(1).max(4_096);
const count = z.int().min(1).max(1e9);

const SCHEMAS = {
  read: z
    .strictObject({
      path,
      offset: count.optional().describe('First line, counted from 1'),
      limit: count.optional().describe('Number of lines'),
    })
    .describe(
      'Read a text file with line numbers (up to 2,000 lines a call), view an image, or list a folder. Paths are relative to the workspace. Reads and searches in one reply run in parallel.',
    ),
  grep: z
    .strictObject({
      pattern: pattern.describe('Regular expression, matched within one line'),
      path: path.optional().describe('File or folder; the workspace by default'),
      glob: pattern.optional().describe('Only files that match, such as *.{ts,tsx}'),
      ignore_case: z.boolean().optional(),
    })
    .describe(
      'Search the content of files. Gives path:line:text. Ignored files, node_modules and files that usually hold secrets are searched only when named as path.',
    ),
  glob: z
    .strictObject({
      pattern: pattern.describe('Such as src/**/*.ts. With no slash it matches a name at any depth'),
      path: path.optional().describe('Folder; the workspace by default'),
    })
    .describe('Find files by name, leaving out ignored files and node_modules.'),
  edit: z
    .strictObject({
      path,
      old_string: z.string().min(1).describe('Exact text, without line numbers. Must occur once, unless replace_all'),
      new_string: z.string(),
      replace_all: z.boolean().optional(),
    })
    .describe(
      'Replace text in a file that you have read. A read still counts after its turn is squashed, until something else changes the file. Line endings and encoding are kept.',
    ),
  write: z
    .strictObject({ path, content: z.string() })
    .describe('Create a file and its folders, or replace the whole of a file that you have read. Prefer edit.'),
  bash: z
    .strictObject({
      command: z.string().min(1).max(100_000),
      timeout_seconds: z
        .number()
        .positive()
        .max(MAX_TIMEOUT_SECONDS)
        .optional()
        .describe(`${DEFAULT_TIMEOUT_SECONDS} by default, ${MAX_TIMEOUT_SECONDS} at most`),
      background: z
        .boolean()
        .optional()
        .describe('For a server, a watcher or long work: it goes on as a job, with no timeout. Write no &'),
    })
    .describe(
      'Run a command in a new shell in the workspace, with no input. Whatever it starts ends with it. Long output is cut, and recall has the rest. Use the other tools to read, search and edit: the user can revert only those edits.',
    ),
};

export type ToolName = keyof typeof SCHEMAS;
export type ToolInput<Name extends ToolName> = z.infer<(typeof SCHEMAS)[Name]>;

export const WORKSPACE_TOOLS: ToolDefinition[] = Object.entries(SCHEMAS).map(([name, schema]) =>
  definitionOf(name, schema),
);

const foreground = SCHEMAS.bash.omit({ background: true });
export const FOREGROUND_BASH = definitionOf('bash', foreground.describe(SCHEMAS.bash.description!));

/** A conversation that has no job tool is not told of `background`, not even by an error. */
export function parseForeground(input: Record<string, unknown>): ToolInput<'bash'> {
  return checkInput('bash', foreground, input);
}

export function parseInput<Name extends ToolName>(name: Name, input: Record<string, unknown>): ToolInput<Name> {
  return checkInput(name, SCHEMAS[name], input) as ToolInput<Name>;
}
