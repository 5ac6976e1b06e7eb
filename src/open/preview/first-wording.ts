// The text that a preview opens with, when it is not the digest.

import type { SummarySubject } from '../../compaction/instructions';
import type { Conversation } from '../../conversation/conversation';
import { overlaps } from '../../conversation/history';
import type { Range } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import type { SummaryStore } from './summary-store';
import { standingWording, textsOf, withReplaced, type Wording } from './wording';

const UNAPPLIED = 'This is an edit that you did not apply. The button under it brings back the text from before.';

/** `previous` was previewed last and not applied. What was written for it follows a range that is widened or moved. */
export function openingOf(
  conversation: Conversation,
  store: SummaryStore,
  subject: SummarySubject,
  previous: SummarySubject | undefined,
): { wording: Wording; warning?: string } | undefined {
  const [stored, standing] = [store.wordingOf(subject), standingWording(conversation, subject)];
  if (standing) {
    const wording = withReplaced(stored ?? standing, [standing, ...textsOf(stored)]);
    return { wording, warning: wording.summary === standing.summary ? undefined : UNAPPLIED };
  }
  const isMoved =
    previous?.action === subject.action &&
    overlaps(previous, subject) &&
    formatRange(previous) !== formatRange(subject);
  const carried = isMoved ? store.wordingOf(previous) : undefined;
  if (!isMoved || !carried || carried.author === 'digest') return stored && { wording: stored };
  // A conclusion that was only looked at is merged into the digest, like any other inside the range.
  if (carried.summary === standingWording(conversation, previous)?.summary) return stored && { wording: stored };
  if (stored && stored.author !== 'digest') return { wording: withReplaced(stored, [carried, ...textsOf(stored)]) };
  const kept = [...new Set([...(stored?.kept ?? []), ...carried.kept])];
  const wording = withReplaced({ ...carried, kept }, [...textsOf(stored), ...textsOf(carried)]);
  return { wording, warning: movedWarning(previous, subject) };
}

export function movedWarning(before: Range, now: Range): string {
  return `This summary was written for turns ${formatRange(before)}, and the range is now ${formatRange(now)}. Check that it covers them.`;
}
