import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterInstalling } from '../install/client-switches';
import { InstalledPlugin } from '../install/installed-plugin';
import { claudeFolder } from '../transcripts/finding/client-folder';
import { printable } from './printing';

export async function changePlugin(command: 'install-plugin' | 'remove-plugin'): Promise<void> {
  const clientFolder = claudeFolder(process.env, homedir());
  // It is built beside this bundle.
  const plugin = new InstalledPlugin(join(__dirname, 'plugin'), clientFolder);
  const say = (text: string): void => console.log(printable(text));
  if (command === 'remove-plugin') {
    const wasInstalled = await plugin.remove();
    return say(wasInstalled ? `Removed ${plugin.folder}.` : `The plugin is not installed in ${clientFolder}.`);
  }
  await plugin.install();
  say(`Installed the plugin in ${plugin.folder}.\n${await afterInstalling(clientFolder)}`);
}
