// What a tool call sets out to do, whichever client made it.

import type { ToolUseBlock } from '../conversation/blocks';
import { oneLine } from '../conversation/format';
import type { Call, CallKind } from '../conversation/parts';
import { describeCommand } from './describe-command';
import { powerShellCommands } from './powershell-line';
import { projectPath } from './project-paths';
import { roleOf } from './roles';

type Input = ToolUseBlock['input'];
type Description = Omit<Call, 'id' | 'tool'>;

const POWERSHELL = /^powershell$/i;
const TARGET_LENGTH = 160;
const NAMING_FIELDS = [
  'description',
  'subject',
  'skill',
  'command',
  'name',
  'query',
  'url',
  'pattern',
  'path',
  'title',
];

/** `folder` is where the shell has moved to. */
export function describeCall(given: ToolUseBlock, cwd: string, folder = cwd): Call {
  const block = given.name === 'mcp_call' ? serverCall(given) : given;
  const description = describe(block, cwd, folder);
  return { id: block.id, tool: block.name, ...description, target: oneLine(description.target, TARGET_LENGTH) };
}

/** Named as clients name a server's own tools, so that it is judged by what it does there. */
function serverCall(block: ToolUseBlock): ToolUseBlock {
  const { input } = block;
  const name = oneLine(`mcp__${field(input, 'server')}__${field(input, 'tool')}`, TARGET_LENGTH);
  return { ...block, name, input: Object(input['arguments']) as Input };
}

/** How a call changes a to-do list that is kept item by item. */
export function todoChange({ tool, target }: Call): number {
  const role = roleOf(tool);
  if (role === 'addTodo') return 1;
  return role === 'updateTodo' && / (?:completed|deleted)$/.test(target) ? -1 : 0;
}

function describe({ name, input }: ToolUseBlock, cwd: string, folder: string): Description {
  const plain = (kind: CallKind): Description => ({ kind, target: field(input, ...NAMING_FIELDS) });
  if (name === 'mcp_find')
    return { kind: 'search', target: [field(input, 'query'), field(input, 'server')].filter(Boolean).join(' in ') };
  switch (roleOf(name)) {
    case 'read':
      return onFile('read', input, cwd);
    case 'edit':
    case 'write':
      return onFile('edit', input, cwd);
    case 'shell': {
      const line = field(input, 'command');
      // Its call ends before it does, so it is no check, whatever it runs.
      if (input['background'] === true) return { kind: 'run', target: withoutFolder(line, cwd) };
      const commands = POWERSHELL.test(name) ? powerShellCommands(line) : undefined;
      return { ...describeCommand(line, cwd, folder, commands), target: withoutFolder(line, cwd) };
    }
    case 'job':
      return { kind: 'run', target: `${input['stop'] ? 'Stop' : 'Output of'} job ${field(input, 'id')}` };
    case 'list':
      return { kind: 'search', target: projectPath(field(input, 'path'), cwd) };
    case 'search':
      return plain('search');
    case 'setTodos':
      return todoList(input['todos']);
    case 'updateTodo':
      return { kind: 'plan', target: `#${field(input, 'taskId')} ${field(input, 'status')}` };
    case 'proposePlan':
      return { kind: 'plan', target: field(input, 'plan').replace(/^#+ (.*)[^]*/, '$1') };
    case 'addTodo':
    case 'planning':
      return plain('plan');
    case 'question':
      return { kind: 'plan', target: field((input['questions'] as Input[] | undefined)?.[0] ?? {}, 'question') };
    case 'subagent':
    case 'delegate':
      return plain(
        /review/i.test(field(input, 'subagent_type') + field(input, ...NAMING_FIELDS)) ? 'review' : 'delegate',
      );
    case 'review':
      return plain('review');
    case 'recall':
      return { kind: 'context', target: field(input, 'query') || `turn ${field(input, 'turn')}` };
    case 'squash':
      return {
        kind: 'context',
        target: `turns ${field(input, 'discard_from')}–${field(input, 'discard_to') || 'now'}`,
      };
    case undefined:
      return plain(/(?:^|_)(?:get|list|search|read|find|fetch|query)(?:_|$)/i.test(name) ? 'search' : 'run');
  }
}

/** The working folder, spelled out, would fill a row. */
function withoutFolder(command: string, cwd: string): string {
  return cwd.length > 1 ? command.replace(`cd ${cwd} && `, '').replaceAll(` ${cwd}/`, ' ./') : command;
}

function onFile(kind: 'read' | 'edit', input: Input, cwd: string): Description {
  const given = field(input, 'path', 'file_path', 'notebook_path');
  if (!given) return { kind, target: '' };
  const target = projectPath(given, cwd);
  return kind === 'read' ? { kind, target, reads: [target] } : { kind, target, writes: [target] };
}

function todoList(todos: unknown): Description {
  if (!Array.isArray(todos)) return { kind: 'plan', target: '' };
  const openTodos = todos.filter((todo: Input | null) => todo?.['status'] !== 'completed').length;
  return { kind: 'plan', target: `${todos.length - openTodos} of ${todos.length} done`, openTodos };
}

/** The first of these fields that holds text or a number. A model can send anything. */
function field(input: Input, ...keys: string[]): string {
  for (const key of keys) {
    const value = input[key];
    if ((typeof value === 'string' && value) || typeof value === 'number') return String(value);
  }
  return '';
}
