// The tools that each have a file of their own, in the order that the model sees them.

import { mcpCall, mcpFind } from '../mcp/mcp-tools';
import { skillTool } from '../skills/skill-tool';
import { subagentTool } from '../subagents/subagent-tool';
import { jobTool } from './jobs/job-tool';
import { askTool } from './planning/ask-tool';
import { planTool } from './planning/plan-tool';
import { todoTool } from './planning/todo-tool';
import type { Tool } from './tool';

export const LISTED_TOOLS: Tool[] = [jobTool, todoTool, askTool, planTool, skillTool, mcpFind, mcpCall, subagentTool];

export function listedTool(name: string): Tool | undefined {
  return LISTED_TOOLS.find(({ definition }) => definition.name === name);
}
