// What a range said that is worth quoting: each sentence, with its topic and its weight.

import type { Author, SquashEvent } from '../conversation/events';
import { formatRange } from '../conversation/range';
import { isAnswer, type Turn } from '../conversation/turn';
import { inputOf, outputOf, stepsOf, wordsOf } from './passages';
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

const LONGEST_SOURCE = 20_000;
const SUMMARY_WEIGHTS: Record<Author, number> = { user: 8, agent: 4, summarizer: 4, digest: 1, 'claude-code': 0 };

const CAUSE =
  /\b(?:root cause|the (?:real |actual |only )?(?:issue|problem|bug|cause|culprit|reason|fix|failure)s?(?: here)?(?::| (?:is|was|are|were)\b)|because|caused by|due to|turns out|found (?:it|the|that|a)\b|that's why|which (?:is why|means|explains)|confirm(?:s|ed)|real bug|fixed by|discovered)/i;
const RULED_OUT =
  /\b(?:ruled? out|red herring|false (?:positive|alarm)|dead end|not (?:the|a|an) (?:real |actual )?(?:cause|problem|issue|bug|culprit|regression|concern)|(?:isn't|wasn't) (?:the|a|an) (?:real |actual )?(?:cause|problem|issue|bug|culprit)|(?:un|not )related to|not caused by|nothing to do with|pre-?existing|(?:did|does|wo|would)(?:n't| not) (?:actually )?(?:work|help|fix|matter|reproduce)|(?:did|does)(?:n't| not) actually|no (?:effect|difference)|still fail|I was wrong|my (?:mistake|\w+ was wrong)|was (?:wrong|incorrect|a mistake)|(?:^|I |I've )reverted|(?:is|are|looks?) (?:actually )?(?:fine|correct), (?:so|but))/i;
const DECIDED =
  /\b(?:decided|decisions?|chose|opted|going with|recommend(?:ed|ations?)?|deliberately|intentionally|on purpose|trade-?off|(?:best|right|simplest|cleanest) (?:approach|fix|option|way))\b/i;
const OPEN =
  /\b(?:next steps?|still (?:needs?|open|to do|missing|pending)|not yet|(?:have|has)(?:n't| not) (?:yet|been)|remaining (?:work|tasks?|items?|issues?)|follow-?ups?|left to do|TODO|untested|unverified|not (?:committed|pushed|verified|tested)|uncommitted|open questions?|pending tasks)\b/i;
const OBSERVED =
  /\b(?:is|are|was|were|has|have|uses?|returns?|needs?|fails?|failed|only|never|already|missing|cannot|\w+n't)\b/i;
const SPECIFIC = /`[^`]+`|\b\w+[._/]\w\w+|[a-z][A-Z]|\b\d+/g;
const OPENER =
  /^(?:(?:good|great|perfect|excellent|ok(?:ay)?|right|ah|aha|hmm|i see|interesting|wait|actually|got it|done|all done|you're (?:absolutely )?right|good (?:catch|point|question|call))(?:[,.!:]| [—–-]) +)+/i;
const INTENT =
  /^(?:(?:now|next|first|then|finally|also|so),? )*(?:let me|let's|i'll|i will|i'm going to|i (?:also |still )?(?:need|want) to|time to)\b|^(?:now|next),? (?!the \w+ (?:is|are)\b|it\b|that\b|i (?:see|understand|can see) (?:that|why)\b)|^[A-Z][a-z]+ing (?:the|it|both|a|with|to)\b/i;
const TRAILING_INTENT = /(?:[,;]| [—–-]| so) (?:so |now )?(?:let me|let's)\b.*/i;
const ON_ITSELF = /^(?:now )?I(?:'ve| now| have| can see| see| understand)\b|\breminder\b/i;
const OTHER_SCRIPT = /(?!\p{sc=Latin})\p{L}/u;
const OFFER =
  /^(?:would you like|want me to|do you want|should i|shall i|let me know|if you(?:'d)? (?:want|like)|anything else)/i;
/** Code copies the user's words, so another writer's account of them is not repeated. */
const ON_THE_USER =
  /\buser messages\b|^(?:\d+\. )?(?:primary request|(?:the )?user\b)|^This session is being continued|^(?:Please )?continue the conversation|^If you need specific details/i;

export function sourcesOf(turns: readonly Turn[], summaries: readonly SquashEvent[]): Source[] {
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
    for (const step of stepsOf(turn)) {
      const { tool } = step.call;
      const isDone = step.result?.outcome === 'ok';
      if (tool === 'ExitPlanMode')
        add('plan', isDone ? ', plan' : ', plan that was not taken up', inputOf(step)['plan'], isDone ? 0.5 : -1);
      if (isDone && (tool === 'Task' || tool === 'Agent') && !outputOf(step).startsWith('Async agent'))
        add('report', ', subagent', outputOf(step), -0.7);
    }
    for (const { body } of turn.notes) {
      if (body.text.startsWith('<task-notification>'))
        add('report', ', subagent', body.text.split(/<\/?result>/)[1], -0.7);
    }
  }
  return sources.sort((a, b) => a.turn - b.turn);
}

/** Weighs every sentence. One that only announces the next step, or is a label, weighs nothing. */
export function statementsOf(source: Source): Statement[] {
  let place = 0;
  return sentencesOf(source.text.slice(0, LONGEST_SOURCE)).map((sentence, index) => {
    const trimmed = (sentence.text = withoutChatter(sentence.text));
    const topic = topicOf(sentence, source);
    const specifics = Math.min(trimmed.match(SPECIFIC)?.length ?? 0, 3);
    const hasCause = CAUSE.test(trimmed);
    const isCued = hasCause || (topic !== 'found' && source.kind !== 'plan');
    if (!isQuotable(sentence, source, isCued, specifics)) return { source, sentence, index, topic, weight: 0 };
    const weight =
      1 +
      source.weight +
      (source.kind === 'remark' ? 0.5 : 2) / ++place +
      (hasCause ? 1.5 : 0) +
      (topic === 'ruledOut' ? 2 : topic !== 'found' && isCued ? 1 : 0) +
      specifics * 0.3 +
      (sentence.opensLine ? 0.4 : 0) -
      (sentence.depth === 2 ? 0.8 : 0) -
      (trimmed.endsWith(':') ? 1 : 0);
    return { source, sentence, index, topic, weight: Math.max(weight, 0.1) };
  });
}

function withoutChatter(text: string): string {
  const rest = text.replace(OPENER, '');
  const capitalized = rest === text ? text : rest.replace(/^[a-z](?=[a-z']* )/, (letter) => letter.toUpperCase());
  return capitalized.replace(TRAILING_INTENT, '.');
}

function isQuotable(sentence: Sentence, { kind }: Source, isCued: boolean, specifics: number): boolean {
  const { text } = sentence;
  if (kind === 'summary') return !sentence.isLabel && !chainOf(sentence).some((each) => ON_THE_USER.test(each.text));
  if (sentence.isLabel || OFFER.test(text) || /^agentId: |^<\/?usage>|^\w+: \d+(?:<\/usage>)?$/.test(text))
    return false;
  if (text.length < (specifics > 0 || isCued ? 12 : 25)) return false;
  if (INTENT.test(text) && sentence.depth === 0)
    return specifics > 0 && /\b(?:because|since|instead of|rather than)\b/.test(text);
  if (isCued) return true;
  if (specifics === 0 && ON_ITSELF.test(text)) return false;
  if (kind !== 'remark' || sentence.depth > 0) return true;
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
