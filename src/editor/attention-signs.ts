// The badge on the view, and the notification, for a conversation that waits out of sight.

import * as vscode from 'vscode';
import { oneLine, plural } from '../conversation/format';
import { Attention, type Waiting } from '../host/attention';
import type { Host } from '../host/host';
import type { TimelineView } from './timeline-view';

const TITLE_LENGTH = 60;

export class AttentionSigns {
  private readonly attention: Attention;
  private view: vscode.WebviewView | undefined;

  constructor(
    private readonly host: Host,
    private readonly timeline: TimelineView,
  ) {
    this.attention = new Attention(host);
    host.on('changed', () => this.update()).on('switched', () => this.update());
  }

  attach(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidChangeVisibility(() => this.update());
    view.onDidDispose(() => (this.view = undefined));
    this.update();
  }

  private update(): void {
    const { view } = this;
    const waiting = this.attention.review(view?.visible ?? false);
    const value = waiting.length;
    const tooltip = `${plural(value, 'conversation')} waiting for you`;
    if (view && value !== (view.badge?.value ?? 0)) view.badge = { value, tooltip };
    for (const each of waiting) if (each.isNews) this.notify(each).catch((error) => this.host.fail(error));
  }

  private async notify({ open, need }: Waiting): Promise<void> {
    // A notification turns [text](command:…) into a link, and has no way to escape it.
    const title = oneLine(open.conversation.title, TITLE_LENGTH).replaceAll('](', '] (');
    if (!(await vscode.window.showInformationMessage(`“${title}” ${need}.`, 'Show'))) return;
    await this.host.openFile(open.path);
    this.host.update({ replay: null });
    await this.timeline.reveal();
  }
}
