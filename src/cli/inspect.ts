// The commands that need no key: log, squash and recall.

import { CacheModel } from '../cache/cache-model';
import { Catalog } from '../cache/catalog';
import { conclusionText, Draft, shrinkProblem } from '../compaction/draft';
import { searchTurns } from '../compaction/recall';
import { sizeWithPrompt } from '../conversation/conclusion';
import { withoutKeptPrompts } from '../conversation/context';
import type { SquashEvent } from '../conversation/events';
import { formatTokens, oneLine, plural } from '../conversation/format';
import { formatRange, rangeProblem } from '../conversation/range';
import { isAnswer, turnSummary } from '../conversation/turn';
import { openJournal } from '../host/open-journal';
import { Recorder } from '../recording';
import type { Journal } from '../storage/journal';
import { createLog } from '../storage/log-file';
import { Advisor } from '../strategy/advisor';
import { Transcript } from '../transcripts/transcript';
import { writeSquashed } from '../transcripts/writer';
import { print, printable, railLine } from './output';

interface Options {
  json?: boolean;
}

export async function openFile(path: string): Promise<Journal> {
  const journal = await openJournal(path);
  for (const { line, reason } of journal instanceof Transcript ? journal.problems : []) {
    console.error(printable(`squashline: ${path}: skipped line ${line}: ${reason}`));
  }
  return journal;
}

export async function log(path: string, { json }: Options): Promise<void> {
  const { conversation } = await openFile(path);
  const advisor = new Advisor(conversation, new CacheModel(conversation, new Catalog()));
  const segments = withoutKeptPrompts(conversation.context);
  const turns = segments.map((segment) => {
    const n = segment.first;
    if (segment.kind === 'conclusion') {
      const { to, event } = segment.conclusion;
      const tokens = sizeWithPrompt(conversation, { from: n, keepsPrompt: event.keepsPrompt, tokens: segment.tokens });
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
        return railLine('▣', formatRange(conclusion), conclusion.event.title, tokens, conclusion.measured);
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
  const journal = await openFile(path);
  const { conversation } = journal;
  const rangeError = rangeProblem(conversation, range);
  if (rangeError) throw new Error(rangeError);

  const { window } = new Catalog().info(conversation.model);
  const draft = new Draft(conversation, range, { window, estimator: new Recorder(conversation).estimator });
  const event = draft.squash({
    summary: options.summary ?? draft.digest,
    author: options.summary ? 'user' : 'digest',
    at: Date.now(),
  });
  const shrinkError = shrinkProblem(conversation, event);
  if (shrinkError) throw new Error(shrinkError);

  const tokensBefore = conversation.contextTokens;
  const { stored, ...written } = await write(journal, event, options.out);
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

/** Neither kind of file is changed: a transcript opened here keeps our events in memory. */
async function write(
  journal: Journal,
  squash: SquashEvent,
  out: string | undefined,
): Promise<{ path: string; sessionId?: string; stored: SquashEvent }> {
  if (journal instanceof Transcript) {
    journal.append(squash);
    const { path, sessionId, squashes } = await writeSquashed(journal, out);
    return { path, sessionId, stored: squashes.find(({ from }) => from === squash.from) ?? squash };
  }
  if (!out) throw new Error('--out is missing. Name the new log to write.');
  journal.conversation.apply(squash);
  return { path: createLog(out, journal.conversation.events).path, stored: squash };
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
