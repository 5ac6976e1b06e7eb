import * as vscode from 'vscode';
import { mentionPath } from '../../agent/tools/files/mentions';
import { editPrompt, retry } from '../../host/send';
import { mentionText } from '../mention-completion';
import { type CommandContext, type Commands, pick, plain } from './command-context';

export const agentCommands: Commands = {
  stop: ({ host }) => host.stop(),
  leaveSubagent: ({ host }) => host.goBack(),
  goBack: ({ host }) => host.goBack(),
  editPrompt: ({ host }) => editPrompt(host),
  retry: ({ host }) => retry(host),
  acceptEdit: (context) => decideEdit(context, true),
  rejectEdit: (context) => decideEdit(context, false),

  async stopOffScreen({ host }) {
    const choices = [...host.offScreen]
      .filter(({ isBusy }) => isBusy)
      .map(({ conversation, path }) => ({ label: plain(conversation.title), value: path }));
    if (choices.length === 0) throw new Error('No other conversation is at work.');
    const path = choices.length === 1 ? choices[0]!.value : await pick('Stop a Conversation', choices);
    if (path) await host.stopOffScreen(path);
  },

  async addSelection({ view, services }) {
    const editor = vscode.window.activeTextEditor;
    if (!editor) throw new Error('Select some text in an editor first.');
    const { document, selection } = editor;
    const { start, end, isEmpty } = selection;
    const lines = isEmpty ? '' : `:${start.line + 1}-${end.character === 0 ? end.line : end.line + 1}`;
    const isInWorkspace =
      document.uri.scheme === 'file' && vscode.workspace.getWorkspaceFolder(document.uri) !== undefined;
    const mention = `@${mentionText(mentionPath(services.workspace ?? '', document.uri.fsPath) + lines)} `;
    await view.reveal({ type: 'insert', text: isInWorkspace ? mention : `${document.getText(selection)}\n` });
  },
};

function decideEdit({ host }: CommandContext, allow: boolean): void {
  const question = host.shown?.question;
  if (!question?.edit) throw new Error('No edit is waiting for approval.');
  question.answer(allow ? { allow } : { allow, reason: question.reason });
}
