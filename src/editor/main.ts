// Joins the host to VS Code.

import { once } from 'node:events';
import * as vscode from 'vscode';
import { offerRetry } from '../host/send';
import { Host } from '../host/host';
import { COMMANDS } from './commands/all';
import type { CommandContext } from './commands/context';
import { workspaceTranscripts } from './commands/transcripts';
import { DiffReview } from './diff-review';
import { EditorServices } from './services';
import { StatusBar } from './status-bar';
import { TimelineView } from './timeline-view';

const ACTIVE = 'active';

export class App {
  private readonly context: CommandContext;
  private readonly restored: Promise<void>;
  /** The sidebar waits for this, so that the welcome page does not flash before the last conversation. */
  private readonly firstShown: Promise<unknown>;

  constructor(private readonly extension: vscode.ExtensionContext) {
    const services = new EditorServices(extension);
    const host = new Host(services, extension.globalStorageUri.fsPath);
    const diffs = new DiffReview(host);
    const view = new TimelineView(extension.extensionUri, host, services, diffs);
    this.context = { host, services, view };

    const refresh = async (): Promise<void> => host.update({ hasKey: await services.hasKey() });
    const watcher = vscode.workspace.createFileSystemWatcher('**/*');
    const fileChanged = (uri: vscode.Uri): void => void host.active?.staleness.fileChanged(uri.fsPath);
    extension.subscriptions.push(
      services,
      diffs,
      new StatusBar(host),
      services.onDidChange(() => {
        void refresh();
        // Upkeep and advice follow the settings.
        host.active?.open.emit('changed');
      }),
      watcher,
      watcher.onDidChange(fileChanged),
      watcher.onDidCreate(fileChanged),
      watcher.onDidDelete(fileChanged),
    );
    void refresh();
    void workspaceTranscripts(services).then(
      ({ length }) => host.update({ transcriptsFound: length }),
      (error) => host.fail(error),
    );
    this.restored = this.restore();
    this.firstShown = Promise.race([this.restored, once(host, 'switched')]);
  }

  attach(view: vscode.WebviewView): void {
    this.context.view.attach(view, this.firstShown);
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
    await this.context.host.active?.close();
  }

  private async restore(): Promise<void> {
    const { host } = this.context;
    const { workspaceState } = this.extension;
    const path = workspaceState.get<string>(ACTIVE);
    host.on('switched', () => {
      if (host.opening) return;
      void workspaceState.update(ACTIVE, host.active?.open.journal.path);
      offerRetry(host, 'The last prompt has no answer yet.');
    });
    if (path) {
      await host.openFile(path).catch((error) => {
        void workspaceState.update(ACTIVE, undefined);
        host.fail(error);
      });
    }
    for (const problem of host.services.catalog.problems) host.fail(problem);
  }
}
