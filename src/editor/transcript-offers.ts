// The Claude Code conversations that the empty sidebar leads with. Nothing waits for them.

import * as vscode from 'vscode';
import type { Host } from '../host/host';
import { workspaceTranscripts } from './commands/transcripts';

const MOST_OFFERED = 4;

/** Lists them now, and again whenever the folders change or the user comes back to an empty sidebar. */
export function offerTranscripts(host: Host): vscode.Disposable {
  const list = (): void =>
    void workspaceTranscripts(host.services).then(
      (found) => host.update({ transcriptsFound: found.length, recentTranscripts: found.slice(0, MOST_OFFERED) }),
      (error) => host.fail(error),
    );
  const listIfEmpty = (): void => {
    if (!host.shown?.conversation.turns.length) list();
  };
  list();
  host.on('switched', listIfEmpty);
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeWorkspaceFolders(list),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && listIfEmpty()),
  );
}
