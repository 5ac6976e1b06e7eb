import * as vscode from 'vscode';
import { formatAge } from '../../conversation/format';
import { meaningsIn } from '../../conversation/meanings';
import type { Host } from '../../host/host';
import type { InstalledPlugin } from '../../install/installed-plugin';
import type { RowMenuContext } from '../../protocol';
import type { EditorServices } from '../editor-services';
import type { RebaseTab } from '../rebase-tab';
import type { TimelineView } from '../timeline-view';

export interface CommandContext {
  host: Host;
  services: EditorServices;
  view: TimelineView;
  tab: RebaseTab;
  plugin: InstalledPlugin;
}

export type Commands = Record<string, (context: CommandContext, argument?: unknown) => unknown>;

export type Choice<Value> = vscode.QuickPickItem & { value: Value };

export async function pick<Value>(
  title: string,
  choices: Choice<Value>[] | Promise<Choice<Value>[]>,
  placeHolder?: string,
): Promise<Value | undefined> {
  return (
    await vscode.window.showQuickPick(choices, {
      title,
      placeHolder,
      prompt: meaningsIn(title),
      matchOnDescription: true,
      matchOnDetail: true,
    })
  )?.value;
}

/** Keeps `$(name)` in a conversation's text from being drawn as an icon. */
export function plain(text: string): string {
  return text.replaceAll('$(', '\\$(').replace(/\s+/g, ' ');
}

/** The row whose menu ran the command, if one did. */
export function rowOf(argument: unknown): Partial<RowMenuContext> {
  return typeof argument === 'object' && argument !== null && 'webviewSection' in argument
    ? (argument as RowMenuContext)
    : {};
}

export function age(time: number): string {
  return formatAge(Date.now() - time);
}
