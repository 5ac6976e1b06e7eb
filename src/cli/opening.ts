// Finds and opens the file that a command works on.

import { homedir } from 'node:os';
import type { FileReader } from '../compaction/carried/carrying';
import { type Log, memoryLog } from '../conversation/log';
import { oneLine } from '../conversation/format';
import { Engine } from '../engine';
import { openAnyLog } from '../host/open-any-log';
import { Catalog } from '../models/catalog';
import { claudeFolder } from '../transcripts/finding/client-folder';
import { listTranscripts } from '../transcripts/finding/transcript-listing';
import { isTranscript } from '../transcripts/transcript';
import { printable } from './printing';

const TITLE_LENGTH = 60;

export async function newestTranscript(): Promise<string> {
  const cwd = process.cwd();
  const [newest] = await listTranscripts(claudeFolder(process.env, homedir()), cwd, 'workspace');
  if (!newest) throw new Error(`FILE is missing, and Claude Code has no transcript of ${cwd}. Name a file.`);
  console.error(printable(`squashline: using ${newest.path} (${oneLine(newest.title, TITLE_LENGTH)})`));
  return newest.path;
}

export async function openFile(path: string): Promise<Log> {
  const log = await openAnyLog(path);
  for (const { line, reason } of log.skipped ?? []) {
    console.error(printable(`squashline: ${path}: skipped line ${line}: ${reason}`));
  }
  return log;
}

/** It changes neither kind of file: a transcript opened here keeps our events in memory, and a log is left unwritten. */
export function engineOf(log: Log): Engine {
  const fileReader = log.conversation.cwd === process.cwd() ? diskReader(log) : undefined;
  return new Engine(isTranscript(log) ? log : memoryLog(log.conversation), {
    catalog: new Catalog(),
    now: Date.now,
    fileReader,
  });
}

/** The tools load only when a file is wanted. */
function diskReader({ conversation }: Log): FileReader {
  return async (request) => {
    const [{ Toolbox }, { carriedReader }] = await Promise.all([
      import('../agent/tools/toolbox'),
      import('../agent/tools/files/carried-reader'),
    ]);
    const toolbox = new Toolbox({ cwd: conversation.cwd, env: process.env, secrets: () => [] });
    return carriedReader(
      conversation,
      () => toolbox,
      () => ({ mode: 'plan', prefixes: [], trusted: true }),
    )(request);
  };
}
