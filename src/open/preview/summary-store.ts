// Summaries being edited, kept on disk so that neither Cancel nor a reload loses them.

import { readFileSync } from 'node:fs';
import type { SummarySubject } from '../../compaction/instructions';
import { replacePrivately } from '../../storage/disk';
import { explain } from '../../storage/errors';
import type { Wording } from './wording';

interface Stored {
  open?: SummarySubject;
  wordings: Record<string, Wording>;
}

export class SummaryStore {
  private stored: Stored = { wordings: {} };

  constructor(private readonly path: string | undefined) {
    this.read();
  }

  /** The preview that was open when the window closed. */
  get open(): SummarySubject | undefined {
    return this.stored.open;
  }

  wordingOf(subject: SummarySubject): Wording | undefined {
    const wording = this.stored.wordings[keyOf(subject)];
    // An older file holds one replaced text, and no list.
    return wording?.replaced ? { ...wording, replaced: [wording.replaced].flat() } : wording;
  }

  save(subject: SummarySubject, wording: Wording | undefined, state: 'open' | 'closed'): void {
    const { from, to, action } = subject;
    // Another window may have stored a summary of other turns.
    this.read();
    if (wording) this.stored.wordings[keyOf(subject)] = wording;
    else delete this.stored.wordings[keyOf(subject)];
    this.stored.open = state === 'open' ? { from, to, action } : undefined;
    if (!this.path) return;
    try {
      replacePrivately(this.path, [Buffer.from(JSON.stringify(this.stored))]);
    } catch (error) {
      throw explain(error, 'save', 'the summary that you are editing');
    }
  }

  read(): void {
    try {
      if (this.path)
        this.stored = { wordings: {}, ...(JSON.parse(readFileSync(this.path, 'utf8')) as Partial<Stored>) };
    } catch {
      // Nothing has been stored yet.
    }
  }
}

function keyOf({ action, from, to }: SummarySubject): string {
  return `${action} ${from} ${to}`;
}
