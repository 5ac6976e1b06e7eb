import type { Range } from '../../conversation/parts';
import type { Detail, FromTab, SummaryMessage, TabState } from '../../rebase-protocol';

export type SubjectMessage =
  | SummaryMessage
  | Extract<FromTab, { type: 'target' | 'choose' | 'write' | 'stopSummary' | 'apply' | 'cancelWaiting' }>;

/** The row that the user is on, and how many of its turns to show where they stay as they are. */
export interface Focus {
  turn: number;
  limit: number;
}

/** What the tab shows: the rebase, or the preview of one range. */
export interface TabSubject {
  /** Undefined when there is nothing left to show. */
  view(): Pick<TabState, 'rows' | 'plan' | 'offer' | 'progress'> | undefined;
  /** Undefined while it is being worked out, and the subject says when it is ready. */
  detail(focus: Focus): Detail | undefined;
  handle(message: SubjectMessage): void | Promise<void>;
  dispose?(): void;
}

export function plainRange({ from, to }: Range): Range {
  return { from, to };
}
