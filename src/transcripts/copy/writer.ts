// Writes a transcript's squashed context as a new transcript that Claude Code can resume.

import { randomUUID } from 'node:crypto';
import { rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { estimatorFor } from '../../models/estimate';
import { turnsAsMarkdown } from '../../compaction/text/turn-text';
import type { Conversation } from '../../conversation/conversation';
import type { Squash } from '../../conversation/cuts';
import { createPrivately } from '../../storage/disk';
import { explain } from '../../storage/errors';
import { eachInSlices } from '../../storage/pace';
import type { Entry } from '../lines/entry';
import { readOriginal } from './original';
import { startFolder } from '../finding/projects';
import { isByHook, SquashedLines, stepsOf } from './squashed-lines';
import type { Transcript } from '../transcript';

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const TITLE_SUFFIX = ' (squashed)';

interface Written {
  path: string;
  /** A UUID, for `claude --resume`. */
  sessionId: string;
  /** Where the client must be started to find it. */
  cwd: string;
  /** How the client was last run. */
  entrypoint: unknown;
  turnsFile: string;
  /** Our conclusions as they were written: each ledger ends by naming `turnsFile`. */
  squashes: Squash[];
}

/** Writes into `folder` unless `out` is given. No file is ever overwritten. */
export async function writeSquashed(
  transcript: Transcript,
  out?: string,
  folder = dirname(transcript.path),
): Promise<Written> {
  const { path, sessionId, turnsFile } = destination(folder, out);
  await transcript.refresh();
  const { fold, conversation } = transcript;
  const context = [...conversation.context];
  const squashes = context.flatMap((segment) =>
    segment.kind === 'conclusion' && stepsOf(fold, segment).length === 0
      ? [namingFile(conversation, segment.conclusion.squash, turnsFile)]
      : [],
  );

  const kept = new Set(context.flatMap((segment) => stepsOf(fold, segment)));
  const original = await readOriginal(
    transcript.path,
    fold.thread,
    ({ uuid }, step) => !step || kept.has(step) || isByHook(step) || fold.lateLines.has(uuid),
  );
  const lines = new SquashedLines(fold, original, new Map(squashes.map((squash) => [squash.id, squash]))).build(
    context,
  );
  const { title } = conversation;
  const naming = { type: 'custom-title', customTitle: title.endsWith(TITLE_SUFFIX) ? title : title + TITLE_SUFFIX };
  const turns = await encode(
    squashes.flatMap((squash) => conversation.turnsIn(squash)),
    (turn) => turnsAsMarkdown([turn]),
  );
  const entries = await encode<Entry>([...lines, ...original.state, naming], (entry) =>
    JSON.stringify({ ...entry, sessionId, session_id: 'session_id' in entry ? sessionId : undefined }),
  );

  create(turnsFile, turns);
  try {
    create(path, entries);
  } catch (error) {
    rmSync(turnsFile);
    throw error;
  }
  return {
    path,
    sessionId,
    cwd: startFolder(transcript.path, conversation.start.cwd),
    entrypoint: original.last.entrypoint,
    turnsFile,
    squashes,
  };
}

function destination(folder: string, out: string | undefined): Pick<Written, 'path' | 'sessionId' | 'turnsFile'> {
  if (out === undefined) {
    const sessionId = randomUUID();
    const stem = join(folder, sessionId);
    // The client lets its agent read this folder without asking, and clears it away with the transcript.
    return { path: `${stem}.jsonl`, sessionId, turnsFile: join(stem, 'tool-results', 'squashed-turns.md') };
  }
  const path = resolve(out);
  if (sizeAt(path) > 0) throw new Error(`${path} already exists, and is left as it is. Choose another name.`);
  const name = basename(path, '.jsonl');
  const sessionId = UUID.test(name) ? name : randomUUID();
  // An older transcript of the same name may still point at its own turns.
  const plain = join(dirname(path), `${name}.turns.md`);
  return {
    path,
    sessionId,
    turnsFile: sizeAt(plain) > 0 ? join(dirname(path), `${name}.${randomUUID()}.turns.md`) : plain,
  };
}

function sizeAt(path: string): number {
  try {
    return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  } catch (error) {
    throw explain(error, 'save', path);
  }
}

/** Claude Code has no recall tool, so its agent is sent to a file instead. */
function namingFile(conversation: Conversation, squash: Squash, turnsFile: string): Squash {
  const pointer = `\nTo recall a turn, read or search this file, where each is under a heading "## Turn N": ${turnsFile}`;
  const tokens = squash.tokens + estimatorFor(conversation.model).text(pointer);
  const { ledger, entries } = squash.body;
  const file = { kind: 'older' as const, text: `Earlier turns are in ${turnsFile}` };
  return {
    ...squash,
    tokens,
    body: { ...squash.body, ledger: ledger + pointer, entries: entries && [...entries, file] },
  };
}

async function encode<Item>(items: readonly Item[], textOf: (item: Item) => string): Promise<Buffer[]> {
  const parts: Buffer[] = [];
  await eachInSlices(items, (item) => parts.push(Buffer.from(`${textOf(item)}\n`)));
  return parts;
}

function create(path: string, parts: readonly Buffer[]): void {
  try {
    createPrivately(path, parts);
  } catch (error) {
    throw explain(error, 'save', path);
  }
}
