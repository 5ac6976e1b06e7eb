// What each sentence of a source is worth to whoever carries on the work.

import { AROUND_SUMMARY, CLIENT_REMARK } from '../../activity/claude-code/phrases';
import {
  ASKS,
  GIVES_GROUNDS,
  POINTS_AT_OPTIONS,
  INTENT,
  LOOKING,
  ON_ITSELF,
  ON_THE_USER,
  OPENER,
  SPECIFIC,
  TELLING,
} from './cues';
import { chainOf, type Sentence, sentencesOf } from './sentences';
import type { Source } from './sources';

export interface Statement {
  source: Source;
  sentence: Sentence;
  /** Its place among the source's sentences. */
  index: number;
  /** 0 for what is never quoted by itself. */
  weight: number;
  /** It belongs to an exchange, and is in the conclusion whoever writes the summary. A `lead` needs room for that. */
  need?: 'always' | 'lead';
}

const SHORTEST = 12;
const SHORTEST_PLAIN = 25;
/** A shorter sentence with no name in it mostly announces the next. */
const SHORTEST_FULL = 45;
const LONGEST_SOURCE = 24_000;
/** A longer prompt can be understood without what it answers. */
const SHORT_REPLY = 160;
const CLOSING_LINES = 3;
const MOST_OPTIONS = 20;
const REPORT_LEADS = 3;
const NUMBERED = /^(?:Option |#|\(|方案|案)?[\dA-Da-d]\d?(?:[.):、]| \|)/;
const PICKS_ITEM =
  /(?:^|[\s#,(]|[^\p{ASCII}])\d{1,2}(?![\w/%-]|\.\d)|(?:^|[Oo]ption |with |[Dd]o )[A-Da-d](?:$|[.,)!]| (?:and|please)\b)/u;
const WIDE_LETTER = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;

export function statementsOf(source: Source): Statement[] {
  let place = 0;
  const statements = sentencesOf(source.text.slice(0, LONGEST_SOURCE)).map((sentence, index, all): Statement => {
    const text = (sentence.text = sentence.text.replace(OPENER, ''));
    const specifics = Math.min(text.match(SPECIFIC)?.length ?? 0, 3);
    const lead = all[index - 1];
    // Such as "Found it!" or "The problem is:", which leave the cause to what follows.
    const isAnnounced =
      lead !== undefined && (lead.isLabel || lead.text.length < SHORTEST_PLAIN) && TELLING.test(lead.text);
    const isTelling = isAnnounced || TELLING.test(text);
    const isIntent = sentence.depth === 0 && source.kind !== 'writing' && INTENT.test(text);
    const opensAnswer = source.kind === 'answer' && index === 0;
    // One such letter says as much as a few of ours.
    const length = text.length + 2 * (text.match(WIDE_LETTER)?.length ?? 0);
    const isEmpty =
      (sentence.isLabel && (source.kind !== 'remark' || length < SHORTEST_PLAIN)) ||
      length <
        (source.kind === 'writing'
          ? SHORTEST_FULL
          : specifics > 0 || sentence.depth > 0 || opensAnswer
            ? SHORTEST
            : SHORTEST_PLAIN) ||
      CLIENT_REMARK.test(text) ||
      (source.isOld === true && ASKS.test(text.replace(/ …$/, ''))) ||
      (isIntent && !GIVES_GROUNDS.test(text) && (specifics === 0 || LOOKING.test(text))) ||
      (!isTelling && specifics === 0 && ON_ITSELF.test(text)) ||
      (source.kind === 'summary' &&
        chainOf(sentence).some((each) => ON_THE_USER.test(each.text) || AROUND_SUMMARY.test(each.text)));
    if (isEmpty) return { source, sentence, index, weight: 0 };
    const weight =
      1 +
      source.weight +
      (source.kind === 'answer' ? 1.5 : 0.5) / ++place +
      (isTelling ? 1.3 : 0) +
      specifics * 0.3 +
      (sentence.opensLine ? 0.3 : 0) -
      (sentence.depth > 1 ? 0.4 : 0) -
      (isIntent ? 1.5 : 0) -
      (specifics === 0 && length < SHORTEST_FULL ? 1 : 0) -
      (sentence.isCode ? 1.6 : 0) -
      length / 500;
    return { source, sentence, index, weight: Math.max(weight, 0.1) };
  });
  const quotable = statements.filter(({ weight }) => weight > 0);
  if (source.kind === 'report' && !source.isRetold)
    for (const each of heaviest(quotable).slice(0, REPORT_LEADS)) each.need = 'lead';
  if (source.kind === 'summary') for (const each of quotable) if (ASKS.test(each.sentence.text)) each.need = 'lead';
  if (source.reply !== undefined) {
    const leads = (quotable[0]?.sentence.text.length ?? 0) < SHORTEST_FULL ? 2 : 1;
    if (source.kind === 'answer') for (const each of quotable.slice(0, leads)) each.need = 'lead';
    for (const each of answeredBy(source.reply, statements)) each.need = 'always';
  }
  return statements;
}

export function heaviest(statements: readonly Statement[]): Statement[] {
  return statements.toSorted((a, b) => b.weight - a.weight);
}

/** The questions and offers near the end of a text, with the options that follow them. */
export function closingQuestions(statements: readonly Statement[]): Statement[] {
  const paragraphs = statements.filter(({ sentence }) => sentence.opensLine && sentence.depth === 0);
  const closing = statements.slice(paragraphs.at(-CLOSING_LINES)?.index ?? 0);
  const first = closing.findIndex(({ sentence }) => ASKS.test(sentence.text));
  return closing
    .slice(first < 0 ? closing.length : first)
    .filter(({ sentence }) => ASKS.test(sentence.text) || (sentence.depth === 1 && sentence.opensLine))
    .slice(0, MOST_OPTIONS);
}

/** What a prompt such as "yes" or "do 1 and 3" means nothing without. */
function answeredBy(reply: string, statements: readonly Statement[]): Statement[] {
  const isShort = reply.length <= SHORT_REPLY;
  const closing = closingQuestions(statements);
  // A reply that says little must answer something, even if more text followed the question.
  const questions =
    closing.length > 0 || reply.length >= SHORTEST_PLAIN
      ? closing
      : statements.filter(({ sentence }) => !sentence.isCode && ASKS.test(sentence.text)).slice(-1);
  const picksItems = PICKS_ITEM.test(reply.slice(0, SHORT_REPLY).normalize('NFKC'));
  const numbered = statements.filter(
    ({ sentence }) => sentence.opensLine && NUMBERED.test(sentence.text.normalize('NFKC')),
  );
  const options =
    picksItems || (isShort && questions.some(({ sentence }) => POINTS_AT_OPTIONS.test(sentence.text)))
      ? numbered.slice(-MOST_OPTIONS)
      : [];
  // A question such as "Shall I?" leans on what was said just before it.
  const said = statements.slice(0, isShort && !/^[/!]/.test(reply) ? (questions[0]?.index ?? statements.length) : 0);
  const before = said
    .filter(({ sentence, weight }) => weight > 0 && sentence.depth === 0 && !sentence.isCode)
    .slice(questions[0] || reply.length < SHORTEST_PLAIN ? -1 : Infinity);
  return [...options, ...before, ...questions];
}
