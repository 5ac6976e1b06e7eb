// An edit that waits for approval is shown in the diff editor, and closed once it is decided.

import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Host } from '../host/host';
import type { Question } from '../open/running/approvals';

const SCHEME = 'squashline-edit';

export class DiffReview implements vscode.Disposable {
  private question: Question | undefined;
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) =>
      (query.endsWith('before') ? this.question?.edit?.before : this.question?.edit?.after) ?? '',
  });

  constructor(host: Host) {
    const follow = (): void => {
      const question = host.shown?.question;
      if (question === this.question) return;
      const decided = this.question;
      this.question = question;
      if (decided?.edit) void this.close(decided);
      if (question?.edit) this.show(question).catch((error) => host.fail(error));
    };
    host.on('changed', follow).on('switched', follow);
  }

  async show(question: Question): Promise<void> {
    if (!question.edit) return;
    const { path } = question.edit;
    const side = (name: string): vscode.Uri =>
      vscode.Uri.file(path).with({ scheme: SCHEME, authority: '', query: `${question.approval.id}-${name}` });
    const title = `${basename(path)} (proposed edit)`;
    await vscode.commands.executeCommand('vscode.diff', side('before'), side('after'), title, { preserveFocus: true });
    // It may have been decided while the editor was opening.
    if (this.question !== question) await this.close(question);
  }

  dispose(): void {
    this.provider.dispose();
  }

  private async close({ approval }: Question): Promise<void> {
    const tabs = vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.query.startsWith(approval.id));
    await vscode.window.tabGroups.close(tabs, true).then(undefined, () => undefined);
  }
}
