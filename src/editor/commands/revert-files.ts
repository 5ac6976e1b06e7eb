import * as vscode from 'vscode';
import { applyRevert, planRevert } from '../../agent/tools/revert/revert';
import { describePlan, describeResult } from '../../agent/tools/revert/revert-wording';
import { recordRevert } from '../../open/changes';
import { requireWorkspace } from '../../open/services';
import type { Commands } from './command-context';
import { pickTurn } from './pickers';

export const revertCommands: Commands = {
  async revertFiles({ host, services }, argument) {
    const open = host.current;
    if (open.log.isHeldElsewhere || host.all.some(({ isRunning }) => isRunning))
      throw new Error('The agent is still working. Stop it, then revert.');
    const workspace = requireWorkspace(services);
    const turn = await pickTurn(host, argument, 'Revert Files to How They Were after Turn');
    if (!turn) return;
    const plan = await planRevert(open.conversation, turn, services.files, workspace, services.otherFolders());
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
    recordRevert(open, turn, result);
    host.tell(describeResult(turn, result));
  },
};
