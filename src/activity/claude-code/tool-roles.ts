// The names of Claude Code's tools. No pure file outside this folder knows them, or its phrases.

import type { ToolRole } from '../roles';

/** By lower-case name. Its `Read`, `Edit`, `Write`, `Bash`, `Grep` and `Glob` are ours but for their case. */
export const TOOL_ROLES: Record<string, ToolRole> = {
  notebookread: 'read',
  multiedit: 'edit',
  notebookedit: 'edit',
  powershell: 'shell',
  ls: 'list',
  websearch: 'search',
  webfetch: 'search',
  toolsearch: 'search',
  lsp: 'search',
  todowrite: 'setTodos',
  taskcreate: 'addTodo',
  taskupdate: 'updateTodo',
  tasklist: 'planning',
  taskget: 'planning',
  todoread: 'planning',
  enterplanmode: 'planning',
  exitplanmode: 'proposePlan',
  askuserquestion: 'question',
  task: 'subagent',
  agent: 'subagent',
  workflow: 'delegate',
  skill: 'delegate',
  slashcommand: 'delegate',
  reportfindings: 'review',
};
