// A summary made with no model: the range's most telling sentences, quoted under their turns.

import type { Estimator } from '../../models/estimate';
import type { Squash } from '../../conversation/cuts';
import { oneLine } from '../../conversation/format';
import type { Steps } from '../../conversation/long-work';
import type { Turn } from '../../conversation/turn';
import { callsOf } from '../text/passages';
import { item, section } from '../text/quoting';
import type { Sentence } from './sentences';
import { chainOf, type Source, sourcesOf, type Statement, statementsOf, type Topic } from './statements';
import { lastAction, traces } from './traces';

/** The lines of a digest. `ending` says where the range left off. */
export type DigestParts = Record<Part, string[]> & { headline: string | undefined };

type Part = Topic | 'ending';

const ENDING_BONUS = 1.5;
/** A remark that is older than this no longer says what the agent is doing. */
const RECENT_TURNS = 8;
const RECENCY_BONUS = 0.8;
/** Each further sentence from one text counts for less, so that every answer gets a word in. */
const CROWDING = 0.8;
const LEAST_WEIGHT = 0.5;
/** A sentence says nothing new when this share of its words stands in one that is already quoted. */
const REPEAT_SHARE = 0.65;
const LINE_TOKENS = 4;
const BULLET_TOKENS = 3;
const MOST_CONSIDERED = 600;
const TRACE_SHARE = 0.2;
const SHORTEST_HEADLINE = 18;
const TITLE_LENGTH = 100;

export function* digestParts(
  turns: readonly Turn[],
  summaries: readonly Squash[],
  room: number,
  estimator: Estimator,
): Steps<DigestParts> {
  const sources = sourcesOf(turns, summaries);
  const last = turns.findLast(
    (turn) => turn.kind === 'reply' && callsOf(turn).every(({ call }) => call.kind !== 'context'),
  );
  const lastPrompt = turns.findLast((turn) => turn.kind === 'prompt' && turn.n < (last?.n ?? 0))?.n ?? 0;
  const spoken = sources.findLast(({ kind }) => kind === 'answer' || kind === 'remark');
  const isLatest = spoken && last && spoken.turn > Math.max(lastPrompt, last.n - RECENT_TURNS);
  const ending = isLatest ? spoken : undefined;
  const lastAnswer = sources.findLast(({ kind }) => kind === 'answer')?.turn ?? 0;
  const statements: Statement[][] = [];
  for (const source of sources) {
    statements.push(statementsOf(source, source === ending));
    yield;
  }

  let left = room;
  const fits = (line: string): boolean => {
    const tokens = estimator.text(line);
    if (left - tokens < room * (1 - TRACE_SHARE)) return false;
    left -= tokens;
    return true;
  };
  const action = last ? lastAction(last) : [];
  const traced = traces(turns, statements.flat().filter(({ weight }) => weight > 0).length);
  const [open, ruledOut, found] = [traced.open, traced.ruledOut, traced.found].map((lines) =>
    lines.filter(fits).map(item),
  );
  yield;
  const chosen = choose(statements, ending, left - estimator.text(action.join()), estimator);

  // Only the last answer can say what is still open.
  const partOf = ({ source, topic }: Statement): Part => {
    if (topic === 'open' && source.turn < lastAnswer) return 'found';
    if (source.kind === 'summary' && topic !== 'ruledOut') return 'found';
    return source === ending && topic === 'found' ? 'ending' : topic;
  };
  const linesOf = (part: Part): string[] =>
    statements.flatMap((all) =>
      quote(
        all,
        all.filter((each) => chosen.has(each) && partOf(each) === part),
      ),
    );
  const headlines = statements
    .toReversed()
    .flat()
    .filter((each) => chosen.has(each) && each.source.kind !== 'report');
  return {
    headline: headlines.find(({ sentence: { text } }) => text.length >= SHORTEST_HEADLINE && !text.endsWith(':'))
      ?.sentence.text,
    ending: [...linesOf('ending'), ...action.map(item)],
    found: [...linesOf('found'), ...found!],
    ruledOut: [...linesOf('ruledOut'), ...ruledOut!],
    decided: linesOf('decided'),
    open: [...linesOf('open'), ...open!],
  };
}

