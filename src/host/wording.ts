// The text in a preview: where it starts from, and what is worth keeping of it.

import type { Draft } from '../compaction/draft';
import { handoffDigest } from '../compaction/handoff';
import type { Conversation } from '../conversation/conversation';
import type { Author, Range } from '../conversation/events';
import type { Preview } from '../protocol';

export interface Subject extends Range {
  action: Preview['action'];
}

export interface Wording {
  summary: string;
  author: Author;
  kept: string[];
  /** What the digest or Claude's summary took the place of, when that was typed or paid for. */
  replaced?: { summary: string; author: Author };
}

export function digestOf(conversation: Conversation, draft: Draft, { action }: Subject): string {
  return action === 'handoff' ? handoffDigest(conversation, draft) : draft.digest;
}

/** A proposal's summary, or that of the conclusion being edited, or else the digest. */
export function firstWording(conversation: Conversation, draft: Draft, subject: Subject): Wording {
  const written = [...conversation.proposals.values(), ...conversation.conclusions.map(({ event }) => event)].find(
    ({ from, to }) => subject.action === 'squash' && from === subject.from && to === subject.to,
  );
  if (!written) return { summary: digestOf(conversation, draft, subject), author: 'digest', kept: [] };
  const { summary, kept = [] } = written.body;
  // Only the client's own events may bear its name.
  return { summary, kept, author: written.author === 'claude-code' ? 'user' : written.author };
}

export function replacing(wording: Wording, summary: string, author: Author): Wording {
  const replaced =
    wording.author === 'digest' ? wording.replaced : { summary: wording.summary, author: wording.author };
  return { summary, author, kept: wording.kept, replaced: replaced?.summary === summary ? undefined : replaced };
}

export function worthKeeping(wording: Wording): Wording | undefined {
  return wording.author === 'digest' && wording.kept.length === 0 && !wording.replaced ? undefined : wording;
}
