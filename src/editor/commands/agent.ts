import * as vscode from 'vscode';
import { noteEvent } from '../../agent/scope';
import { applyRevert, planRevert, type RevertPlan } from '../../agent/tools/revert';
import { plural } from '../../conversation/format';
import { editPrompt, retry } from '../../host/send';
import { mentionText } from '../mentions';
import type { CommandContext, Commands } from './context';
import { pickTurn } from './pickers';

const MOST_LISTED = 12;

export const agentCommands: Commands = {
  stop: ({ host }) => host.stop(),
  editPrompt: ({ host }) => editPrompt(host),
  retry: ({ host }) => retry(host),
  acceptEdit: (context) => decideEdit(context, true),
  rejectEdit: (context) => decideEdit(context, false),

  async addSelection({ view }) {
    const editor = vscode.window.activeTextEditor;
    if (!editor) throw new Error('Select some text in an editor first.');
    const { document, selection } = editor;
    const { start, end, isEmpty } = selection;
    const lines = isEmpty ? '' : `:${start.line + 1}-${end.character === 0 ? end.line : end.line + 1}`;
    const isInWorkspace =
      document.uri.scheme === 'file' && vscode.workspace.getWorkspaceFolder(document.uri)?.index === 0;
    const mention = `@${mentionText(vscode.workspace.asRelativePath(document.uri, false) + lines)} `;
    await view.reveal({ type: 'insert', text: isInWorkspace ? mention : `${document.getText(selection)}\n` });
  },

  async revertFiles({ host, services }, argument) {
    const { open } = host.current;
    if (open.isRunning) throw new Error('The agent is still working. Stop it, then revert.');
    if (open.conversation.start.cwd !== services.workspace)
      throw new Error(`This conversation edited ${open.conversation.start.cwd}. Open that folder to revert.`);
    const turn = await pickTurn(host, argument, 'Revert Files to How They Were after Turn');
    if (!turn) return;
    const plan = await planRevert(open.conversation, turn, services.files);
    const actions = [
      ...(plan.files.length > 0 ? ['Revert'] : []),
      ...(plan.collisions.length > 0 ? ['Revert and Overwrite'] : []),
    ];
    if (actions.length === 0) return host.tell(`No edit after turn ${turn} can be reverted. ${describe(plan)}`.trim());

    const action = await vscode.window.showWarningMessage(
      `Revert the agent's edits after turn ${turn}?`,
      { modal: true, detail: describe(plan) },
      ...actions,
    );
    if (!action) return;
    const report = await applyRevert(plan, services.files, { overwrite: action !== 'Revert' });
    open.betweenTurns(() => open.append(noteEvent(open, report)));
    const left = report.split('\n').filter((line) => line.startsWith('Not taken back'));
    host.tell([`Reverted to turn ${turn}. The agent will be told with your next prompt.`, ...left].join('\n'));
  },
};

function decideEdit({ host }: CommandContext, allow: boolean): void {
  const question = host.active?.runner.approvals.question;
  if (!question?.edit) throw new Error('No edit is waiting for approval.');
  question.answer({ allow });
}

function describe({ files, collisions, unrestorable }: RevertPlan): string {
  const list = (heading: string, items: { path: string; reason?: string }[]): string[] => {
    const lines = items.slice(0, MOST_LISTED).map(({ path, reason }) => (reason ? `${path}: ${reason}` : path));
    const more = items.length > MOST_LISTED ? [`and ${plural(items.length - MOST_LISTED, 'other file')}`] : [];
    return items.length > 0 ? [[heading, ...lines, ...more].join('\n')] : [];
  };
  return [
    ...list('Cannot be restored:', unrestorable),
    ...list('Restored only if you overwrite:', collisions),
    ...list('Restored, keeping your own later changes:', files),
  ].join('\n\n');
}
