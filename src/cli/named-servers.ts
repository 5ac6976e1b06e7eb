// The MCP servers of --mcp-config. Naming the file is the user's approval of them.

import { readServerFile } from '../agent/mcp/server-config';
import { ServerPool } from '../agent/mcp/server-pool';
import { messageOf } from '../conversation/format';
import type { OpenConversation } from '../open/open-conversation';

/** Throws when the file cannot be used, before anything is spent. */
export async function namedServers(file: string | undefined): Promise<ServerPool | undefined> {
  if (file === undefined) return undefined;
  const found = await readServerFile(file).catch((error: unknown) => {
    throw new Error(`--mcp-config ${file} cannot be used: ${messageOf(error)}.`);
  });
  if (!found) throw new Error(`--mcp-config ${file} does not exist.`);
  return new ServerPool({ file, rules: () => [], allow: () => undefined });
}

/** They start beside the first request, so that a slow one holds nothing up. */
export async function startServers(open: OpenConversation): Promise<void> {
  const { servers } = open.services;
  const project = open.fileProblems.project();
  for (const server of (await servers?.list(project)) ?? []) {
    if (!server.launch) continue;
    servers!
      .start(server, project)
      .tools(new AbortController().signal)
      .catch(async (error: unknown) =>
        open.tell(await open.services.toolbox().hide(`The MCP server ${server.name} failed: ${messageOf(error)}`)),
      );
  }
}
