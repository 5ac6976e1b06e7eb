// Claude Code's vocabulary: the names of its tools and the phrases that it writes. No other pure file knows them.

import type { ToolRole } from './roles';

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

export const DENIED_CALL =
  /^(?:<tool_use_error>|Error: )?(?:The user (?:doesn't want to|declined|rejected)|Permission (?:to use|for this)|\[Request interrupted)/;
export const LEFT_RUNNING =
  /^(?:Command running in background|Command was manually backgrounded|Async agent launched|Workflow launched)/;
export const ERROR_TAG = /<\/?tool_use_error>/g;
/** What it puts around the answers to a question, and before the reason for a denial. */
export const AROUND_USER_REPLY =
  /^User has answered your questions?: |\. You can now continue with .*|^The user doesn't want to proceed[^]*?(?:the user said:|$)/g;
/** What it adds to a subagent's report. */
export const CLIENT_REMARK = /^agentId: |^\[\w+: |^<\/?usage>|^\w+_\w+: \d+(?:<\/usage>)?$/;
/** What it puts around its own summary. */
export const AROUND_SUMMARY =
  /^This session is being continued|^(?:Please )?continue the conversation|^If you need specific details/i;
export const TRANSCRIPT_POINTER = /read the full transcript at: .*/;

/** The report of a subagent that ran in the background, which comes as a note. */
export function reportIn(note: string): string | undefined {
  return note.startsWith('<task-notification>') ? note.split(/<\/?result>/)[1] : undefined;
}
