import type { CallRow } from '../../src/views';

const SERVER_TOOL = /^mcp__(.+?)__(.+)$/;

/** Skills and the tools of MCP servers, whose kinds and raw names would say too little in a row. */
export function specialLook({ tool, target }: CallRow): { icon: string; text: string } | undefined {
  const [, server, name] = SERVER_TOOL.exec(tool) ?? [];
  if (server) return { icon: 'plug', text: `${server}: ${name} ${target}`.trim() };
  if (tool === 'mcp_find') return { icon: 'plug', text: `Tools: ${target || 'all servers'}` };
  return /^skill$/i.test(tool) ? { icon: 'book', text: target || 'List skills' } : undefined;
}
