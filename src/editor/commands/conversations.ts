import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { fork } from '../../host/actions';
import { exportMarkdown } from '../../host/export';
import { age, type Choice, type CommandContext, type Commands, pick, plain } from './command-context';
import { pickTurn } from './pickers';

export const conversationCommands: Commands = {
  async newConversation({ host, view }) {
    await host.showNone();
    await view.reveal({ type: 'insert', text: '' });
  },

  async openSample({ host, view }) {
    await Promise.all([host.openSample(), view.reveal()]);
  },

  async openConversation(context) {
    const { samplePath } = context.host;
    const sample = { label: 'The sample', description: 'simulated, as you left it', value: samplePath };
    const path = await pickConversation(context, 'Open Conversation', existsSync(samplePath) ? [sample] : []);
    if (path) await Promise.all([context.host.openFile(path), context.view.reveal()]);
  },

  async renameConversation({ host }) {
    const open = host.current;
    if (!open.isLive) throw new Error('Only a conversation with the agent can be renamed.');
    const title = await vscode.window.showInputBox({ title: 'Rename Conversation', value: open.conversation.title });
    if (title?.trim()) open.append({ type: 'settings', at: open.now(), title: title.trim() });
  },

  async deleteConversation(context) {
    const path = await pickConversation(context, 'Delete Conversation');
    if (!path) return;
    const detail = 'Its log is removed from this machine, with every squashed turn. This cannot be undone.';
    if (await vscode.window.showWarningMessage('Delete this conversation?', { modal: true, detail }, 'Delete'))
      await context.host.remove(path);
  },

  async exportConversation({ host, services }) {
    const { conversation } = host.current;
    const defaultUri = vscode.Uri.file(join(services.workspace ?? homedir(), 'conversation.md'));
    const uri = await vscode.window.showSaveDialog({ defaultUri, filters: { Markdown: ['md'] } });
    if (!uri) return;
    await writeFile(uri.fsPath, exportMarkdown(conversation));
    await vscode.window.showTextDocument(uri);
  },

  async fork({ host }, argument) {
    const turn = await pickTurn(host, argument, 'Fork from Turn');
    if (turn) await fork(host, turn);
  },
};

/** This workspace's conversations come first. */
async function pickConversation(
  { host, services }: CommandContext,
  title: string,
  others: Choice<string>[] = [],
): Promise<string | undefined> {
  const all = await host.library.list();
  if (all.length + others.length === 0) throw new Error('There is no stored conversation yet.');
  const here = [services.workspace, ...services.otherFolders()];
  const isElsewhere = ({ cwd }: { cwd: string }): number => Number(!here.includes(cwd));
  const choices = all
    .toSorted((a, b) => isElsewhere(a) - isElsewhere(b) || b.updatedAt - a.updatedAt)
    .map((each) => ({
      label: plain(each.title),
      description: plain(
        [age(each.updatedAt), ...(each.cwd === services.workspace ? [] : [basename(each.cwd)])].join(' · '),
      ),
      value: each.path,
    }));
  return pick(title, [...choices, ...others], 'Search by title');
}
