import * as vscode from 'vscode';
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
    await vscode.window.showQuickPick(choices, { title, placeHolder, matchOnDescription: true, matchOnDetail: true })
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

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export function age(time: number): string {
  const elapsed = Date.now() - time;
  const [unit, length] = UNITS.find(([, each]) => elapsed >= each) ?? [];
  return unit ? new Intl.RelativeTimeFormat('en').format(-Math.floor(elapsed / length), unit) : 'just now';
}
