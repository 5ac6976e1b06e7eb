// Activation only registers names, and updates an installed plugin. The rest loads when one of them is first used.

import * as vscode from 'vscode';
import type { App } from './editor/app';
import { keepPluginCurrent } from './editor/plugin-upkeep';

let app: Promise<App> | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const load = (): Promise<App> => (app ??= import('./editor/app').then(({ App }) => new App(context)));
  const { commands } = (context.extension.packageJSON as { contributes: { commands: { command: string }[] } })
    .contributes;
  context.subscriptions.push(
    keepPluginCurrent(context),
    vscode.window.registerWebviewViewProvider('squashline.timeline', {
      resolveWebviewView: async (view) => (await load()).attach(view),
    }),
    vscode.window.registerWebviewPanelSerializer('squashline.rebase', {
      deserializeWebviewPanel: async (panel) => (await load()).attachTab(panel),
    }),
    ...commands.map(({ command }) =>
      vscode.commands.registerCommand(command, async (argument?: unknown) => (await load()).run(command, argument)),
    ),
  );
  // Set by `npm start`.
  if (process.env.SQUASHLINE_OPEN_SAMPLE === '1' && !context.workspaceState.get('active')) {
    void vscode.commands.executeCommand('squashline.openSample');
  }
}

export async function deactivate(): Promise<void> {
  await (await app)?.close();
}
