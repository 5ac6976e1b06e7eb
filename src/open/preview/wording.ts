// The text in a preview: where it starts from, and what is worth keeping of it.

import { handoffDigest } from '../../compaction/handoff';
import type { SummarySubject } from '../../compaction/instructions';
import type { Conversation } from '../../conversation/conversation';
import type { Author } from '../../conversation/parts';
import { inOneGo } from '../../conversation/long-work';
import type { Engine } from '../../engine';
import type { ToHost } from '../../protocol';

interface Summary {
  summary: string;
  author: Author;
}

export interface Wording extends Summary {
  kept: string[];
  /** The texts that this one took the place of, and that were typed, paid for or applied. The first comes back next. */
  replaced?: Summary[];
}

export function digestOf({ conversation, drafts }: Engine, subject: SummarySubject): string {
  const draft = inOneGo(drafts.of(subject));
  return subject.action === 'handoff' ? handoffDigest(conversation, draft) : draft.digest;
}

/** A proposal's summary, or that of the conclusion being edited. A trim has none. */
export function standingWording(conversation: Conversation, subject: SummarySubject): Wording | undefined {
  const squashes = conversation.conclusions.map(({ squash }) => squash);
  const written = [...conversation.proposals.values(), ...squashes].find(
    ({ from, to, trim }) => !trim && subject.action === 'squash' && from === subject.from && to === subject.to,
  );
  if (!written) return undefined;
  const { summary, kept = [] } = written.body;
  // Only the client's own compactions may bear its name.
  return { summary, kept, author: written.author === 'client' ? 'user' : written.author };
}

export type WordingChange = Extract<ToHost, { type: 'editSummary' | 'useDigest' | 'useReplaced' | 'keep' }>;

/** What the user's edit makes of a summary, in the preview and in a rebase alike. */
export function reworded(engine: Engine, subject: SummarySubject, wording: Wording, change: WordingChange): Wording {
  switch (change.type) {
    case 'editSummary':
      return { ...wording, summary: change.summary, author: 'user' };
    case 'useDigest':
      return replacing(wording, digestOf(engine, subject), 'digest');
    case 'useReplaced':
      return withNextReplaced(wording);
    case 'keep': {
      const others = wording.kept.filter((each) => each !== change.text);
      return { ...wording, kept: change.keep ? [...others, change.text] : others };
    }
  }
}

export function replacing(wording: Wording, summary: string, author: Author): Wording {
  return withReplaced({ summary, author, kept: wording.kept }, textsOf(wording));
}

/** The next replaced text comes back and the present one goes last, so that each is reached in turn. */
function withNextReplaced(wording: Wording): Wording {
  const [next, ...others] = wording.replaced ?? [];
  return next ? withReplaced({ ...next, kept: wording.kept }, [...others, ...textsOf(wording)]) : wording;
}

/** Sets the texts that can be brought back, each once. */
export function withReplaced(wording: Wording, texts: readonly Summary[]): Wording {
  const others = new Map(texts.map(({ summary, author }) => [summary, { summary, author }]));
  others.delete(wording.summary);
  return { ...wording, replaced: others.size > 0 ? [...others.values()] : undefined };
}

/** All that could not be had again for nothing. */
export function textsOf(wording: Wording | undefined): Summary[] {
  return wording ? [...(wording.author === 'digest' ? [] : [wording]), ...(wording.replaced ?? [])] : [];
}

export function worthKeeping(wording: Wording): Wording | undefined {
  return wording.author === 'digest' && wording.kept.length === 0 && !wording.replaced ? undefined : wording;
}
