// What a tool is for, whichever client it belongs to.

import { TOOL_ROLES } from './claude-code/tool-roles';

export type ToolRole =
  | 'read'
  | 'edit'
  | 'write'
  | 'shell'
  | 'job'
  | 'list'
  | 'search'
  | 'setTodos'
  | 'addTodo'
  | 'updateTodo'
  | 'planning'
  | 'proposePlan'
  | 'question'
  | 'subagent'
  | 'delegate'
  | 'review'
  | 'recall'
  | 'squash';

const OUR_ROLES: Record<string, ToolRole> = {
  read: 'read',
  edit: 'edit',
  write: 'write',
  bash: 'shell',
  job: 'job',
  subagent: 'subagent',
  todo: 'setTodos',
  ask: 'question',
  plan: 'proposePlan',
  grep: 'search',
  glob: 'search',
  recall: 'recall',
  compact_scope: 'squash',
};

const ROLES: ReadonlyMap<string, ToolRole> = new Map(Object.entries({ ...TOOL_ROLES, ...OUR_ROLES }));

export function roleOf(tool: string): ToolRole | undefined {
  return ROLES.get(tool.toLowerCase());
}
