import { unwatchFile, watchFile } from 'node:fs';
import type { Transcript } from '../transcripts/transcript';

const POLL_INTERVAL = 300;

/** Reads what Claude Code appends to a transcript. Polling also works on network drives and across a replaced file. */
export function follow(
  transcript: Transcript,
  on: { grew(): void; replaced(): void; failed(error: unknown): void },
): () => void {
  let reading = Promise.resolve();
  let isStopped = false;
  const read = async (): Promise<void> => {
    const result = isStopped ? 'same' : await transcript.readMore();
    if (result !== 'same' && !isStopped) on[result]();
  };
  const listener = (): void => {
    reading = reading.then(read).catch((error) => on.failed(error));
  };
  watchFile(transcript.path, { interval: POLL_INTERVAL, persistent: false }, listener);
  // It may have grown between opening and now.
  listener();
  return () => {
    isStopped = true;
    unwatchFile(transcript.path, listener);
  };
}
