// The rows of a rebase: episodes, fitted to the context as it stands.

import { expectConclusion } from '../../compaction/expected-size';
import { isOrphan } from '../../compaction/inheritance';
import { indexFrom, totalsThrough } from '../../conversation/context';
import type { Conversation } from '../../conversation/conversation';
import { covers } from '../../conversation/history';
import { sizeWithPrompt } from '../../conversation/kept-prompt';
import type { Steps } from '../../conversation/long-work';
import type { Range } from '../../conversation/parts';
import { rangeProblem, rangeTokens, squashableRange } from '../../conversation/range';
import { isAnswer } from '../../conversation/turn';
import type { Preparable } from '../prepare';

/** Of open work, this much of the newest is a row that no target cuts. */
const NEWEST_TOKENS = 6_000;
/** Each row before that one may be this many times as large as the next. */
const GROWTH = 3;

export interface TitledRange extends Range {
  title: string;
  concluded: boolean;
}

/**
 * An episode, or a part of one. Rows tile the context in turn order. An episode is divided around a conclusion that
 * reaches outside it, before the newest exchange, and where its open work is large.
 */
export interface Row extends TitledRange {
  /** It goes on from the row before, in the same episode. */
  continues: boolean;
  /** The newest exchange, or the end of a long one, which only the user can choose to cut. */
  newest: boolean;
  /** Set when the row is just one conclusion already. A `compaction` is the client's own. */
  already?: 'trim' | 'squash' | 'compaction';
  /** Its size now. */
  tokens: number;
  /** The part of that which is thinking, and goes when any earlier row changes. */
  thinkingTokens: number;
  /** What a trim or squash replaces: all but an unanswered prompt and results that the model has not seen. */
  cut?: Range;
  /** Its size trimmed, without the ledger until a preview has made that. Absent when a trim would not shrink it. */
  trimmed?: number;
  /** Its size squashed, an estimate until a preview has made the conclusion. Absent when that would not shrink it. */
  squashed?: number;
}

export function* rowsOf(source: Preparable, episodes: readonly TitledRange[]): Steps<Row[]> {
  const { conversation } = source;
  const { rewrites } = conversation;
  const newestFrom = newestStart(conversation, episodes);
  const lastCuttable = lastCuttableTurn(conversation);
  const rows: Row[] = [];
  let previous: TitledRange | undefined;
  for (const { episode, ...range } of partsOf(conversation, episodes, newestFrom)) {
    const { context } = conversation;
    const conclusion = conversation.conclusionAt(range.from);
    const whole = conclusion && covers(conclusion, range) ? conclusion.squash : undefined;
    const cut = { from: range.from, to: lastLive(conversation, Math.min(range.to, lastCuttable)) };
    // A trim says nothing of whether its work is done, but in a copy its turns cannot say so either.
    const isClosed = whole !== undefined && (!whole.trim || isOrphan(conversation, whole));
    const row: Row = {
      ...range,
      title: whole ? whole.title : episode.title,
      concluded: episode.concluded || isClosed,
      continues: !whole && episode === previous,
      newest: range.to >= newestFrom && !whole,
      already: whole && (whole.trim ? 'trim' : whole.author === 'client' ? 'compaction' : 'squash'),
      tokens: rangeTokens(conversation, range),
      thinkingTokens: totalsThrough(context, range.to).thinkingEnd - totalsThrough(context, range.from - 1).thinkingEnd,
      cut: rangeProblem(conversation, cut) ? undefined : cut,
    };
    rows.push(row);
    previous = whole ? undefined : episode;
    if (!row.cut) continue;
    if (!whole)
      row.trimmed = sizeAfter(conversation, row, sizeWithPrompt(conversation, yield* source.drafts.trim(cut)));
    if (!whole || whole.trim) row.squashed = sizeAfter(conversation, row, expectedSize(conversation, cut));
    if (conversation.rewrites !== rewrites) return yield* rowsOf(source, episodes);
  }
  // Of a long last exchange, only the end is out of a target's reach. The rest counts as open work.
  const last = rows.findLastIndex(({ from }) => from <= lastReply(conversation));
  for (const row of rows.slice(0, Math.max(last, 0)))
    if (row.newest) Object.assign(row, { newest: false, concluded: false });
  return rows;
}

