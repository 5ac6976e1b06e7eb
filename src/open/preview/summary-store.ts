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
  private readonly stored: Stored;

  constructor(private readonly path: string | undefined) {
    try {
      this.stored = { wordings: {}, ...(JSON.parse(path ? readFileSync(path, 'utf8') : '{}') as Partial<Stored>) };
    } catch {
      this.stored = { wordings: {} };
    }
  }

  /** The preview that was open when the window closed. */
  get open(): SummarySubject | undefined {
    return this.stored.open;
  }

  wordingOf(subject: SummarySubject): Wording | undefined {
    return this.stored.wordings[keyOf(subject)];
  }

  save(subject: SummarySubject, wording: Wording | undefined, state: 'open' | 'closed'): void {
    const { from, to, action } = subject;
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
}

function keyOf({ action, from, to }: SummarySubject): string {
  return `${action} ${from} ${to}`;
}
