// The text in a preview: where it starts from, and what is worth keeping of it.

import { handoffDigest } from '../../compaction/handoff';
import type { SummarySubject } from '../../compaction/instructions';
import type { Conversation } from '../../conversation/conversation';
import type { Author } from '../../conversation/parts';
import { inOneGo } from '../../conversation/long-work';
import type { Engine } from '../../engine';

export interface Wording {
  summary: string;
  author: Author;
  kept: string[];
  /** What the digest or Claude's summary took the place of, when that was typed or paid for. */
  replaced?: { summary: string; author: Author };
}

export function digestOf({ conversation, drafts }: Engine, subject: SummarySubject): string {
  const draft = inOneGo(drafts.of(subject));
  return subject.action === 'handoff' ? handoffDigest(conversation, draft) : draft.digest;
}

/** A proposal's summary, or that of the conclusion being edited. */
export function standingWording(conversation: Conversation, subject: SummarySubject): Wording | undefined {
  const written = [...conversation.proposals.values(), ...conversation.conclusions.map(({ squash }) => squash)].find(
    ({ from, to }) => subject.action === 'squash' && from === subject.from && to === subject.to,
  );
  if (!written) return undefined;
  const { summary, kept = [] } = written.body;
  // Only the client's own compactions may bear its name.
  return { summary, kept, author: written.author === 'client' ? 'user' : written.author };
}

export function replacing(wording: Wording, summary: string, author: Author): Wording {
  const replaced =
    wording.author === 'digest' ? wording.replaced : { summary: wording.summary, author: wording.author };
  return { summary, author, kept: wording.kept, replaced: replaced?.summary === summary ? undefined : replaced };
}

export function worthKeeping(wording: Wording): Wording | undefined {
  return wording.author === 'digest' && wording.kept.length === 0 && !wording.replaced ? undefined : wording;
}
