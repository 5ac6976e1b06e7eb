// What an open preview holds, and how the sidebar is shown it.

import { forecastFresh } from '../../cache/forecast';
import type { SummarySubject } from '../../compaction/instructions';
import type { LossReport } from '../../compaction/loss/loss-report';
import type { Conversation } from '../../conversation/conversation';
import type { FileCopy, Squash } from '../../conversation/cuts';
import type { StartEvent } from '../../conversation/events';
import { squashesOf } from '../../conversation/history';
import { promptsOf, sizeWithPrompt } from '../../conversation/kept-prompt';
import { rangeTokens } from '../../conversation/range';
import type { Preview } from '../../views';
import type { Prepared } from '../../rewrite/prepare';
import type { OpenConversation } from '../open-conversation';
import { summaryPrice } from '../summaries';
import type { Wording } from './wording';

export interface PreviewState {
  subject: SummarySubject;
  wording: Wording;
  /** The summary that these turns had when it was last worked out, if they were squashed or queued. */
  standing: string | undefined;
  /** As they were read when the preview opened. */
  files: FileCopy[];
  prepared: Prepared;
  loss: LossReport;
  /** For a handoff: the conversation that would begin, and what it would be sent. */
  fresh?: { start: StartEvent; tokens: number };
  focus?: string;
  writing?: AbortController;
  warning?: string;
  /** Applied, and not yet made. */
  waiting?: AbortController;
  /** It is being stored or sent, so the change that it makes is no reason to work it out again. */
  isLanding?: boolean;
}

export function stopWaiting(state: PreviewState): void {
  state.waiting?.abort();
  state.waiting = state.isLanding = undefined;
}

export function viewOf(open: OpenConversation, state: PreviewState, summaryVersion: number): Preview {
  const { subject, wording, prepared, fresh, loss, focus, warning, waiting } = state;
  const { summary, author, kept } = wording;
  const squash = squashOf(prepared);
  return {
    ...subject,
    ...sizesOf(open.conversation, prepared),
    summary,
    author,
    kept,
    loss,
    focus,
    warning,
    waiting: waiting !== undefined,
    replacedAuthor: wording.replaced?.[0]?.author,
    summaryVersion,
    prompts: promptsOf(open.conversation, squash),
    ledger: squash.body.ledger,
    carried: squash.carried,
    forecast: fresh ? forecastFresh(open.cache, fresh.start, fresh.tokens, open.now()) : prepared.forecast(),
    summarizerDollars: summaryPrice(open, subject),
    writing: state.writing !== undefined,
    problem: problemOf(state),
  };
}

export function squashOf({ event }: Prepared): Squash {
  return squashesOf(event)[0]!;
}

export function sizesOf(
  conversation: Conversation,
  prepared: Prepared,
): Pick<Preview, 'rangeTokens' | 'conclusionTokens'> {
  const squash = squashOf(prepared);
  return { rangeTokens: rangeTokens(conversation, squash), conclusionTokens: sizeWithPrompt(conversation, squash) };
}

export function problemOf({ subject, wording, writing, prepared }: PreviewState): string | undefined {
  if (writing) return 'Claude is still writing the summary.';
  if (!wording.summary.trim()) return 'The summary is empty. Write one, or use the digest.';
  return subject.action === 'squash' ? prepared.problem : undefined;
}
