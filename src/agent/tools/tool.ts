// What a tool is made of. One schema both describes its input to the model and checks it.

import * as z from 'zod';
import type { ToolDefinition } from '../../conversation/blocks';
import type { Conversation } from '../../conversation/conversation';
import type { Decision } from '../../protocol';
import type { Approval } from '../../views';
import type { ServerPool } from '../mcp/server-pool';
import type { Project } from '../project/project';
import type { Delegate } from '../subagents/subagent-tool';
import type { JobList } from './jobs/job-list';
import type { PreparedCall, Workspace } from './workspace';

type Input = Record<string, unknown>;
type JsonSchema = z.core.JSONSchema.BaseSchema;

/** What only the runner of a conversation can give its tools. A tool that misses its part says so to the model. */
export interface Facilities {
  project?: () => Project;
  servers?: ServerPool;
  jobs?: JobList;
  /** Runs a subagent, and gives its report. */
  delegate?: Delegate;
  /** Puts questions or a plan to the user. A stop gives a refusal. */
  consult?: (approval: Omit<Approval, 'id'>, signal: AbortSignal) => Promise<Decision>;
}

export interface ToolContext extends Facilities {
  workspace: Workspace;
  conversation: Conversation;
  callId: string;
}

export interface Tool {
  definition: ToolDefinition;
  /** Its calls change nothing, so those of one reply run at the same time. */
  sideBySide?: boolean;
  /** Has no side effect, and throws an Error whose message is for the model. What it gives is judged, then run. */
  prepare(input: Input, context: ToolContext): Promise<PreparedCall>;
}

interface ToolParts<Schema extends z.ZodObject> {
  name: string;
  /** Its description is the tool's. */
  schema: Schema;
  sideBySide?: boolean;
  prepare(
    this: void,
    input: z.infer<Schema>,
    context: ToolContext,
  ): Omit<PreparedCall, 'tool'> | Promise<Omit<PreparedCall, 'tool'>>;
}

export function defineTool<Schema extends z.ZodObject>({ name, schema, sideBySide, prepare }: ToolParts<Schema>): Tool {
  return {
    definition: definitionOf(name, schema),
    sideBySide,
    prepare: async (input, context) => ({ tool: name, ...(await prepare(checkInput(name, schema, input), context)) }),
  };
}

/** A conversation keeps the tools that it started with, so it must not be told of any other. */
export function hasTool({ start }: Conversation, name: string): boolean {
  return start.body.tools.some((tool) => tool.name === name);
}

export function definitionOf(name: string, schema: z.ZodObject): ToolDefinition {
  const { properties = {}, required } = brief(z.toJSONSchema(schema));
  return { name, description: schema.description!, input_schema: { type: 'object', properties, required } };
}

export function checkInput<Schema extends z.ZodObject>(name: string, schema: Schema, input: Input): z.infer<Schema> {
  // Models write null for an option that they do not use.
  const parsed = schema.safeParse(Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
  const fields = Object.keys(schema.shape).join(', ');
  throw new Error(`The input is not valid (${problems.join('; ')}). ${name} takes ${fields}.`);
}

/** Bounds cost tokens in every request, and the rare call that passes one is told so. */
function brief(schema: JsonSchema): JsonSchema {
  // Of a field that may also be null, only its own type is told.
  const {
    type,
    description,
    enum: choices,
    items,
    properties,
    required,
  } = { ...(schema.anyOf?.[0] as JsonSchema), ...schema };
  const fields = Object.entries(properties ?? {}).map(([key, field]) => [key, brief(field as JsonSchema)]);
  return {
    type: [type].flat()[0],
    ...(description && { description }),
    ...(choices && { enum: choices }),
    ...(items && { items: brief(items as JsonSchema) }),
    ...(properties && { properties: Object.fromEntries(fields), required }),
  };
}
