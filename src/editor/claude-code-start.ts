// Opens a transcript in Claude Code: in its editor extension, or in a terminal.

import { existsSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import * as vscode from 'vscode';
import type { Resumable } from '../host/resume';

const EXTENSION = 'anthropic.claude-code';
const PROGRAMS = ['claude', 'claude.exe', 'claude.cmd'];

export async function startClaudeCode({ sessionId, cwd, isFromEditor }: Resumable): Promise<void> {
  const workspace = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const hasProgram = (process.env.PATH ?? '')
    .split(delimiter)
    .some((folder) => PROGRAMS.some((name) => existsSync(join(folder, name))));
  const hasExtension = vscode.extensions.getExtension(EXTENSION) !== undefined;
  // It knows only this workspace's conversations, and starts a new one for any other id.
  const isHere = workspace !== undefined && relative(workspace, cwd) === '';
  if (hasExtension && isHere && (isFromEditor || !hasProgram)) {
    await vscode.env.openExternal(vscode.Uri.parse(`${vscode.env.uriScheme}://${EXTENSION}/open?session=${sessionId}`));
    return;
  }
  if (hasExtension && !hasProgram) {
    throw new Error(
      `The copy is written, but Claude Code's extension finds it only from ${cwd}. Open that folder, and choose the conversation marked "(squashed)" there.`,
    );
  }
  // The shell may have a longer path than the editor.
  const terminal = vscode.window.createTerminal({ name: 'Claude Code', cwd });
  terminal.sendText(`claude --resume ${sessionId}`);
  terminal.show();
}
