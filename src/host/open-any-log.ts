import type { Log } from '../conversation/log';
import { isLog, openLog } from '../storage/log-file';
import { Transcript } from '../transcripts/transcript';

/** One of our logs, or a transcript. Without `overlayFolder`, a transcript's squashes are not stored. */
export async function openAnyLog(path: string, overlayFolder?: string): Promise<Log> {
  return (await isLog(path)) ? openLog(path) : Transcript.open(path, { overlayFolder });
}
