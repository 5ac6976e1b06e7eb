// What a range said that is worth quoting: each sentence, with its topic and its weight.

import { AROUND_SUMMARY, CLIENT_REMARK, reportIn } from '../../activity/claude-code/phrases';
import { roleOf } from '../../activity/roles';
import type { Squash } from '../../conversation/cuts';
import type { Author } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import { isAnswer, type Turn } from '../../conversation/turn';
import { callsOf, inputOf, outputOf, wordsOf } from '../text/passages';
import {
  CAUSE,
  DECIDED,
  INTENT,
  OBSERVED,
  OFFER,
  ON_ITSELF,
  ON_THE_USER,
  OPEN,
  OPENER,
  OTHER_SCRIPT,
  RULED_OUT,
  SPECIFIC,
  TRAILING_INTENT,
} from './cues';
import { LEANS_BACK, type Sentence, sentencesOf } from './sentences';

export type Topic = 'found' | 'ruledOut' | 'decided' | 'open';

/** One text that sentences are quoted from. */
export interface Source {
  kind: 'answer' | 'remark' | 'plan' | 'report' | 'summary';
  turn: number;
  label: string;
  text: string;
  weight: number;
}

export interface Statement {
  source: Source;
  sentence: Sentence;
  /** Its place among the source's sentences. */
  index: number;
  topic: Topic;
  weight: number;
}

const SHORTEST_PLAIN = 25;
const SHORTEST_SPECIFIC = 12;
const LONGEST_SOURCE = 20_000;
const SUMMARY_WEIGHTS: Record<Author, number> = { user: 8, agent: 4, summarizer: 4, digest: 1, client: 0 };

export function sourcesOf(turns: readonly Turn[], summaries: readonly Squash[]): Source[] {
  const sources = summaries.map((squash): Source => ({
    kind: 'summary',
    turn: squash.to,
    label: `Earlier summary of ${formatRange(squash)}`,
    text: squash.body.summary,
    weight: SUMMARY_WEIGHTS[squash.author],
  }));
  for (const turn of turns) {
    const add = (kind: Source['kind'], about: string, text: unknown, weight: number): void => {
      if (typeof text === 'string' && text.trim())
        sources.push({ kind, turn: turn.n, label: `Turn ${turn.n}${about}`, text, weight });
    };
    if (turn.kind === 'reply') add(isAnswer(turn) ? 'answer' : 'remark', '', wordsOf(turn), isAnswer(turn) ? 1 : 0);
    for (const step of callsOf(turn)) {
      const role = roleOf(step.call.tool);
      const isDone = step.result?.outcome === 'ok';
      if (role === 'proposePlan')
        add('plan', isDone ? ', plan' : ', plan that was not taken up', inputOf(step)['plan'], isDone ? 0.5 : -1);
      if (isDone && role === 'subagent') add('report', ', subagent', outputOf(step), -0.7);
    }
    for (const { body } of turn.notes) add('report', ', subagent', reportIn(body.text), -0.7);
  }
  return sources.sort((a, b) => a.turn - b.turn);
}

/** A label weighs nothing. Nor does a sentence that only announces a step, unless it is the agent's last word. */
export function statementsOf(source: Source, isLastWord: boolean): Statement[] {
  let place = 0;
  return sentencesOf(source.text.slice(0, LONGEST_SOURCE)).map((sentence, index, all) => {
    const trimmed = (sentence.text = withoutChatter(sentence.text));
    const topic = topicOf(sentence, source);
    const specifics = Math.min(trimmed.match(SPECIFIC)?.length ?? 0, 3);
    const hasCause = CAUSE.test(trimmed) || announcesCause(sentence.needs) || announcesCause(all[index - 1]);
    const isCued = hasCause || (topic !== 'found' && source.kind !== 'plan');
    const isIntent = isLastWord && source.kind === 'remark' && index === all.length - 1;
    const isPastQuestion = !isLastWord && trimmed.endsWith('?');
    if (isPastQuestion || (!isIntent && !isQuotable(sentence, source, isCued, specifics, index === 0)))
      return { source, sentence, index, topic, weight: 0 };
    const weight =
      1 +
      source.weight +
      (source.kind === 'remark' ? 0.5 : 2) / ++place +
      // An answer that weighs things up gives its verdict last.
      (source.kind === 'answer' && sentence.depth === 0 && index >= all.length - 2 ? 1 : 0) +
      (hasCause ? 1.5 : 0) +
      (topic === 'ruledOut' ? 2 : topic !== 'found' && isCued ? 1 : 0) +
      specifics * 0.3 +
      (sentence.opensLine ? 0.4 : 0) -
      (sentence.depth > 1 ? 0.6 : 0) -
      (trimmed.endsWith(':') ? 1 : 0);
    return { source, sentence, index, topic, weight: Math.max(weight, 0.1) };
  });
}

