import type { CommandContext, Commands } from './command-context';
import { pickTranscript, transcriptInUse } from './transcripts';

export const rebaseCommands: Commands = {
  async rebase(context) {
    if (!(await hasConversation(context))) return;
    context.host.current.rebaser.begin();
    context.tab.show('rebase');
  },

  previewInTab({ host, tab }) {
    if (!host.current.previewer.subject) throw new Error('No preview is open. Select turns and preview them first.');
    tab.show('range');
  },
};

/** With nothing on screen to rebase, a transcript is opened. False if the user picks none. */
async function hasConversation({ host, services }: CommandContext): Promise<boolean> {
  if (host.shown?.conversation.turns.length) return true;
  const path = (await transcriptInUse(services)) ?? (await pickTranscript(services));
  if (path) await host.openFile(path);
  return path !== undefined;
}
