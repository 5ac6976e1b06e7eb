// The one way that a change of the context reaches the log, together with all that follows from it.

import type { CacheModel } from '../cache/cache-model';
import { expectedBill } from '../cache/forecast';
import type { Conversation } from '../conversation/conversation';
import type { LogEvent, RewriteEvent } from '../conversation/events';
import { covers, squashesOf } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { formatRange } from '../conversation/range';
import { canCommit, type Prepared, type Refusal } from './prepare';

export interface Committable {
  readonly conversation: Conversation;
  readonly cache: CacheModel;
  now(): number;
  append(...events: LogEvent[]): void;
}

/** `cause` is stored first, in the same append. */
export function commit(target: Committable, asked: Prepared | Refusal, cause: readonly LogEvent[] = []): void {
  const prepared = requireCommittable(asked);
  const { conversation, cache } = target;
  const at = target.now();
  const event = { ...prepared.event, at, expected: expectedBill(cache, prepared.event, at) };
  const settled = event.cuts.flatMap((cut) => {
    if (cut.type === 'restore') return [];
    return withdrawals(conversation, cut.type === 'squash' ? cut : { from: 0, to: cut.through ?? Infinity }, at);
  });
  const restored = conversation.conclusions.filter(({ id }) =>
    event.cuts.some((cut) => cut.type === 'restore' && cut.conclusion === id),
  );
  target.append(...cause, ...settled, event, ...restored.map((range) => dismissal(range, at)));
}

export function requireCommittable(prepared: Prepared | Refusal): Prepared {
  if (!canCommit(prepared)) throw new Error(prepared.problem);
  if (!prepared.isCurrent())
    throw new Error('The context changed first, so this was not applied. Look again, and repeat it.');
  return prepared;
}

/** `cause` is the rewrite that the user saw named. If another has come since, the step is refused. */
export function commitStep(target: Committable, type: 'undo' | 'redo', cause: RewriteEvent): void {
  if (target.conversation.history[type]?.cause !== cause) {
    throw new Error(
      `The context changed first, so the ${type} of the ${describeRewrite(cause)} was not made. Look again, and repeat it.`,
    );
  }
  const at = target.now();
  target.append({ type, at }, ...(type === 'undo' ? squashesOf(cause).map((range) => dismissal(range, at)) : []));
}

/** Ends the proposals inside a range that is being dealt with. */
export function withdrawals({ proposals }: Conversation, range: Range, at: number): LogEvent[] {
  return [...proposals.values()].filter((each) => covers(range, each)).map(({ id }) => ({ type: 'withdraw', at, id }));
}

/** Turns that the user brought back must not be squashed again behind their back. */
export function dismissal({ from, to }: Range, at: number): LogEvent {
  return { type: 'dismiss', at, from, to };
}

export function describeRewrite({ cuts }: RewriteEvent): string {
  const ranges = cuts.flatMap((cut) => (cut.type === 'squash' ? [formatRange(cut)] : []));
  if (ranges.length < cuts.length) return cuts.length === 1 ? cuts[0]!.type : 'rewrite';
  const trims = cuts.filter((cut) => cut.type === 'squash' && cut.trim).length;
  const name = trims === 0 ? 'squash' : trims === cuts.length ? 'trim' : 'rebase';
  return ranges.length > 2 ? `${name} of ${ranges.length} ranges` : `${name} of turns ${ranges.join(' and ')}`;
}
