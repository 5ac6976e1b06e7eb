// The texts of a range that a digest can quote. None is the user's, and none is thinking or the output of a command.

import { reportIn } from '../../activity/claude-code/phrases';
import { isPlanFile } from '../../activity/project-paths';
import { roleOf } from '../../activity/roles';
import type { Squash } from '../../conversation/cuts';
import type { Author } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import { isAnswer, type Turn } from '../../conversation/turn';
import { HERE_DOCUMENT } from '../ledger/runs';
import { baseName, isTestFile } from '../ledger/written-names';
import { callsOf, editsOf, inputOf, outputOf, wordsOf } from '../text/passages';

export interface Source {
  kind: 'answer' | 'remark' | 'report' | 'summary' | 'writing';
  turn: number;
  label: string;
  text: string;
  weight: number;
  /** The prompt that came next. */
  reply?: string;
  /** A subagent's report that a long answer soon followed. */
  isRetold?: boolean;
  /** From a conclusion that is being thinned out. What it asked has long been answered. */
  isOld?: boolean;
}

const WEIGHTS = { answer: 1.2, remark: 0.8, firstRemark: 1.2, report: -0.6, message: 0.2, plan: 0.2, comment: -0.3 };
const SUMMARY_WEIGHTS: Record<Author, number> = { user: 8, agent: 4, summarizer: 4, digest: 1, client: 0.8 };
const RETELLING = { turns: 6, length: 800 };
const DIGEST_ITEM = /^- ((?:Turn |Earlier summary of (?:\d+–)?)(\d+)[^:\n]{0,80}): (.*(?:\n .*)*)/gm;
const COMMENT = /^[ \t]*(?:\/\/+|#|\/?\*+|--) ([^*─═=].*?)(?: \*\/)?\r?$/;

export function sourcesOf(turns: readonly Turn[], summaries: readonly Squash[], old: readonly Squash[]): Source[] {
  const sources = summaries.flatMap((squash): Source | Source[] =>
    old.includes(squash) && squash.author === 'digest'
      ? itemsOf(squash)
      : {
          kind: 'summary',
          turn: squash.to,
          label: `Earlier summary of ${formatRange(squash)}`,
          text: squash.body.summary.replace(/^- (?:Turn \d+|Earlier summary of)[^:\n]{0,80}: /gm, '- '),
          weight: SUMMARY_WEIGHTS[squash.author],
          isOld: old.includes(squash),
        },
  );
  // A plan that is proposed was first written to a file, and need not be quoted from there too.
  const proposesPlan = turns.flatMap(callsOf).some(({ call }) => roleOf(call.tool) === 'proposePlan');
  for (const [index, turn] of turns.entries()) {
    const add = (kind: Source['kind'], about: string, text: unknown, weight: number, reply?: string): void => {
      if (typeof text === 'string' && text.trim())
        sources.push({ kind, turn: turn.n, label: `Turn ${turn.n}${about}`, text, weight, reply });
    };
    const next = turns[index + 1];
    const reply = next?.kind === 'prompt' ? wordsOf(next) : undefined;
    const remarkWeight = turns[index - 1]?.kind === 'prompt' ? WEIGHTS.firstRemark : WEIGHTS.remark;
    if (isAnswer(turn)) add('answer', '', wordsOf(turn), WEIGHTS.answer, reply);
    else if (turn.kind === 'reply') add('remark', '', wordsOf(turn), remarkWeight, reply);
    for (const step of callsOf(turn)) {
      const role = roleOf(step.call.tool);
      const isDone = step.result?.outcome === 'ok';
      if (role === 'proposePlan' && !isDone)
        add('writing', ', a plan that was not approved', inputOf(step)['plan'], WEIGHTS.plan);
      if (role === 'subagent' && isDone) add('report', ', subagent', outputOf(step), WEIGHTS.report);
      if (step.call.kind === 'commit' && isDone)
        add(
          'writing',
          ', commit or PR text',
          HERE_DOCUMENT.exec(String(inputOf(step)['command']))?.[2]
            ?.replace(/^[\w-]+-by:.*|^.*Generated with.*/gim, '')
            .replace(/(?<=\S)\n *(?=[\w`(])/g, ' '),
          WEIGHTS.message,
        );
      for (const { path, before = '', after } of editsOf(step)) {
        if (isPlanFile(path) && !proposesPlan) add('writing', `, written in ${baseName(path)}`, after, WEIGHTS.comment);
        else if (!isTestFile(path) && !/\.mdx?$/.test(path))
          add('writing', `, comment in ${baseName(path)}`, newComments(before, after), WEIGHTS.comment);
      }
    }
    for (const { body } of turn.notes) add('report', ', subagent', reportIn(body.text), WEIGHTS.report);
  }
  const retellings = sources.filter(({ kind, text }) => kind === 'answer' && text.length >= RETELLING.length);
  for (const report of sources.filter(({ kind }) => kind === 'report'))
    report.isRetold = retellings.some(({ turn }) => turn >= report.turn && turn <= report.turn + RETELLING.turns);
  return sources.sort((a, b) => a.turn - b.turn);
}

/** An old digest's items keep their own labels, so that no digest comes to stand inside another. */
function itemsOf(squash: Squash): Source[] {
  return [...squash.body.summary.matchAll(DIGEST_ITEM)].map(([, label, turn, text]) => ({
    kind: 'summary',
    turn: Math.min(Number(turn), squash.to),
    label: label!,
    text: text!.replaceAll('\n  ', '\n'),
    weight: SUMMARY_WEIGHTS.digest,
    isOld: true,
  }));
}

/** A line for each. An agent that works in silence still says why in its comments. */
function newComments(before: string, after: string): string {
  const lines = after.split('\n').map((line) => {
    const words = COMMENT.exec(line)?.[1];
    return words ? `${words} ` : '\n';
  });
  const old = new Set(before ? newComments('', before).split('\n') : []);
  return lines
    .join('')
    .split('\n')
    .filter((comment) => comment && !old.has(comment))
    .join('\n');
}
