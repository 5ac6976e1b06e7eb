import { isSameFolder } from '../activity/project-paths';
import { carriedReader } from '../agent/tools/files/carried-reader';
import type { FileReader } from '../compaction/carried/carrying';
import type { Conversation } from '../conversation/conversation';
import type { Services } from './services';

/** A conversation from another project names files that are not ours to look at. */
export function fileReaderOf(conversation: Conversation, services: Services): FileReader | undefined {
  if (!isSameFolder(conversation.cwd, services.workspace)) return undefined;
  return carriedReader(
    conversation,
    () => services.toolbox(),
    () => {
      const { approvalMode: mode, prefixes, trusted } = services.settings();
      return { mode, prefixes, trusted };
    },
  );
}
