// The client's settings that keep an installed plugin from running. They are the user's, so they are only read.

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

const PLUGIN_ID = 'squashline@skills-dir';

interface Switches {
  disableAllHooks?: unknown;
  enabledPlugins?: Record<string, unknown>;
}

/** What to tell a user who has just installed it. */
export async function afterInstalling(clientFolder: string): Promise<string> {
  const path = join(clientFolder, 'settings.json');
  // Not its main file, which cannot be bundled.
  const { parse } = await import('jsonc-parser/lib/esm/main.js');
  const switches = parse(await readFile(path, 'utf8').catch(() => '')) as Switches | undefined;
  if (switches?.disableAllHooks === true) return `It will not run while "disableAllHooks" is set in ${path}.`;
  if (switches?.enabledPlugins?.[PLUGIN_ID] === false)
    return 'It is switched off in Claude Code. Switch it on there with /plugin.';
  return 'It works from the next start of Claude Code, in resumed conversations too. Type /squash there.';
}
