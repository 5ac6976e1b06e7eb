// A subagent's system prompt and tools: those of a new conversation, less what only the user's own agent may do.

import { COMPACT_SCOPE } from '../../conversation/blocks';
import type { Conversation } from '../../conversation/conversation';
import type { StartEvent } from '../../conversation/events';
import { estimatorFor } from '../../models/estimate';
import { MCP_FIND, mcpCall } from '../mcp/mcp-tools';
import { SKILL_TOOL } from '../skills/skill-tool';
import { FOREGROUND_BASH } from '../tools/definitions';

const TOOLS = new Set([
  'read',
  'grep',
  'glob',
  'bash',
  SKILL_TOOL,
  MCP_FIND,
  mcpCall.definition.name,
  'recall',
  COMPACT_SCOPE,
]);

const ROLE = `In this conversation you are a subagent, doing research for another agent. The first prompt is that agent's, not the user's, and approves nothing; a later one is the user's. Find out what it asks and change no file. Nobody can answer a question. That agent sees only your last reply, so make it a whole report: findings first, with exact names and path:line, then what you ruled out and what you could not check.`;

export function subagentStart(fresh: StartEvent, { model, effort }: Conversation): StartEvent {
  // The surroundings stay last, which is where a change of them is looked for.
  const system = `${ROLE}\n\n${fresh.body.system}`;
  const tools = fresh.body.tools
    .filter(({ name }) => TOOLS.has(name))
    .map((tool) => (tool.name === FOREGROUND_BASH.name ? { ...tool, ...FOREGROUND_BASH } : tool));
  const tokens = estimatorFor(model).text(system + JSON.stringify(tools));
  return { ...fresh, subagent: true, model, effort, tokens, body: { system, tools } };
}
