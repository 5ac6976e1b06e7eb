// The last events of a long log, which can be on screen while the rest is read.

import type { LogEvent } from '../conversation/events';
import { readLines } from './lines';
import { decode } from './record';
import { headProblem } from './schema';

const END_BYTES = 2 ** 19;

/** For show only: whatever is odd is passed over here, and reported when the log is opened. */
export async function readLogEnd(path: string, size: number): Promise<LogEvent[]> {
  const events: LogEvent[] = [];
  await readLines(
    path,
    (line) => {
      // The first line is most likely a part of one.
      const record = line.number > 1 ? decode(line, { path })?.record : undefined;
      if (record && !headProblem(record as never)) events.push(record as never);
    },
    { offset: Math.max(0, size - END_BYTES), line: 0 },
  );
  return events;
}