export function digestText({ ending, found, ruledOut, decided, open }: DigestParts): string {
  const sections = [
    ...section('Where it ended:', ending),
    ...section('Found and done (a later turn overrules an earlier one):', found),
    ...section('Ruled out, or did not work:', ruledOut),
    ...section('Proposed or decided:', decided),
    ...section('Left open:', open),
  ];
  return sections.join('\n\n') || 'These turns stated no finding.';
}

/** The first line of a summary that says something, for its row. */
export function titleOf(summary: string): string {
  const lines = summary.split('\n').filter((line) => /[\p{L}\p{N}]/u.test(line));
  const line = lines.find((each) => !/^#|:\s*$/.test(each)) ?? lines[0] ?? summary;
  return oneLine(line.replace(/^[\s#*>-]*(?:Turn \d+[^:]{0,30}: )?/, ''), TITLE_LENGTH).toWellFormed();
}

function choose(
  statements: readonly Statement[][],
  ending: Source | undefined,
  room: number,
  estimator: Estimator,
): Set<Statement> {
  const ranked = statements
    .flatMap((all, position) =>
      all
        .filter(({ weight }) => weight > 0)
        .sort((a, b) => b.weight - a.weight)
        .map((statement, rank) => {
          const bonus =
            (statement.source === ending ? ENDING_BONUS : 0) + (RECENCY_BONUS * position) / statements.length;
          return { statement, weight: statement.weight + bonus - CROWDING * Math.sqrt(rank) };
        }),
    )
    .filter(({ weight }) => weight >= LEAST_WEIGHT)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST_CONSIDERED);

  const chosen = new Set<Statement>();
  const paid = new Set<Sentence | Source>();
  const quotedWords: Set<string>[] = [];
  let left = room;
  for (const { statement } of ranked) {
    const { sentence, source } = statement;
    const unpaid = chainOf(sentence).filter((each) => !paid.has(each));
    const tokens =
      estimator.text(unpaid.map(({ text }) => text).join(' ')) +
      (paid.has(source) ? 0 : LINE_TOKENS) +
      unpaid.length * BULLET_TOKENS;
    if (tokens > left || unpaid.length === 0) continue;
    const words = [...new Set(sentence.text.toLowerCase().match(/[\p{L}_]{4,}|\d+/gu))];
    const isRepeat = (quoted: Set<string>): boolean =>
      words.filter((word) => quoted.has(word)).length > words.length * REPEAT_SHARE;
    if (source.kind !== 'summary' && quotedWords.some(isRepeat)) continue;
    left -= tokens;
    chosen.add(statement);
    quotedWords.push(new Set(words));
    for (const each of [source, ...unpaid]) paid.add(each);
  }
  return chosen;
}

/** The picked sentences of one text in their order and their lines, with what they lean on and a mark at each gap. */
function quote(all: readonly Statement[], picked: readonly Statement[]): string[] {
  const shown = new Set(picked.flatMap(({ sentence }) => chainOf(sentence)));
  let text = '';
  let previous: Statement | undefined;
  let hasOuterLine = false;
  for (const statement of all.filter(({ sentence }) => shown.has(sentence))) {
    const { sentence, index, source } = statement;
    if (!previous) {
      text = item(`${source.label}: ${sentence.text}`);
    } else {
      const skipped = all.slice(previous.index + 1, index);
      const isNewLine = sentence.opensLine || skipped.some((each) => each.sentence.opensLine);
      if (skipped.length > 0 && !text.endsWith('…')) text += ' …';
      text += isNewLine
        ? `\n${'  '.repeat(Math.max(1, sentence.depth + Number(hasOuterLine)))}${item(sentence.text)}`
        : ` ${sentence.text}`;
      hasOuterLine ||= isNewLine && sentence.depth === 0;
    }
    previous = statement;
  }
  // A list that stops short must not read as complete.
  const isCutShort = previous && previous.sentence.depth > 0 && (all[previous.index + 1]?.sentence.depth ?? 0) > 0;
  return text ? [isCutShort && !text.endsWith('…') ? `${text} …` : text] : [];
}
