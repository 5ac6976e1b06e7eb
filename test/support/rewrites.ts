// Cuts and drafts for tests that work below `prepare`.

import { estimatorFor } from '../../src/models/estimate';
import type { Conversation } from '../../src/conversation/conversation';
import type { Cut } from '../../src/conversation/cuts';
import type { LogEvent, RewriteEvent } from '../../src/conversation/events';
import { squashesOf } from '../../src/conversation/history';
import type { Range } from '../../src/conversation/parts';
import { inOneGo } from '../../src/conversation/long-work';
import { Drafts } from '../../src/rewrite/drafts';

/** A bare cut becomes a rewrite of its own. */
export function eventOf<Event extends LogEvent>(step: Event | Cut, at = 0) {
  const isCut = step.type === 'squash' || step.type === 'restore' || step.type === 'clear';
  return (
    isCut ? { type: 'rewrite', at, cuts: [step], final: step.type === 'squash' && step.author === 'client' } : step
  ) as Event | RewriteEvent;
}

export function draftOfRange(conversation: Conversation, range: Range, window = 1_000_000) {
  const estimator = estimatorFor(conversation.model, conversation.calibration);
  return inOneGo(new Drafts(conversation, () => ({ window, estimator })).of(range));
}

export const squashesIn = ({ events }: Conversation) =>
  events.flatMap((event) => (event.type === 'rewrite' ? squashesOf(event) : []));
