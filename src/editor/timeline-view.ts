// The sidebar's page, and what it asks of the editor.

import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import type { Host } from '../host/host';
import { type Editor, Sidebar } from '../host/sidebar/sidebar';
import type { ToHost, ToWebview } from '../protocol';
import type { DiffReview } from './diff-review';
import { mentionsOf } from './mention-completion';
import type { EditorServices } from './editor-services';

export class TimelineView {
  /** A hidden view has no page, so messages for the user wait until the next one is ready. */
  private held: ToWebview[] | undefined = [];
  private readonly editor: Editor;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly host: Host,
    services: EditorServices,
    diffs: DiffReview,
  ) {
    host.on('post', (message) => {
      if (message.type === 'insert' || message.type === 'handBack' || message.type === 'show') this.held?.push(message);
    });
    this.editor = {
      runCommand: async (command) => vscode.commands.executeCommand<void>(`squashline.${command}`),
      showDiff: (question) => diffs.show(question),
      openFile: (path, line) => this.openFile(path, line),
      openLink: async (url) => {
        if (/^https?:\/\//i.test(url)) await vscode.env.openExternal(vscode.Uri.parse(url));
      },
      setAdvisorMode: (mode) => services.configure('advisor.mode', mode),
      mentions: (query) => mentionsOf(services, query),
    };
  }

  attach(view: vscode.WebviewView, firstShown: Promise<unknown>): void {
    const { webview } = view;
    const dist = vscode.Uri.joinPath(this.extensionUri, 'dist');
    let sidebar: Sidebar | undefined;
    const detach = (): void => {
      sidebar?.dispose();
      sidebar = undefined;
      this.held ??= [];
    };
    webview.options = { enableScripts: true, localResourceRoots: [dist] };
    webview.onDidReceiveMessage(async (message: ToHost) => {
      await firstShown;
      sidebar ??= new Sidebar(this.host, this.editor, (each) => void webview.postMessage(each));
      await sidebar.receive(message);
      if (message.type !== 'ready') return;
      const held = this.held ?? [];
      this.held = undefined;
      for (const each of held) this.host.emit('post', each);
    });
    view.onDidChangeVisibility(() => view.visible || detach());
    view.onDidDispose(detach);
    webview.html = pageFor(webview, dist);
  }

  async reveal(message?: ToWebview): Promise<void> {
    if (message) this.host.emit('post', message);
    await vscode.commands.executeCommand('squashline.timeline.focus');
  }

  private async openFile(path: string, line = 1): Promise<void> {
    // On Windows, merely looking at a network path sends the user's credentials to its host.
    if (/^[\\/]{2}/.test(path))
      throw new Error(`${path} is a network path. Open it from the File menu if you trust it.`);
    const uri = vscode.Uri.file(resolve(this.host.services.workspace ?? '', path));
    await vscode.workspace.fs
      .stat(uri)
      .then(undefined, () => Promise.reject(new Error(`There is no file ${path} in this workspace.`)));
    const at = new vscode.Position(Math.max(0, line - 1), 0);
    await vscode.commands.executeCommand('vscode.open', uri, { selection: new vscode.Range(at, at) });
  }
}

function pageFor(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = randomBytes(16).toString('base64');
  const url = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; font-src ${webview.cspSource}; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta property="csp-nonce" content="${nonce}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Squashline</title>
<link rel="stylesheet" nonce="${nonce}" href="${url('webview.css')}">
</head>
<body><div id="app"></div><script nonce="${nonce}" src="${url('webview.js')}"></script></body>
</html>`;
}
