// Builds the search index of the conversation on screen, so that no search, preview or rebase has to wait for it.

import { setTimeout } from 'node:timers/promises';
import { indexTurns } from '../../agent/recall-tool';
import type { Conversation } from '../../conversation/conversation';

/** The rows come first, and a conversation that is only passed through is not worth it. */
const PAUSE_MS = 500;

/** Gives the way to stop. A failure is left for the search that meets it again to report. */
export function indexAhead(conversation: Conversation): () => void {
  const stopping = new AbortController();
  const { signal } = stopping;
  setTimeout(PAUSE_MS, undefined, { signal, ref: false })
    .then(() => indexTurns(conversation, signal))
    .catch(() => undefined);
  return () => stopping.abort();
}
