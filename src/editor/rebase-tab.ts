// The editor tab that shows a rebase, or the preview of one range.

import * as vscode from 'vscode';
import type { Host } from '../host/host';
import { type TabKind, TabPage } from '../host/rebase-tab/tab-page';
import type { Intent } from '../open/rebase/rebase-planning';
import type { FromTab, ToTab } from '../rebase-protocol';
import { loadPage } from './webview-page';

const VIEW_TYPE = 'squashline.rebase';
const CHOICES = 'rebaseChoices';
const TITLES: Record<TabKind, string> = { rebase: 'Rebase', range: 'Squash Preview' };

/** What the tab last showed, for after a reload. */
interface Choices {
  path: string;
  intent: Intent | undefined;
}

export class RebaseTab implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  /** A hidden tab has none, and no work is done for it. */
  private page: TabPage | undefined;
  private kind: TabKind = 'rebase';

  constructor(
    private readonly extension: vscode.ExtensionContext,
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

  /** Takes up the tab that was open before a reload. */
  revive(panel: vscode.WebviewPanel): void {
    if (this.panel) return void panel.dispose();
    this.kind = panel.title === TITLES.range ? 'range' : 'rebase';
    this.panel = this.attach(panel);
  }

  resumeChoices(): void {
    const { shown } = this.host;
    const last = this.extension.workspaceState.get<Choices>(CHOICES);
    if (last?.intent && last.path === shown?.path) shown.rebaser.resume(last.intent);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private createPanel(): vscode.WebviewPanel {
    // The editor hands back a tab from before a reload only once it is looked at, so a hidden one would be a second.
    const { tabGroups } = vscode.window;
    for (const tab of tabGroups.all.flatMap(({ tabs }) => tabs))
      if (tab.input instanceof vscode.TabInputWebview && tab.input.viewType.endsWith(VIEW_TYPE))
        void tabGroups.close(tab);
    const options = { enableScripts: true, enableFindWidget: true };
    return this.attach(
      vscode.window.createWebviewPanel(VIEW_TYPE, TITLES[this.kind], vscode.ViewColumn.Active, options),
    );
  }

  private attach(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    const { webview } = panel;
    const detach = (): void => {
      this.page?.dispose();
      this.page = undefined;
    };
    const frame = {
      send: (patch: ToTab) => {
        void webview.postMessage(patch);
        if (this.kind === 'rebase' && ('plan' in patch || 'progress' in patch)) this.rememberChoices();
      },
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
    loadPage(webview, this.extension.extensionUri, 'rebase');
    return panel;
  }

  private rememberChoices(): void {
    const { shown } = this.host;
    const choices: Choices | undefined = shown && { path: shown.path, intent: shown.rebaser.unapplied };
    void this.extension.workspaceState.update(CHOICES, choices);
  }
}
