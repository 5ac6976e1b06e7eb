// The sidebar's page, and what it asks of the editor.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import type { Host } from '../host/host';
import { type Editor, Sidebar } from '../host/sidebar/sidebar';
import type { ToHost, ToWebview } from '../protocol';
import type { DiffReview } from './diff-review';
import { mentionsOf } from './mention-completion';
import type { EditorServices } from './editor-services';
import { loadPage } from './webview-page';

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
    let sidebar: Sidebar | undefined;
    const detach = (): void => {
      sidebar?.dispose();
      sidebar = undefined;
      this.held ??= [];
    };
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
    loadPage(webview, this.extensionUri, 'webview');
  }

  async reveal(message?: ToWebview): Promise<void> {
    if (message) this.host.emit('post', message);
    await vscode.commands.executeCommand('squashline.timeline.focus');
  }

  private async openFile(path: string, line = 1): Promise<void> {
    // On Windows, merely looking at a network path sends the user's credentials to its host.
    if (/^[\\/]{2}/.test(path))
      throw new Error(`${path} is a network path. Open it from the File menu if you trust it.`);
    const { services } = this.host;
    // A command that ran in another folder prints paths that start there.
    const found = [services.workspace ?? '', ...services.otherFolders()]
      .map((folder) => resolve(folder, path))
      .find(existsSync);
    if (!found) throw new Error(`There is no file ${path} in this workspace.`);
    const uri = vscode.Uri.file(found);
    const at = new vscode.Position(Math.max(0, line - 1), 0);
    await vscode.commands.executeCommand('vscode.open', uri, { selection: new vscode.Range(at, at) });
  }
}
