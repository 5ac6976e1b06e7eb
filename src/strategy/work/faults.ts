// A fault that the user reported. Unless a test shows that it is gone, only their next words can.

import { acceptsFix, dwellsOnFault, reportsFault } from './prompt-cues';

export interface Fault {
  readonly isRepeated: boolean;
  /** A fix has been committed, which proves nothing yet. */
  readonly isCommitted?: boolean;
  /** Exchanges since the user last spoke of it. */
  readonly quietExchanges: number;
}

const MOST_QUIET_EXCHANGES = 2;

export function faultAfter(open: Fault | undefined, prompt: string, followsAnswer: boolean): Fault | undefined {
  if (reportsFault(prompt)) return { isRepeated: open !== undefined, quietExchanges: 0 };
  if (!open || acceptsFix(prompt)) return undefined;
  if (dwellsOnFault(prompt)) return { ...open, quietExchanges: 0 };
  if (!followsAnswer) return open;
  const lapses = (open.isCommitted && !open.isRepeated) || open.quietExchanges >= MOST_QUIET_EXCHANGES;
  return lapses ? undefined : { ...open, quietExchanges: open.quietExchanges + 1 };
}
