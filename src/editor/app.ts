// Joins the host to VS Code.

import * as vscode from 'vscode';
import { offerRetry } from '../host/send';
import { Host } from '../host/host';
import { AttentionSigns } from './attention-signs';
import { COMMANDS } from './commands/all';
import type { CommandContext } from './commands/command-context';
import { DiffReview } from './diff-review';
import { EditorServices } from './editor-services';
import { editorPlugin } from './plugin-upkeep';
import { RebaseTab } from './rebase-tab';
import { StatusBar } from './status-bar';
import { TimelineView } from './timeline-view';
import { offerTranscripts } from './transcript-offers';

const ACTIVE = 'active';

export class App {
  private readonly context: CommandContext;
  private readonly signs: AttentionSigns;
  /** The sidebar waits for this, so that the welcome page does not flash before the last conversation. */
  private readonly restored: Promise<void>;

  constructor(private readonly extension: vscode.ExtensionContext) {
    const services = new EditorServices(extension);
    const host = new Host(services, extension.globalStorageUri.fsPath);
    const diffs = new DiffReview(host);
    const view = new TimelineView(extension.extensionUri, host, services, diffs);
    const tab = new RebaseTab(extension, host);
    const plugin = editorPlugin(extension);
    this.context = { host, services, view, tab, plugin };
    this.signs = new AttentionSigns(host, view);

    const refresh = async (): Promise<void> =>
      host.update({ hasKey: await services.hasKey(), hasPlugin: await plugin.isInstalled() });
    const watcher = vscode.workspace.createFileSystemWatcher('**/*');
    const fileChanged = (uri: vscode.Uri): void => {
      for (const open of host.all) {
        void open.staleness.fileChanged(uri.fsPath);
        open.previewer.fileChanged(uri.fsPath).catch((error: unknown) => open.fail(error));
      }
    };
    extension.subscriptions.push(
      services,
      diffs,
      tab,
      new StatusBar(host),
      offerTranscripts(host),
      services.onDidChange(() => {
        void refresh();
        // Upkeep and advice follow the settings.
        for (const open of host.all) open.changed();
      }),
      // The plugin may have been installed from another window or from the command line.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && void refresh()),
      watcher,
      watcher.onDidChange(fileChanged),
      watcher.onDidCreate(fileChanged),
      watcher.onDidDelete(fileChanged),
    );
    void refresh();
    this.restored = this.restore();
  }

  attach(view: vscode.WebviewView): void {
    this.context.view.attach(view, this.restored);
    this.signs.attach(view);
  }

  async attachTab(panel: vscode.WebviewPanel): Promise<void> {
    await this.restored;
    this.context.tab.revive(panel);
  }

  /** A failure is shown in the sidebar, where the work is. */
  async run(id: string, argument: unknown): Promise<void> {
    await this.restored;
    await this.context.host.switching;
    try {
      await COMMANDS[id.replace('squashline.', '')]!(this.context, argument);
    } catch (error) {
      this.context.host.fail(error);
      await this.context.view.reveal();
    }
  }

  async close(): Promise<void> {
    await this.context.host.close();
  }

  private async restore(): Promise<void> {
    const { host } = this.context;
    const { workspaceState } = this.extension;
    const path = workspaceState.get<string>(ACTIVE);
    host.on('switched', () => {
      void workspaceState.update(ACTIVE, host.shown?.path);
      if (!host.noticeOf(host.shown)) offerRetry(host, 'The last prompt has no answer yet.');
    });
    if (path) {
      await host.openFile(path).catch((error) => {
        void workspaceState.update(ACTIVE, undefined);
        host.fail(error);
      });
    }
    this.context.tab.resumeChoices();
    for (const problem of host.services.catalog.problems) host.fail(problem);
  }
}
