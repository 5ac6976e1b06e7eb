// The palette's ways to name a turn or a conclusion. A row's menu names one already.

import * as vscode from 'vscode';
import type { Segment } from '../../conversation/context';
import { formatTokens } from '../../conversation/format';
import { meaningsIn } from '../../conversation/meanings';
import type { Conclusion } from '../../conversation/history';
import type { Range } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import { isAnswer, type Turn, turnSummary } from '../../conversation/turn';
import type { Host } from '../../host/host';
import { type Choice, plain, rowOf } from './command-context';

/** A choice that stands for these turns. */
type TurnsChoice<Value> = Choice<Value> & Range;

const TURN_NUMBER = /^\s*(?:#|turn\s*)?(\d+)\s*$/i;

/** A number names that turn alone. The editor's own matching would take 2 for 20, or for a turn of 2k tokens. */
export function pickByTurn<Value>(title: string, choices: TurnsChoice<Value>[]): Promise<Value | undefined> {
  const named = (typed: string): TurnsChoice<Value>[] | undefined => {
    const n = Number(TURN_NUMBER.exec(typed)?.[1]);
    if (Number.isNaN(n)) return undefined;
    return choices.filter(({ from, to }) => from <= n && n <= to).map((choice) => ({ ...choice, alwaysShow: true }));
  };
  const picker = vscode.window.createQuickPick<TurnsChoice<Value>>();
  const placeholder = 'Type a turn number or some of its text';
  Object.assign(picker, {
    title,
    placeholder,
    prompt: meaningsIn(title),
    items: choices,
    matchOnDescription: true,
    matchOnDetail: true,
  });
  let listed = choices;
  picker.onDidChangeValue((typed) => {
    const items = named(typed) ?? choices;
    if (items !== listed) picker.items = listed = items;
  });
  return new Promise<Value | undefined>((resolve) => {
    picker.onDidAccept(() => {
      // Enter can come before the list has followed the last digit.
      const [choice] = named(picker.value) ?? picker.selectedItems;
      if (choice) resolve(choice.value);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

export function turnChoice(turn: Turn): TurnsChoice<number> {
  const icon = turn.kind === 'prompt' ? 'account' : isAnswer(turn) ? 'comment' : 'tools';
  return {
    label: `$(${icon}) ${turn.n}  ${plain(turnSummary(turn))}`,
    description: formatTokens(turn.tokens),
    value: turn.n,
    from: turn.n,
    to: turn.n,
  };
}

function conclusionChoice<Value>(conclusion: Conclusion, value: Value, detail?: string): TurnsChoice<Value> {
  return {
    label: `$(fold) ${formatRange(conclusion)}  ${plain(conclusion.squash.title)}`,
    description: formatTokens(conclusion.tokens),
    detail,
    value,
    from: conclusion.from,
    to: conclusion.to,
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
  return pickByTurn(title, choices);
}

export async function pickTurn(host: Host, argument: unknown, title: string): Promise<number | undefined> {
  const { turns } = host.current.conversation;
  return rowOf(argument).turn ?? pickByTurn(title, turns.map(turnChoice).toReversed());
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
  return pickByTurn(
    title,
    (named[0] ? named : conclusions.toReversed()).map((each) => conclusionChoice(each, each, detail?.(each))),
  );
}
