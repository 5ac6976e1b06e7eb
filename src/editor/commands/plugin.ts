import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { afterInstalling } from '../../install/client-switches';
import { bringClientUpToDate } from '../../open/applying';
import { claudeFolder } from '../../transcripts/finding/client-folder';
import { chosenAdvisorMode } from '../plugin-upkeep';
import type { Commands } from './command-context';

const INSTALL = 'Install';

export const pluginCommands: Commands = {
  async installPlugin({ host, plugin, view }) {
    const detail = [
      'You can then type /squash in Claude Code, Claude can squash its own finished work, and Apply here changes the running conversation.',
      `This copies one folder to ${plugin.folder} and changes no setting. Squashline: Remove Plugin takes it away again.`,
    ].join('\n\n');
    const question = "Install Squashline's plugin for Claude Code?";
    if ((await vscode.window.showInformationMessage(question, { modal: true, detail }, INSTALL)) !== INSTALL) return;
    await plugin.install({ advisorMode: chosenAdvisorMode() });
    host.update({ hasPlugin: true });
    host.tell(`The plugin is installed. ${await afterInstalling(claudeFolder(process.env, homedir()))}`);
    await view.reveal();
  },

  async applyToClient({ host }) {
    await bringClientUpToDate(host.current);
  },

  applyToCopy({ host }) {
    host.notify(null);
    host.current.plugin?.applyToCopy();
  },

  async removePlugin({ host, plugin, view }) {
    const wasInstalled = await plugin.remove();
    host.update({ hasPlugin: false });
    host.tell(
      wasInstalled ? 'The plugin is removed. What it has squashed stays squashed.' : 'The plugin is not installed.',
    );
    await view.reveal();
  },
};
