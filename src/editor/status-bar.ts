// The host's state outside the sidebar: the status bar item, and the keys that menus depend on.

import * as vscode from 'vscode';
import { formatDollars, formatShare, formatTokens } from '../conversation/format';
import { withMeanings } from '../conversation/meanings';
import type { Host } from '../host/host';
import type { OpenConversation } from '../open/open-conversation';

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('context', vscode.StatusBarAlignment.Right, 50);
  private readonly keys = new Map<string, unknown>();

  constructor(private readonly host: Host) {
    this.item.name = 'Squashline Context';
    this.item.command = 'squashline.timeline.focus';
    host.on('changed', () => this.update()).on('switched', () => this.update());
  }

  dispose(): void {
    this.item.dispose();
  }

  private update(): void {
    const { shown: open, all } = this.host;
    const conversation = open?.conversation;
    this.setKeys({
      source: open?.isSubagent ? 'subagent' : conversation?.start.source,
      running: open?.isRunning,
      runningOffScreen: [...this.host.offScreen].some(({ isBusy }) => isBusy),
      wayBack: this.host.wayBack,
      canUndo: conversation?.history.undo !== undefined,
      canRedo: conversation?.history.redo !== undefined,
    });
    // A question must be seen, wherever it is asked.
    const named = all.find(({ question }) => question) ?? all[0];
    if (named) this.describe(named);
    else this.item.hide();
  }

  private describe({ conversation, cache, question, activity: { state } }: OpenConversation): void {
    const icon = { idle: 'fold', asking: 'bell-dot', working: 'loading~spin', retrying: 'loading~spin' }[state];
    const tokens = `${conversation.isMeasured ? '' : '~'}${formatTokens(conversation.contextTokens)}`;
    const cost = formatDollars(cache.spent().dollars);
    const share = formatShare(conversation.contextTokens, cache.window);
    const second = conversation.start.source === 'transcript' ? share : cost;
    const text = `$(${icon}) ${question ? `${question.approval.questions ? 'Answer' : 'Approval'} needed` : `${tokens} · ${second}`}`;
    if (text !== this.item.text) {
      const label = `Squashline: ${tokens} tokens in context, cost ${cost} at API prices`;
      const tooltip = withMeanings(`${label}. That fills ${share} of the window. Click to open the timeline.`);
      Object.assign(this.item, { text, tooltip, accessibilityInformation: { label } });
    }
    this.item.show();
  }

  private setKeys(keys: Record<string, unknown>): void {
    for (const [name, value] of Object.entries(keys)) {
      if (this.keys.get(name) !== value) void vscode.commands.executeCommand('setContext', `squashline.${name}`, value);
      this.keys.set(name, value);
    }
  }
}
