// The messages between the host and the rebase tab. The host keeps every choice and summary, as a hidden tab has no page.

import type { Forecast } from './cache/cache-figures';
import type { LossReport } from './compaction/loss/loss-report';
import type { Author, Range } from './conversation/parts';
import type { ToHost } from './protocol';
import type { Choice } from './rewrite/rebase/choices';
import type { Row } from './rewrite/rebase/rebase-rows';
import type { ClientView, Command, Notice } from './views';

export type RowAction = Choice['action'];

export interface TabRow extends Pick<Row, 'from' | 'to' | 'title' | 'concluded' | 'continues' | 'tokens' | 'already'> {
  /** The actions that would shrink it. */
  can: RowAction[];
  /** A summary that was typed or paid for is kept for it, whether or not it is in use. */
  written?: true;
}

/** One choice and one size for each row. */
export interface TabPlan {
  choices: Choice[];
  sizes: number[];
  tokensAfter: number;
  target?: number;
  /** The smallest target that can be reached. */
  leastTokens: number;
  /** Names the cuts, so that Apply can say which it saw. Absent while the sizes are estimates. */
  key?: string;
  shortfall?: string;
}

/** What applying would cost, or why it cannot be done. */
export interface Offer {
  forecast?: Forecast;
  problem?: string;
  isHandoff?: true;
  /** The summaries that Write with Claude would ask for. */
  unwritten?: { count: number; dollars?: number };
}

export type Progress =
  | { state: 'writing'; done: number; count: number }
  | { state: 'waiting' }
  | { state: 'queued'; freeAt: number }
  | { state: 'applied'; tokensBefore: number };

/** A part of the context, in the order sent. */
export type Passage =
  | { kind: 'prompt' | 'reply' | 'note' | 'record'; label?: string; text: string }
  | { kind: 'call'; label: string; text: string; output?: string };

export interface SummaryView {
  text: string;
  author: Author;
  replacedAuthor?: Author;
  /** What having Claude write it would cost. */
  dollars?: number;
  isWriting: boolean;
}

/** What the model will see of the focused row: `passages`, the summary, then `rest`. */
export interface Detail extends Range {
  title: string;
  action: RowAction;
  tokens: number;
  tokensAfter: number;
  passages: Passage[];
  summary?: SummaryView;
  rest: Passage[];
  /** Turns that stay as they are, and follow those shown. */
  moreTurns: number;
  loss?: LossReport;
  kept: string[];
  warning?: string;
}

export interface TabState {
  /** With `range`, the tab shows the sidebar's preview, which has no list. */
  subject: {
    kind: 'rebase' | 'range';
    path: string;
    title: string;
    isTranscript: boolean;
    /** Claude Code has yet to get some of the changes. */
    needsResume: boolean;
    client?: ClientView;
    isMeasured: boolean;
    baseTokens: number;
  } | null;
  hasKey: boolean;
  /** Null until they are worked out. */
  rows: TabRow[] | null;
  plan: TabPlan | null;
  offer: Offer;
  progress: Progress | null;
  detail: Detail | null;
  /** The turn that a loss was asked about. */
  peek: { turn: number; passages: Passage[] } | null;
  notice: Notice | null;
}

/** These name their range, since the focus may have moved on by the time that they arrive. */
export type SummaryMessage = Extract<ToHost, { type: 'editSummary' | 'useDigest' | 'useReplaced' | 'keep' }> & {
  range: Range;
};

export type FromTab =
  | Extract<ToHost, { type: 'ready' | 'pin' | 'stopSummary' | 'dismissNotice' }>
  | SummaryMessage
  | { type: 'command'; command: Command }
  | { type: 'target'; tokens: number }
  | { type: 'choose'; turn: number; choice: Choice }
  | { type: 'focus'; turn: number }
  | { type: 'showMore' }
  | { type: 'peek'; turn: number | null }
  /** All that are unwritten, or the one of `range`. */
  | { type: 'write'; range?: Range }
  | { type: 'apply'; when: 'now' | 'cold'; key: string }
  | { type: 'cancelWaiting' }
  | { type: 'close' };

/** The fields that changed. */
export type ToTab = Partial<TabState>;
