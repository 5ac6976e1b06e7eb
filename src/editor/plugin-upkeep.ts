// Keeps an installed plugin in step with this extension and its advisor setting. It loads at activation, so it stays small.

import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { messageOf } from '../conversation/format';
import { InstalledPlugin } from '../install/installed-plugin';
import type { AdvisorMode } from '../strategy/advice';
import { claudeFolder } from '../transcripts/finding/client-folder';

const MODE = 'squashline.advisor.mode';

export function editorPlugin({ extensionUri }: vscode.ExtensionContext): InstalledPlugin {
  const source = vscode.Uri.joinPath(extensionUri, 'dist', 'plugin').fsPath;
  return new InstalledPlugin(source, claudeFolder(process.env, homedir()));
}

/** Undefined while the setting has its default, which must not overrule a choice made in the client. */
export function chosenAdvisorMode(): AdvisorMode | undefined {
  const mode = vscode.workspace.getConfiguration().inspect<string>(MODE)?.globalValue;
  return mode === 'suggest' || mode === 'automatic' || mode === 'manual' ? mode : undefined;
}

export function keepPluginCurrent(extension: vscode.ExtensionContext): vscode.Disposable {
  let done = Promise.resolve();
  const refresh = (): void => {
    done = done
      .then(() => editorPlugin(extension).refresh({ advisorMode: chosenAdvisorMode() }))
      .catch((error: unknown) => {
        void vscode.window.showWarningMessage(`Squashline's plugin was not updated. ${messageOf(error)}`);
      });
  };
  refresh();
  return vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(MODE) && refresh());
}
