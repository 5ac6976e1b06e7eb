import * as vscode from 'vscode';
import type { Server } from '../../agent/mcp/server-pool';
import { type Project, shownPath } from '../../agent/project/project';
import { messageOf, plural, visible } from '../../conversation/format';
import { projectOf } from '../../open/project-of';
import { type Choice, type CommandContext, type Commands, pick, plain } from './command-context';

type Action = () => unknown;

const STATES: Record<Server['state'], { icon: string; words: string }> = {
  running: { icon: 'pass', words: 'running' },
  starting: { icon: 'loading~spin', words: 'starting' },
  stopped: { icon: 'circle-large-outline', words: 'starts when needed' },
  unapproved: { icon: 'shield', words: 'asks before it starts' },
  failed: { icon: 'error', words: 'failed' },
  invalid: { icon: 'warning', words: 'cannot be started' },
};

export const serverCommands: Commands = {
  async mcpServers(context) {
    const { services } = context;
    if (!services.settings().trusted) throw new Error('MCP servers start only in a trusted workspace.');
    const problems: string[] = [];
    const project = projectOf(services, (text) => problems.push(text));
    const servers = await services.servers.list(project);
    if (servers.length === 0)
      throw new Error(
        problems.join('\n') || 'This workspace has no MCP servers. Add them to .mcp.json or .vscode/mcp.json.',
      );
    if (problems.length > 0) context.host.tell(problems.join('\n'));
    const choices = servers.map((server): Choice<Server> => {
      const { name, state, cause, toolCount, launch, file } = server;
      const tools = state === 'running' && toolCount !== undefined ? [plural(toolCount, 'tool')] : [];
      return {
        value: server,
        label: `$(${STATES[state].icon}) ${plain(name)}`,
        description: plain([STATES[state].words, ...tools, shownPath(project, file)].join(' · ')),
        detail: plain(
          services
            .toolbox()
            .redact(cause?.replace(/^./, (first) => first.toUpperCase()) ?? launch?.shown.split('\n', 1)[0] ?? ''),
        ),
      };
    });
    const server = await pick('MCP Servers', choices, 'Choose a server to start, stop or edit it');
    const action = server && (await pick(plain(server.name), actionsFor(context, server, project)));
    await action?.();
  },
};

function actionsFor(context: CommandContext, server: Server, project: Project): Choice<Action>[] {
  const { servers } = context.services;
  const isUp = server.state === 'running' || server.state === 'starting';
  const startIt = {
    label: isUp ? '$(debug-restart) Restart' : '$(play) Start',
    value: () => start(context, server, project),
  };
  return [
    ...(server.launch ? [startIt] : []),
    ...(isUp ? [{ label: '$(debug-stop) Stop', value: () => servers.stop(server.name) }] : []),
    ...server.inputs.map(({ id, description }) => ({
      label: `$(key) Enter ${plain(id)}…`,
      description: plain(description ?? ''),
      value: () => enterInput(context, server, id),
    })),
    {
      label: `$(go-to-file) Open ${plain(shownPath(project, server.file))}`,
      value: () => vscode.window.showTextDocument(vscode.Uri.file(server.file)),
    },
  ];
}

async function start({ services, host }: CommandContext, server: Server, project: Project): Promise<void> {
  const { name, state, launch } = server;
  if (state === 'unapproved') {
    const detail = `${visible(launch!.shown)}\n\n${launch!.terms}`;
    if (!(await vscode.window.showWarningMessage(`Start the MCP server "${name}"?`, { modal: true, detail }, 'Start')))
      return;
  }
  await services.servers.stop(name);
  try {
    const tools = await services.servers.start(server, project).tools(new AbortController().signal);
    host.tell(`The MCP server "${name}" is running, with ${plural(tools.length, 'tool')}.`);
  } catch (error) {
    host.fail(await services.toolbox().hide(`The MCP server "${name}" failed: ${messageOf(error)}`));
  }
}

async function enterInput({ services, host }: CommandContext, { name, file }: Server, id: string): Promise<void> {
  const prompt = "It is kept in the editor's secret storage.";
  const value = await vscode.window.showInputBox({
    title: `${id}, for ${name}`,
    prompt,
    password: true,
    ignoreFocusOut: true,
  });
  if (value === undefined) return;
  await services.setServerInput(file, id, value.trim());
  host.tell(`The value is stored. "${name}" asks before it starts with it.`);
}
