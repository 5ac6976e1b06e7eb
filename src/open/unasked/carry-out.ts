// Carries out the steps that `nextStep` gives, with the real client.

import { ApiFailure } from '../../agent/api/api-failure';
import type { Retry } from '../../agent/api/retries';
import type { ProposalEvent, RequestEvent } from '../../conversation/events';
import { formatTokens, messageOf } from '../../conversation/format';
import { overlaps } from '../../conversation/history';
import { inOneGo } from '../../conversation/long-work';
import { formatRange } from '../../conversation/range';
import { commit } from '../../rewrite/commit';
import { canCommit, prepare, type Prepared, type Refusal, type Wish } from '../../rewrite/prepare';
import { runInSlices } from '../../storage/pace';
import { type Moment, nextStep, type NextStep } from '../../strategy/next-step';
import { queuedWish } from '../../strategy/queued';
import { lastHeldTurn } from '../../strategy/held';
import { applyNow } from '../applying';
import { ClientRefusal } from '../live/plugin-link';
import type { OpenConversation } from '../open-conversation';
import { writeSummary } from '../summaries';

export interface StepControl {
  signal: AbortSignal;
  /** Waits before a failed request for a summary is repeated. */
  pause(retry: Retry): Promise<void>;
}

/** Throws if the context still does not fit. Every squash shrinks it, and no step that failed comes again, so this ends. */
export async function beforeRequest(open: OpenConversation, control: StepControl): Promise<void> {
  const { conversation, window } = open;
  for (const failed: NextStep[] = []; await takeStep(open, 'request', failed, control););
  if (conversation.contextTokens < window || control.signal.aborted) return;
  const sizes = `${formatTokens(conversation.contextTokens)} tokens, the window is ${formatTokens(window)}`;
  throw new Error(
    `The context holds ${sizes}, and squashing frees too little. Unpin something, or use /handoff or /clear.`,
  );
}

/** Resolves to whether room was made. */
export function afterRefusal(open: OpenConversation, control: StepControl): Promise<boolean> {
  return takeStep(open, 'refused', [], control);
}

/** Resolves to false when no step is left that works. */
async function takeStep(
  open: OpenConversation,
  moment: Moment,
  failed: NextStep[],
  control: StepControl,
): Promise<boolean> {
  while (!control.signal.aborted) {
    const step = nextStep(open.advisor, { moment, now: open.now(), policy: open.settings, failed });
    if (!step) break;
    if (await carryOut(open, step, control)) return true;
    failed.push(step);
  }
  return false;
}

/** Resolves to whether the step did what it was for. */
export async function carryOut(open: OpenConversation, step: NextStep, control: StepControl): Promise<boolean> {
  switch (step.action) {
    case 'hint': {
      const { from, to, trigger } = step.suggestion;
      open.append(open.note(step.text, { hint: { from, to, trigger } }));
      return true;
    }
    case 'land':
      return land(open, step.queued);
    case 'squash':
      return squash(open, step, control);
    case 'warm':
      return warm(open, step, control);
  }
}

/** They are judged together, as they were previewed. If that fails, those that no longer fit go to review. */
async function land(open: OpenConversation, queued: readonly ProposalEvent[]): Promise<boolean> {
  const preparedOf = (proposals: readonly ProposalEvent[]): Prepared | Refusal =>
    inOneGo(prepare(open, proposals.map(queuedWish)));
  let landing = [...queued];
  let prepared = preparedOf(landing);
  if (!canCommit(prepared)) {
    landing = [];
    for (const proposal of queued)
      if (!landing.some((other) => overlaps(other, proposal)) && canCommit(preparedOf([proposal])))
        landing.push(proposal);
    prepared = preparedOf(landing);
    if (!canCommit(prepared)) landing = [];
  }
  const review = (proposals: readonly ProposalEvent[]): void =>
    proposals.forEach((proposal) => open.append({ ...proposal, at: open.now(), until: 'review' }));
  review(queued.filter((proposal) => !landing.includes(proposal)));
  if (landing.length === 0) return false;
  await applyNow(open, { prepared })?.catch((error: unknown) => {
    review(landing.filter(({ id }) => open.log.conversation.proposals.has(id)));
    if (error instanceof ClientRefusal) open.tell(`${error.message} What was queued now waits for your review.`);
    else if ((error as Error).name !== 'AbortError') throw error;
  });
  return true;
}

async function squash(
  open: OpenConversation,
  { range, reason, writer }: NextStep & { action: 'squash' },
  control: StepControl,
): Promise<boolean> {
  const { conversation } = open;
  // The user may rewrite, dismiss or queue turns while the summary is being written.
  const standing = (): string => `${conversation.rewrites} ${lastHeldTurn(conversation)}`;
  const before = standing();
  const byDigest: Wish = { type: 'squash', ...range, reason, author: 'digest' };
  // Checked first, so that nothing is paid for a range that cannot shrink.
  if (!canCommit(await runInSlices(prepare(open, [byDigest])))) return false;

  let setback: string | undefined;
  const summary =
    writer === 'summarizer' &&
    (await writeSummary(open, { ...range, action: 'squash' }, control).catch((error: unknown) => {
      setback = error instanceof ApiFailure ? `${error.what.replace(/\.$/, '')}.` : messageOf(error);
    }));
  const withFiles = { ...byDigest, files: await open.filesToCarry(range) };
  if (control.signal.aborted || standing() !== before) return false;
  const written = summary && inOneGo(prepare(open, [{ ...withFiles, summary, author: 'summarizer' }]));
  if (written && !canCommit(written)) setback = "Claude's summary was too long to free anything.";
  const prepared = written && !setback ? written : inOneGo(prepare(open, [withFiles]));
  if (!canCommit(prepared)) return false;
  commit(open, prepared);
  if (setback)
    open.tell(
      `Turns ${formatRange(range)} were squashed with the digest. ${setback} Edit the conclusion to have Claude try again.`,
    );
  return true;
}

/** A failure costs only the cache, and the rail shows that. */
async function warm(
  open: OpenConversation,
  { context, markers }: NextStep & { action: 'warm' },
  { signal }: StepControl,
): Promise<boolean> {
  const client = await open.services.client();
  const listener = { signal, onBilled: (event: RequestEvent) => open.append(event) };
  const reply = await client
    ?.send(open.conversation, { purpose: 'keepWarm', context, markers }, listener)
    .catch(() => undefined);
  return reply !== undefined;
}
