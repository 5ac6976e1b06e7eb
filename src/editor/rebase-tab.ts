// The editor tab that shows a rebase, or the preview of one range.

import * as vscode from 'vscode';
import type { Host } from '../host/host';
import { type TabKind, TabPage } from '../host/rebase-tab/tab-page';
import type { FromTab } from '../rebase-protocol';
import { loadPage } from './webview-page';

const TITLES: Record<TabKind, string> = { rebase: 'Rebase', range: 'Squash Preview' };

export class RebaseTab implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  /** A hidden tab has none, and no work is done for it. */
  private page: TabPage | undefined;
  private kind: TabKind = 'rebase';

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly host: Host,
  ) {
    const show = (): void => this.show('rebase');
    host.on('switched', () => host.shown?.rebaser.signals.off('wanted', show).on('wanted', show));
  }

  show(kind: TabKind): void {
    this.kind = kind;
    this.page?.show(kind);
    this.panel?.reveal();
    this.panel ??= this.createPanel();
    this.panel.title = TITLES[kind];
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel('squashline.rebase', TITLES[this.kind], vscode.ViewColumn.Active, {
      enableScripts: true,
      enableFindWidget: true,
    });
    const { webview } = panel;
    const detach = (): void => {
      this.page?.dispose();
      this.page = undefined;
    };
    const frame = {
      send: (patch: object) => void webview.postMessage(patch),
      runCommand: async (command: string) => vscode.commands.executeCommand<void>(`squashline.${command}`),
      close: () => void panel.dispose(),
    };
    webview.onDidReceiveMessage(async (message: FromTab) => {
      await (this.page ??= new TabPage(this.host, frame, this.kind)).receive(message);
    });
    panel.onDidChangeViewState(() => panel.visible || detach());
    panel.onDidDispose(() => {
      detach();
      this.panel = undefined;
    });
    this.page = new TabPage(this.host, frame, this.kind);
    panel.iconPath = new vscode.ThemeIcon('git-merge');
    loadPage(webview, this.extensionUri, 'rebase');
    return panel;
  }
}
