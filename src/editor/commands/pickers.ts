// The palette's ways to name a turn or a conclusion. A row's menu names one already.

import type { Segment } from '../../conversation/context';
import { formatTokens } from '../../conversation/format';
import type { Conclusion } from '../../conversation/history';
import { formatRange } from '../../conversation/range';
import { isAnswer, type Turn, turnSummary } from '../../conversation/turn';
import type { Host } from '../../host/host';
import { type Choice, pick, plain, rowOf } from './command-context';

export function turnChoice(turn: Turn): Choice<number> {
  const icon = turn.kind === 'prompt' ? 'account' : isAnswer(turn) ? 'comment' : 'tools';
  return {
    label: `$(${icon}) ${turn.n}  ${plain(turnSummary(turn))}`,
    description: formatTokens(turn.tokens),
    value: turn.n,
  };
}

function conclusionChoice<Value>(conclusion: Conclusion, value: Value, detail?: string): Choice<Value> {
  return {
    label: `$(fold) ${formatRange(conclusion)}  ${plain(conclusion.squash.title)}`,
    description: formatTokens(conclusion.tokens),
    detail,
    value,
  };
}

/** One end of a range. A conclusion counts as a whole. */
export function pickBound(
  title: string,
  segments: readonly Segment[],
  end: 'from' | 'to',
): Promise<number | undefined> {
  const choices = segments.map((segment) =>
    segment.kind === 'turn' ? turnChoice(segment.turn) : conclusionChoice(segment.conclusion, segment.conclusion[end]),
  );
  return pick(title, choices, 'Type a turn number or some of its text');
}

export async function pickTurn(host: Host, argument: unknown, title: string): Promise<number | undefined> {
  const { turns } = host.current.conversation;
  return (
    rowOf(argument).turn ?? pick(title, turns.map(turnChoice).toReversed(), 'Type a turn number or some of its text')
  );
}

export async function pickConclusion(
  host: Host,
  argument: unknown,
  title: string,
  detail?: (conclusion: Conclusion) => string,
): Promise<Conclusion | undefined> {
  const { conclusions } = host.current.conversation;
  if (conclusions.length === 0) throw new Error('There is no conclusion yet. Squash some turns first.');
  const named = conclusions.filter(({ id }) => id === rowOf(argument).conclusion);
  // With a detail to read, such as a price, even a named one is shown first.
  if (named[0] && !detail) return named[0];
  return pick(
    title,
    (named[0] ? named : conclusions.toReversed()).map((each) => conclusionChoice(each, each, detail?.(each))),
  );
}
