import * as vscode from 'vscode';
import { noteEvent } from '../../agent/scope';
import { applyRevert, planRevert } from '../../agent/tools/revert';
import { describePlan, describeResult } from '../../agent/tools/revert-wording';
import { requireWorkspace } from '../../host/services';
import type { Commands } from './context';
import { pickTurn } from './pickers';

export const revertCommands: Commands = {
  async revertFiles({ host, services }, argument) {
    const { open } = host.current;
    if (open.isRunning) throw new Error('The agent is still working. Stop it, then revert.');
    const workspace = requireWorkspace(services);
    const turn = await pickTurn(host, argument, 'Revert Files to How They Were after Turn');
    if (!turn) return;
    const plan = await planRevert(open.conversation, turn, services.files, workspace);
    const detail = describePlan(plan);
    const actions = [
      ...(plan.files.length > 0 ? ['Revert'] : []),
      ...(plan.collisions.length > 0 ? ['Revert and Overwrite'] : []),
    ];
    if (actions.length === 0) return host.tell(`No edit after turn ${turn} can be reverted. ${detail}`.trim());

    const question = `Revert the agent's edits after turn ${turn}?`;
    const action = await vscode.window.showWarningMessage(question, { modal: true, detail }, ...actions);
    if (!action) return;
    const result = await applyRevert(plan, services.files, { overwrite: action !== 'Revert' });
    if (result.restored.length + result.deleted.length > 0)
      open.betweenTurns(() => open.append(noteEvent(open, result.text)));
    host.tell(describeResult(turn, result));
  },
};
