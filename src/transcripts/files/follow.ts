import { unwatchFile, watchFile } from 'node:fs';
import type { LogListener } from '../../conversation/log';
import type { Transcript } from '../transcript';

const POLL_INTERVAL = 300;
/** Not every client marks the end of a reply. After this much quiet, it is taken as whole. */
const QUIET = 5_000;

/** Reads what Claude Code or another window appends. Polling also works on network drives and across a replaced file. */
export function follow(transcript: Transcript, on: LogListener): () => void {
  let isStopped = false;
  let quiet: NodeJS.Timeout | undefined;
  const read = (waitForReply: boolean): void => {
    clearTimeout(quiet);
    const readOn = async (): Promise<void> => {
      const change = await transcript.readMore({ waitForReply });
      if (isStopped) return;
      clearTimeout(quiet);
      if (transcript.isWaiting) quiet = setTimeout(() => read(false), QUIET);
      if (change !== 'same') on[change](transcript);
    };
    readOn().catch((error) => isStopped || on.failed(error));
  };
  const listener = (): void => read(true);
  const { files } = transcript;
  for (const path of files) watchFile(path, { interval: POLL_INTERVAL, persistent: false }, listener);
  // It may have grown between opening and now.
  listener();
  return () => {
    isStopped = true;
    clearTimeout(quiet);
    for (const path of files) unwatchFile(path, listener);
  };
}
