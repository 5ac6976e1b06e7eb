// The commands that need no key: log, squash and recall.

import { conclusionText } from '../compaction/conclusion-text';
import { searchTurns } from '../compaction/recall/search-turns';
import { sizeWithPrompt } from '../conversation/kept-prompt';
import { withoutKeptPrompts } from '../conversation/context';
import { formatTokens, oneLine, plural } from '../conversation/format';
import { formatRange, rangeTokens } from '../conversation/range';
import { inOneGo } from '../conversation/long-work';
import { isAnswer, turnSummary } from '../conversation/turn';
import { commit } from '../rewrite/commit';
import { prepare } from '../rewrite/prepare';
import { Episodes } from '../strategy/episodes/episodes';
import { resumeHint, writeCopy } from './copying';
import { engineOf, openFile } from './opening';
import { print, railLine } from './printing';

interface Options {
  json?: boolean;
}

export async function showLog(path: string, { json, oneline }: Options & { oneline?: boolean }): Promise<void> {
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

  const episodes = conversation.reader(Episodes).all.map(({ from, to, title, concluded }) => {
    return { from, to, title, concluded, tokens: rangeTokens(conversation, { from, to }) };
  });
  const episodeLines = episodes
    .filter(({ to }) => to > conversation.clearedThrough)
    .map(({ title, concluded, tokens, ...range }) => {
      const line = railLine(concluded ? '●' : '◌', formatRange(range), title, tokens, false);
      const state = tokens === 0 && conversation.conclusionAt(range.from) ? '  squashed' : concluded ? '' : '  open';
      return { n: range.from, line: `${oneline ? '' : '\n'}${line}${state}` };
    });
  const turnLines = (): string[] =>
    segments.map((segment, index) => {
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
    });

  const { contextTokens } = conversation;
  print(json, { contextTokens, episodes, turns }, () => [
    railLine('◆', '', 'System and tools', conversation.baseTokens, false),
    ...[...episodeLines, ...(oneline ? [] : turnLines()).map((line, index) => ({ n: turns[index]!.n, line }))]
      .sort((a, b) => a.n - b.n)
      .map(({ line }) => line),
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
  const engine = engineOf(log);
  const tokensBefore = conversation.contextTokens;
  const wish = { ...range, summary: options.summary, files: await engine.filesToCarry(range) };
  commit(engine, inOneGo(prepare(engine, [{ type: 'squash', ...wish, author: 'user' }])));
  const { id } = conversation.conclusionAt(range.from)!;
  const { squashes, ...written } = await writeCopy(log, options.out);
  const stored = squashes.find((each) => each.id === id)!;
  const tokensAfter = conversation.contextTokens;
  const conclusion = conclusionText(conversation, stored);
  print(options.json, { tokensBefore, tokensAfter, conclusion, ...written }, () => [
    conclusion,
    '',
    `Squashed turns ${formatRange(range)}: ${formatTokens(tokensBefore)} → about ${formatTokens(tokensAfter)} tokens. Wrote ${written.path}.`,
    ...resumeHint(written, options.out),
  ]);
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
