// A summary made with no model: the range's most telling sentences, in order, under their turns.

import type { Estimator } from '../../models/estimate';
import type { LedgerEntry } from '../../conversation/cuts';
import { oneLine } from '../../conversation/format';
import type { Steps } from '../../conversation/long-work';
import { item } from '../text/quoting';
import { firstPromptIn } from '../trim/dialogue';
import { chainOf, type Sentence } from './sentences';
import type { Source } from './sources';
import { closingQuestions, heaviest, type Statement, statementsOf } from './statements';

export interface Digest {
  text: string;
  headline: string | undefined;
  closingQuestion: string;
  /** Every statement, the most valuable first. */
  ranked: Statement[];
  /** The parts of exchanges that this summary lacks, for the ledger. */
  exchangesBeside(summary: string): LedgerEntry[];
}

export interface DigestRoom {
  tokens: number;
  /** Exchanges may take this much, even where it is more. */
  mostTokens: number;
  /** The characters of the newest answer that are kept whole. */
  answerLength: number;
}

const HEADING = 'What the assistant said, in order. A later turn overrules an earlier one:';
const RECENCY_BONUS = 1.2;
/** The last remarks say what is under way. */
const CLOSING_REMARKS = 3;
const CLOSING_BONUS = 2;
/** Each further sentence from one text counts for less, so that every text gets a word in. */
const CROWDING = 0.3;
const LEAST_WEIGHT = 0.8;
const NEED_WEIGHTS = { always: 200, lead: 100 };
/** The leads of old answers must leave room for the newest work. */
const LEAD_SHARE = 0.35;
/** A sentence says nothing new when this share of its words stands in one that is already quoted. */
const REPEAT_SHARE = 0.7;
const BULLET_TOKENS = 2;
const MOST_CONSIDERED = 800;
const SHORTEST_HEADLINE = 18;
const TITLE_LENGTH = 100;

export function* digestOf(sources: readonly Source[], room: DigestRoom, estimator: Estimator): Steps<Digest> {
  const texts: Statement[][] = [];
  for (const source of sources) {
    texts.push(statementsOf(source));
    yield;
  }
  const spoken = texts.filter(([first]) => first?.source.kind === 'answer' || first?.source.kind === 'remark');
  const answer = spoken.findLast(([first]) => first!.source.kind === 'answer') ?? [];
  const questions = closingQuestions(answer);
  let length = 0;
  for (const each of answer)
    if ((length += each.sentence.text.length) <= room.answerLength || questions.includes(each)) each.need = 'always';
  for (const each of spoken.slice(-CLOSING_REMARKS).flat())
    if (each.source.kind === 'remark' && each.source.turn > (answer[0]?.source.turn ?? 0)) each.weight += CLOSING_BONUS;

  const ranked = rank(texts);
  yield;
  const chosen = choose(ranked, room, estimator);
  const lines = texts.flatMap((all) => {
    const text = quote(all, (each) => chosen.has(each));
    return text ? `${item(all[0]!.source.label)}: ${text}` : [];
  });
  return {
    text: lines.length > 0 ? [HEADING, ...lines].join('\n').toWellFormed() : 'These turns stated no finding.',
    headline: [answer === spoken.at(-1) ? answer : [], ...spoken.toReversed(), ...texts]
      .flat()
      .find((each) => chosen.has(each) && each.sentence.text.length >= SHORTEST_HEADLINE && !each.sentence.isLabel)
      ?.sentence.text,
    closingQuestion:
      answer[0]?.source.reply === undefined ? questions.map(({ sentence }) => sentence.text).join(' ') : '',
    ranked,
    exchangesBeside: (summary) =>
      texts.flatMap((all) => {
        const text = quote(
          all,
          (each) => each.need !== undefined && chosen.has(each) && !summary.includes(each.sentence.text),
        );
        const { kind, turn } = all[0]?.source ?? {};
        return text
          ? { kind: 'exchange', text: kind === 'report' ? 'A subagent' : 'The assistant', quote: text, turn }
          : [];
      }),
  };
}

