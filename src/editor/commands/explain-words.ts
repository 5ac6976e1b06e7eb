// The palette has no hovers, so the words in its titles are looked up here.

import * as vscode from 'vscode';
import { capitalized } from '../../conversation/format';
import { meaningOf, MEANINGS, type Term } from '../../conversation/meanings';
import { type Commands, pick } from './command-context';

export const wordCommands: Commands = {
  async explainWords() {
    const choices = Object.entries(MEANINGS).map(([term, detail]) => ({
      label: capitalized(term),
      detail,
      value: term as Term,
    }));
    const term = await pick('Squashline’s Words', choices, 'Type a word, such as rebase or episode');
    // The list cuts a long one short, and so would a notification.
    if (term) void vscode.window.showInformationMessage(meaningOf(term), { modal: true });
  },
};
