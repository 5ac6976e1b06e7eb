// Two fixed tools stand for those of all servers, so that no server can change a request's prefix or make it invalid.

import * as z from 'zod';
import { messageOf } from '../../conversation/format';
import type { ToolOutput } from '../../recording';
import { shownPath } from '../project/project';
import { holdsAny } from '../tools/secrets/api-key-redaction';
import { countPlaceholders } from '../tools/secrets/hiding';
import { defineTool, type ToolContext } from '../tools/tool';
import { textOutput } from '../tools/tool-output';
import type { RunningServer } from './running-server';
import { callOutput, serverOutput, toolsText } from './server-output';
import { type Server, whyInvalid } from './server-pool';

export const MCP_FIND = 'mcp_find';
const LIST_LENGTH = 300;

const name = z.string().min(1).max(500);

export const mcpFind = defineTool({
  name: MCP_FIND,
  schema: z
    .strictObject({
      server: name.optional(),
      query: z.string().max(1_000).optional().describe("Words, or a tool's name"),
    })
    .describe("Find an MCP server's tools and their input schemas. With no server, list the servers."),
  async prepare({ server, query }, context) {
    if (!server) {
      const lines = (await serversOf(context)).map(
        (each) => `${each.name}${each.launch ? '' : ` cannot be used: ${each.cause}`}`,
      );
      const text = lines.join('\n') || 'No MCP server is set up.';
      return { access: 'read', subject: 'MCP servers', run: async () => textOutput(text) };
    }
    const { start, use } = await reach(server, context);
    return {
      access: start ? 'command' : 'read',
      subject: start?.shown ?? server,
      concern: start?.concern,
      run: (signal) =>
        use(async (running) => {
          const tools = await running.tools(signal);
          const instructions = await running.use(signal, async (link) => link.instructions);
          return serverOutput(toolsText(tools, instructions, query), running.launch.secrets);
        }),
    };
  },
});

export const mcpCall = defineTool({
  name: 'mcp_call',
  schema: z
    .strictObject({
      server: name,
      tool: name,
      arguments: z.preprocess(fromJsonText, z.record(z.string(), z.unknown())).optional(),
    })
    .describe(`Call a tool of an MCP server, with arguments that fit the schema from ${MCP_FIND}.`),
  async prepare({ server, tool, arguments: input = {} }, context) {
    const json = JSON.stringify(input, undefined, 2);
    if (countPlaceholders(json) > 0 || holdsAny(json, context.workspace.secrets()))
      throw new Error(
        'The arguments hold the API key, or a placeholder for a secret that you cannot see. Leave it out.',
      );
    const { start, use } = await reach(server, context);
    const call = `${server}: ${tool}${json === '{}' ? '' : `\n${json}`}`;
    return {
      access: 'command',
      subject: start ? `${start.shown}\n\nThen ${call}` : call,
      concern: start?.concern,
      needs: [
        { rule: `MCP ${[server, tool].map((word) => (/\s|"/.test(word) ? JSON.stringify(word) : word)).join(': ')}` },
      ],
      run: (signal) =>
        use(async (running) => {
          if (!(await running.tools(signal)).some((each) => each.name === tool))
            return textOutput(
              `${server} has no tool named "${tool}". Its tools may have changed: look with ${MCP_FIND}.`,
              true,
            );
          const result = await running
            .use(signal, (link) => link.call(tool, input, signal))
            .catch((error: unknown) => {
              throw new Error(`${messageOf(error)}\nThe call may have taken effect, so check before repeating it.`);
            });
          return callOutput(result, running.launch.secrets);
        }),
    };
  },
});

/** For the system prompt. Empty when none can be used. */
export function serverList(servers: Server[]): string {
  const names = servers.filter(({ launch }) => launch).map((server) => server.name);
  let used = 0;
  const listed = names.filter((each) => (used += each.length + 2) <= LIST_LENGTH);
  const more = names.length > listed.length ? `, and ${names.length - listed.length} more` : '';
  return names.length > 0 ? `MCP servers: ${listed.join(', ')}${more}` : '';
}

interface Reach {
  /** Set when the user has yet to see what starting the server does. */
  start?: { shown: string; concern: string };
  use: (work: (running: RunningServer) => Promise<ToolOutput>) => Promise<ToolOutput>;
}

async function reach(wanted: string, context: ToolContext): Promise<Reach> {
  const { servers: pool, project } = context;
  const server = (await serversOf(context)).find((each) => each.name === wanted);
  if (!server || !pool || !project)
    throw new Error(`There is no MCP server named "${wanted}". ${MCP_FIND} with no server lists them.`);
  const file = shownPath(project(), server.file);
  if (!server.launch) throw new Error(`${whyInvalid(server, project())} Tell the user.`);
  const concern = `The server "${wanted}" in ${file} is new or changed. ${server.launch.terms}`;
  return {
    start: server.state === 'unapproved' ? { shown: server.launch.shown, concern } : undefined,
    use: (work) =>
      work(pool.start(server, project())).catch((error: unknown) => {
        throw new Error(`The MCP server ${wanted} failed: ${messageOf(error)}`);
      }),
  };
}

async function serversOf({ servers, project }: ToolContext): Promise<Server[]> {
  return servers && project ? servers.list(project()) : [];
}

/** Models sometimes send an object as a string. */
function fromJsonText(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}