/** The first line of a summary that says something, for its row. A trim is named after its first prompt. */
export function titleOf(summary: string): string {
  const prompt = firstPromptIn(summary);
  if (prompt) return oneLine(prompt, TITLE_LENGTH).toWellFormed();
  const lines = summary.split('\n').filter((line) => /[\p{L}\p{N}]/u.test(line));
  const line = lines.find((each) => !/^#|:\s*$/.test(each)) ?? lines[0] ?? summary;
  return oneLine(line.replace(/^[\s#*>-]*(?:Turn \d+[^:]{0,30}: )?/, ''), TITLE_LENGTH).toWellFormed();
}

function rank(texts: readonly Statement[][]): Statement[] {
  const first = texts.find((all) => all[0])?.[0]!.source.turn ?? 0;
  const last = texts.findLast((all) => all[0])?.[0]!.source.turn ?? 0;
  for (const all of texts) {
    for (const [place, each] of heaviest(all).entries()) {
      const recency = (RECENCY_BONUS * (each.source.turn - first)) / (last - first + 1);
      if (each.need)
        each.weight = NEED_WEIGHTS[each.need] + recency - (each.source.kind === 'report' ? RECENCY_BONUS : 0);
      else if (each.weight > 0) each.weight += recency - CROWDING * Math.sqrt(place);
    }
  }
  return heaviest(texts.flat());
}

function choose(ranked: readonly Statement[], room: DigestRoom, estimator: Estimator): Set<Statement> {
  const chosen = new Set<Statement>();
  const paid = new Set<Sentence | Source>();
  const quotedWords: Set<string>[] = [];
  let spent = 0;
  let spentOnLeads = 0;
  for (const [place, statement] of ranked.entries()) {
    const { sentence, source, need, weight } = statement;
    if (weight < LEAST_WEIGHT || (need !== 'always' && place > MOST_CONSIDERED)) break;
    const unpaid = chainOf(sentence).filter((each) => !paid.has(each));
    const text = [paid.has(source) ? '' : `- ${source.label}:`, ...unpaid.map((each) => each.text)].join(' ');
    const tokens = estimator.text(text) + unpaid.length * BULLET_TOKENS;
    // A conclusion whose exchanges fill its room still tells how the work went.
    const limit = need === 'always' ? room.mostTokens : room.tokens;
    if (spent + tokens > limit || (need === 'lead' && spentOnLeads + tokens > room.tokens * LEAD_SHARE)) continue;
    const words = [...new Set(sentence.text.toLowerCase().match(/[\p{L}_]{4,}|\d+/gu))];
    if (need !== 'always' && source.kind !== 'summary' && quotedWords.some((each) => repeats(words, each))) continue;
    spent += tokens;
    if (need === 'lead') spentOnLeads += tokens;
    if (need === 'always' && ranked[place + 1]?.need !== 'always')
      spent = Math.min(spent, room.tokens * (1 - LEAD_SHARE));
    chosen.add(statement);
    quotedWords.push(new Set(words));
    for (const each of [source, ...unpaid]) paid.add(each);
  }
  return chosen;
}

function repeats(words: readonly string[], quoted: ReadonlySet<string>): boolean {
  let possible = words.length;
  for (const word of words) if (!quoted.has(word) && --possible <= words.length * REPEAT_SHARE) return false;
  return possible > 0;
}

/** The picked sentences of one text in their order and their lines, with what they lean on and a mark at each gap. */
function quote(all: readonly Statement[], isPicked: (statement: Statement) => boolean): string {
  const shown = new Set(all.filter(isPicked).flatMap(({ sentence }) => chainOf(sentence)));
  let text = '';
  let opensLine = false;
  for (const { sentence, weight } of shown.size > 0 ? all : []) {
    opensLine ||= sentence.opensLine;
    if (shown.has(sentence)) {
      const start = opensLine ? `\n${'  '.repeat(Math.max(1, sentence.depth))}${sentence.depth > 0 ? '- ' : ''}` : ' ';
      text += (text && start) + sentence.text;
      opensLine = false;
    } else if (text && weight > 0 && !text.endsWith('…')) {
      text += ' …';
    }
  }
  return text;
}
