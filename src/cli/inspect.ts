// The commands that need no key: log, squash and recall.

import { Catalog } from '../models/catalog';
import { conclusionText } from '../compaction/conclusion-text';
import { searchTurns } from '../compaction/recall/search-turns';
import { sizeWithPrompt } from '../conversation/kept-prompt';
import { withoutKeptPrompts } from '../conversation/context';
import type { Squash } from '../conversation/cuts';
import { formatTokens, oneLine, plural } from '../conversation/format';
import { type Log, memoryLog } from '../conversation/log';
import { formatRange } from '../conversation/range';
import { inOneGo } from '../conversation/long-work';
import { isAnswer, turnSummary } from '../conversation/turn';
import { Engine } from '../engine';
import { openAnyLog } from '../host/open-any-log';
import { commit } from '../rewrite/commit';
import { prepare } from '../rewrite/prepare';
import { createLog } from '../storage/log-file';
import { isTranscript } from '../transcripts/transcript';
import { writeSquashed } from '../transcripts/copy/writer';
import { print, printable, railLine } from './printing';

interface Options {
  json?: boolean;
}

export async function openFile(path: string): Promise<Log> {
  const log = await openAnyLog(path);
  for (const { line, reason } of log.skipped ?? []) {
    console.error(printable(`squashline: ${path}: skipped line ${line}: ${reason}`));
  }
  return log;
}

export async function showLog(path: string, { json }: Options): Promise<void> {
  const { conversation, advisor } = engineOf(await openFile(path));
  const segments = withoutKeptPrompts(conversation.context);
  const turns = segments.map((segment) => {
    const n = segment.first;
    if (segment.kind === 'conclusion') {
      const { to, squash } = segment.conclusion;
      const tokens = sizeWithPrompt(conversation, { from: n, keepsPrompt: squash.keepsPrompt, tokens: segment.tokens });
      return { n, kind: 'conclusion', tokens, phase: null, toolCallIds: [], from: n, to };
    }
    const { turn, absorbed, tokens } = segment;
    const toolCallIds =
      turn.kind === 'reply' ? turn.event.calls.map(({ id }) => id).filter((id) => id !== absorbed) : [];
    return { n, kind: turn.kind, tokens, phase: advisor.phaseOf(n) ?? null, toolCallIds };
  });

  const { contextTokens } = conversation;
  print(json, { contextTokens, turns }, () => [
    railLine('◆', '', 'System and tools', conversation.baseTokens, false),
    ...segments.flatMap((segment, index) => {
      const { tokens, phase } = turns[index]!;
      if (segment.kind === 'conclusion') {
        const { conclusion } = segment;
        return railLine('▣', formatRange(conclusion), conclusion.squash.title, tokens, conclusion.measured);
      }
      const { turn } = segment;
      const line = railLine(
        turn.kind === 'prompt' ? '◆' : isAnswer(turn) ? '○' : '│',
        `${turn.n}`,
        turnSummary(turn),
        tokens,
        turn.measured,
      );
      return phase && turn.kind === 'reply' && !isAnswer(turn) ? `${line}  ${phase}` : line;
    }),
    `${formatTokens(contextTokens)} tokens in context, ${plural(conversation.turns.length, 'turn')} in all. ~ marks an estimate.`,
  ]);
}

export async function squash(
  path: string,
  options: Options & { from?: string; to?: string; summary?: string; out?: string },
): Promise<void> {
  const range = { from: turnNumber('--from', options.from), to: turnNumber('--to', options.to) };
  if (options.summary?.trim() === '')
    throw new Error('--summary is empty. Give some text, or leave it out for the digest.');
  const log = await openFile(path);
  const { conversation } = log;
  // Neither kind of file is changed: a transcript opened here keeps our events in memory, and a log is left unwritten.
  const engine = engineOf(isTranscript(log) ? log : memoryLog(conversation));
  const tokensBefore = conversation.contextTokens;
  commit(engine, inOneGo(prepare(engine, [{ type: 'squash', ...range, summary: options.summary, author: 'user' }])));
  const { stored, ...written } = await writeCopy(log, conversation.conclusionAt(range.from)!.squash, options.out);
  const tokensAfter = conversation.contextTokens;
  const conclusion = conclusionText(conversation, stored);
  print(options.json, { tokensBefore, tokensAfter, conclusion, ...written }, () => [
    conclusion,
    '',
    `Squashed turns ${formatRange(range)}: ${formatTokens(tokensBefore)} → about ${formatTokens(tokensAfter)} tokens. Wrote ${written.path}.`,
    ...(written.sessionId && !options.out
      ? [`Leave the original in Claude Code, and run: claude --resume ${written.sessionId}`]
      : []),
  ]);
}

function engineOf(log: Log): Engine {
  return new Engine(log, { catalog: new Catalog(), now: Date.now });
}

/** In the format of the original. `stored` is the squash as the copy has it. */
async function writeCopy(
  log: Log,
  squash: Squash,
  out: string | undefined,
): Promise<{ path: string; sessionId?: string; stored: Squash }> {
  if (isTranscript(log)) {
    const { path, sessionId, squashes } = await writeSquashed(log, out);
    return { path, sessionId, stored: squashes.find(({ id }) => id === squash.id)! };
  }
  if (!out) throw new Error('--out is missing. Name the new log to write.');
  return { path: createLog(out, log.conversation.events).path, stored: squash };
}

function turnNumber(option: string, value: string | undefined): number {
  if (value && /^\d+$/.test(value)) return Number(value);
  throw new Error(`${option} needs a turn number${value ? `, not "${value}"` : ''}. squashline log FILE lists them.`);
}

export async function recall(path: string, query: string, { json }: Options): Promise<void> {
  if (!query.trim()) throw new Error('QUERY is empty. Give a name or some words to find.');
  const hits = searchTurns((await openFile(path)).conversation, query);
  print(json, { hits }, () =>
    hits.length > 0
      ? hits.map(({ n, excerpt }) => `${`${n}`.padStart(5)}  ${oneLine(excerpt, 300)}`)
      : ['No turn matches.'],
  );
}
