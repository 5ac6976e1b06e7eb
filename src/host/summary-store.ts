// Summaries being edited, kept on disk so that neither Cancel nor a reload loses them.

import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { writeFileSync } from 'atomically';
import type { Subject, Wording } from './wording';

interface Stored {
  open?: Subject;
  wordings: Record<string, Wording>;
}

export class SummaryStore {
  private readonly stored: Stored;

  constructor(private readonly path: string) {
    try {
      this.stored = { wordings: {}, ...(JSON.parse(readFileSync(path, 'utf8')) as Partial<Stored>) };
    } catch {
      this.stored = { wordings: {} };
    }
  }

  /** The preview that was open when the window closed. */
  get open(): Subject | undefined {
    return this.stored.open;
  }

  wordingOf(subject: Subject): Wording | undefined {
    return this.stored.wordings[keyOf(subject)];
  }

  save(subject: Subject, wording: Wording | undefined, state: 'open' | 'closed'): void {
    const { from, to, action } = subject;
    if (wording) this.stored.wordings[keyOf(subject)] = wording;
    else delete this.stored.wordings[keyOf(subject)];
    this.stored.open = state === 'open' ? { from, to, action } : undefined;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    writeFileSync(this.path, JSON.stringify(this.stored), { mode: 0o600, fsync: false });
  }
}

function keyOf({ action, from, to }: Subject): string {
  return `${action} ${from} ${to}`;
}
