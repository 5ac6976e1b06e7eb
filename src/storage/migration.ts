// Reads records of earlier formats as today's. Files are never rewritten, so one file can hold several formats.

import { FORMAT_VERSION } from '../conversation/events';
import type { Fields } from './record';

export function migrated(record: Fields): Fields {
  switch (record.type) {
    case 'start':
      // A copy of the log holds today's events.
      return record.version === 1 ? Object.assign(record, { version: FORMAT_VERSION }) : record;
    // In format 1 each cut was an event, and a client's compaction was known by its author.
    case 'squash':
    case 'restore':
    case 'clear': {
      const { at, expected, ...cut } = record;
      return cut.author === 'claude-code'
        ? { type: 'rewrite', at, cuts: [{ ...cut, author: 'client' }], final: true }
        : { type: 'rewrite', at, cuts: [cut], ...(expected !== undefined && { expected }) };
    }
    default:
      return record;
  }
}
