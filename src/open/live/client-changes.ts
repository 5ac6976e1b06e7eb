// From a change of the timeline to what the running client is asked for. The timeline may hold squashes that the client never got.

import { randomUUID } from 'node:crypto';
import type { Conversation } from '../../conversation/conversation';
import type { Cut } from '../../conversation/cuts';
import type { HistoryEvent } from '../../conversation/events';
import { type Conclusion, covers, historyAfter, type Layout } from '../../conversation/history';
import { basisOfRequest } from '../../plugin-protocol';
import type { Asked } from './plugin-request';

export interface ClientChange {
  request: Asked;
  /** What the client then has. */
  layout: Layout;
}

/** Without an event, it brings the client to the timeline. Undefined if the client has nothing to do. */
export function clientChange(conversation: Conversation, event?: HistoryEvent): ClientChange | undefined {
  const { history, sentHistory, turns } = conversation;
  const basis = basisOfRequest({ turns, conclusions: sentHistory.layout.conclusions });
  if (event?.type === 'undo') {
    const { undo } = sentHistory;
    return undo && undo.cause === history.undo?.cause
      ? { request: { type: 'undo', basis }, layout: undo.layout }
      : undefined;
  }
  const { layout } = event ? historyAfter(history, event, turns.length) : history;
  const cuts = cutsBetween(sentHistory.layout, layout);
  return cuts.length > 0 ? { request: { type: 'rewrite', basis, cuts }, layout } : undefined;
}

/** The two would send the model the same words. */
/** The timeline has squashes or restores that the transcript's client never got. */
export function isClientBehind({ history, sentHistory }: Conversation): boolean {
  return !isSameLayout(history.layout, sentHistory.layout);
}

export function isSameLayout(a: Layout, b: Layout): boolean {
  return a.conclusions.length === b.conclusions.length && a.conclusions.every((each) => isIn(b, each));
}

function cutsBetween(sent: Layout, wanted: Layout): Cut[] {
  const added = wanted.conclusions.filter((each) => !isIn(sent, each));
  const restored = sent.conclusions.filter(
    (each) => !isIn(wanted, each) && !added.some((wider) => covers(wider, each)),
  );
  return [
    ...restored.map(({ from }) => ({ type: 'restore', conclusion: from }) as const),
    // The transcript keeps a conclusion that was undone, and no two calls in it may share an id.
    ...added.map(({ squash }) => ({
      ...squash,
      body: { ...squash.body, callId: `squash_${squash.from}_${squash.to}_${randomUUID().slice(0, 8)}` },
    })),
  ];
}

function isIn({ conclusions }: Layout, { from, to, squash }: Conclusion): boolean {
  const other = conclusions.find((each) => each.from === from && each.to === to)?.squash;
  return (
    other !== undefined &&
    (other === squash || (other.body.summary === squash.body.summary && other.body.ledger === squash.body.ledger))
  );
}
