import type { Journal } from '../storage/journal';
import { isLog, openLog } from '../storage/log-file';
import { Transcript } from '../transcripts/transcript';

/** One of our logs, or a transcript. Without `overlayFolder`, a transcript's squashes are not stored. */
export async function openJournal(path: string, overlayFolder?: string): Promise<Journal> {
  return (await isLog(path)) ? openLog(path) : Transcript.open(path, { overlayFolder });
}
