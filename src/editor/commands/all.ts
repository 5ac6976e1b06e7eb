import { agentCommands } from './agent-control';
import type { Commands } from './command-context';
import { conversationCommands } from './conversations';
import { wordCommands } from './explain-words';
import { serverCommands } from './mcp-servers';
import { rebaseCommands } from './open-rebase';
import { pluginCommands } from './plugin';
import { revertCommands } from './revert-files';
import { settingCommands } from './settings';
import { squashCommands } from './squash';
import { transcriptCommands } from './transcripts';

/** By their ids in the manifest, without the `squashline.` prefix. */
export const COMMANDS: Commands = {
  ...squashCommands,
  ...rebaseCommands,
  ...conversationCommands,
  ...agentCommands,
  ...revertCommands,
  ...serverCommands,
  ...settingCommands,
  ...transcriptCommands,
  ...pluginCommands,
  ...wordCommands,
};