export function expectedSize(conversation: Conversation, range: Range): number {
  return sizeWithPrompt(conversation, { ...range, ...expectConclusion(conversation, range) });
}

/** The size of a row with a conclusion of this size in it, if that is worth having. */
export function sizeAfter(conversation: Conversation, { cut, tokens }: Row, conclusion: number): number | undefined {
  const before = rangeTokens(conversation, cut!);
  return isWorthCutting(before, conclusion) ? tokens - before + conclusion : undefined;
}

export function isWorthCutting(before: number, after: number): boolean {
  return before - after >= Math.max(200, before * 0.1);
}

function partsOf(
  conversation: Conversation,
  episodes: readonly TitledRange[],
  newestFrom: number,
): (Range & { episode: TitledRange })[] {
  const { context, conclusions, turns } = conversation;
  const episodeAt = (turn: number): TitledRange => episodes.findLast(({ from }) => from <= turn)!;
  const starts = new Set([1, newestFrom, ...episodes.map(({ from }) => from)]);
  for (const episode of episodes) {
    const isNewest = episode.from <= newestFrom && newestFrom <= episode.to;
    if (!episode.concluded) for (const turn of openStarts(conversation, episode)) starts.add(turn);
    else if (isNewest) for (const turn of openStarts(conversation, { ...episode, from: newestFrom })) starts.add(turn);
  }
  for (const { from, to, squash } of conclusions) {
    // A copied conclusion has lost the turns that would show its episode.
    let standsAlone = isOrphan(conversation, squash);
    for (let turn = from + 1; turn <= to; turn++) standsAlone = starts.delete(turn) || standsAlone;
    if (standsAlone) starts.add(from).add(to + 1);
  }
  // Cleared and abandoned turns are in no segment, so a row starts at the next turn that is.
  const firsts = [...new Set([...starts].flatMap((turn) => context[indexFrom(context, turn)]?.first ?? []))];
  return firsts
    .sort((a, b) => a - b)
    .map((from, index) => ({
      from,
      to: lastLive(conversation, (firsts[index + 1] ?? turns.length + 1) - 1),
      episode: episodeAt(from),
    }));
}

/** Where the newest exchange starts: at its prompt, unless that is episodes ago or too much has happened since. */
function newestStart(conversation: Conversation, episodes: readonly TitledRange[]): number {
  const { turns } = conversation;
  const reply = lastReply(conversation);
  let prompt = turns.findLast(({ n, kind, abandoned }) => n < reply && kind === 'prompt' && !abandoned)?.n ?? 1;
  while (conversation.turn(prompt - 1)?.kind === 'prompt') prompt--;
  return Math.max(prompt, episodes.findLast(({ from }) => from <= reply)?.from ?? 1);
}

function lastReply({ turns }: Conversation): number {
  return turns.findLast(({ kind, abandoned }) => kind === 'reply' && !abandoned)?.n ?? 1;
}

/** Divides work from its end into parts that grow in size, so that a target can take just its oldest. */
function openStarts(conversation: Conversation, { from, to }: Range): number[] {
  const starts: number[] = [];
  let end = to;
  for (let turn = to; turn > from; turn--) {
    const isFull = rangeTokens(conversation, { from: turn - 1, to: end }) > NEWEST_TOKENS * GROWTH ** starts.length;
    // A prompt stays with its reply.
    if (!isFull || conversation.turn(turn - 1)!.kind === 'prompt') continue;
    if (rangeTokens(conversation, { from, to: turn - 1 }) < NEWEST_TOKENS) break;
    starts.push(turn);
    end = turn - 1;
  }
  return starts;
}

function lastCuttableTurn(conversation: Conversation): number {
  const to = squashableRange(conversation)?.to ?? 0;
  return isAnswer(conversation.turn(to)) || conversation.conclusionAt(to) ? to : to - 1;
}

function lastLive(conversation: Conversation, to: number): number {
  while (conversation.turn(to)?.abandoned && !conversation.conclusionAt(to)) to--;
  return to;
}
