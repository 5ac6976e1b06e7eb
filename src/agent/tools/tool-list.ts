// The tools that each have a file of their own, in the order that the model sees them.

import type { Tool } from './tool';

export const LISTED_TOOLS: Tool[] = [];

export function listedTool(name: string): Tool | undefined {
  return LISTED_TOOLS.find(({ definition }) => definition.name === name);
}