/** Such as "Found it!" or "The problem is:", which leave the cause to what follows. */
function announcesCause(sentence: Sentence | undefined): boolean {
  return (
    sentence !== undefined && (sentence.isLabel || sentence.text.length < SHORTEST_PLAIN) && CAUSE.test(sentence.text)
  );
}

function withoutChatter(text: string): string {
  const rest = text.replace(OPENER, '');
  const capitalized = rest === text ? text : rest.replace(/^[a-z](?=[a-z']* )/, (letter) => letter.toUpperCase());
  return capitalized.replace(TRAILING_INTENT, '.');
}

function isQuotable(sentence: Sentence, { kind }: Source, isCued: boolean, specifics: number, opens: boolean): boolean {
  const { text } = sentence;
  if (kind === 'summary')
    return (
      !sentence.isLabel &&
      !chainOf(sentence).some((each) => ON_THE_USER.test(each.text) || AROUND_SUMMARY.test(each.text))
    );
  if (sentence.isLabel || OFFER.test(text) || CLIENT_REMARK.test(text)) return false;
  // An answer often opens with its verdict in a few words.
  const isVerdict = opens && kind === 'answer' && /\b(?:is|are|was|were|not|no)\b|n't\b/i.test(text);
  if (text.length < (specifics > 0 || sentence.depth > 0 || isVerdict ? SHORTEST_SPECIFIC : SHORTEST_PLAIN))
    return false;
  if (INTENT.test(text) && sentence.depth === 0)
    return specifics > 0 && /\b(?:because|since|instead of|rather than)\b/.test(text);
  if (isCued) return true;
  if (specifics === 0 && ON_ITSELF.test(text)) return false;
  if (kind !== 'remark') return true;
  if (sentence.depth > 0) return !INTENT.test(sentence.needs?.text ?? '') || OBSERVED.test(text);
  if (LEANS_BACK.test(text) && (!sentence.needs || INTENT.test(sentence.needs.text))) return false;
  // The cues are English, so in other scripts a remark is judged by its names alone.
  return (OBSERVED.test(text) || OTHER_SCRIPT.test(text)) && (specifics > 0 || text.length > 50);
}

function topicOf(sentence: Sentence, { kind }: Source): Topic {
  if (kind === 'plan') return 'decided';
  // A detail deep in a list or a table stays with the rest of it.
  const label = sentence.needs?.isLabel ? sentence.needs.text : '';
  const text = chainOf(sentence).length > 2 && sentence.depth > 0 ? label : `${sentence.text} ${label}`;
  if (RULED_OUT.test(text)) return 'ruledOut';
  // What a remark or a subagent calls open is mostly done a few turns later.
  if (kind !== 'remark' && kind !== 'report' && OPEN.test(text)) return 'open';
  return kind !== 'report' && DECIDED.test(text) ? 'decided' : 'found';
}

/** The sentence and, before it, the few that it leans on. */
export function chainOf(sentence: Sentence): Sentence[] {
  const chain = [sentence];
  while (chain[0]!.needs && chain.length < 4) chain.unshift(chain[0]!.needs);
  return chain;
}
