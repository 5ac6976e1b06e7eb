// The summaries of a rebase. Each is stored by its range, where a preview of that range finds it too.

import type { SummarySubject } from '../../compaction/instructions';
import { formatDollars, messageOf, plural } from '../../conversation/format';
import type { Range } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import type { Edit } from '../../rewrite/rebase/rebase';
import type { OpenConversation } from '../open-conversation';
import type { SummaryStore } from '../preview/summary-store';
import { digestOf, replacing, reworded, type Wording, type WordingChange, worthKeeping } from '../preview/wording';
import { requireClient } from '../services';
import { summaryPrice, totalDollars, writeSummary } from '../summaries';

interface Writing {
  range: Range;
  /** What has come of that range's summary so far. */
  text: string;
  done: number;
  count: number;
  stop: AbortController;
}

export class RebaseSummaries {
  writing: Writing | undefined;
  /** Those changed here. They may span several rows, so the rows alone would not find them. */
  readonly ranges = new Map<string, Range>();

  constructor(
    private readonly open: OpenConversation,
    private readonly store: SummaryStore,
    private readonly changed: (what: 'wording' | 'progress') => void,
  ) {}

  of(range: Range): Wording | undefined {
    return this.store.wordingOf(subjectOf(range));
  }

  /** Typed or paid for. */
  isWritten(range: Range): boolean {
    return (this.of(range)?.author ?? 'digest') !== 'digest';
  }

  editOf(range: Range): Edit | undefined {
    const { summary, author = 'digest', kept } = this.of(range) ?? {};
    return kept && { author, kept, summary: author === 'digest' ? undefined : summary };
  }

  price(ranges: readonly Range[]): number | undefined {
    return totalDollars(ranges.map((range) => summaryPrice(this.open, subjectOf(range))));
  }

  change(range: Range, change: WordingChange): void {
    this.reword(range, (wording) => reworded(this.open, subjectOf(range), wording, change));
  }

  /** One after another, so that Stop or a failure wastes one request at most. Those that are done stay. */
  async write(ranges: readonly Range[]): Promise<void> {
    if (this.writing || ranges.length === 0) return;
    const { open } = this;
    const stop = new AbortController();
    const writing = (this.writing = { range: ranges[0]!, text: '', done: 0, count: ranges.length, stop });
    const costs: (number | undefined)[] = [];
    const show = (text: string): void => {
      writing.text = text;
      this.changed('progress');
    };
    try {
      if (!open.plugin?.heartbeat) await requireClient(open.services);
      for (const range of ranges) {
        writing.range = range;
        show('');
        const summary = await writeSummary(open, subjectOf(range), {
          signal: stop.signal,
          onText: (text) => show(writing.text + text),
          onRestart: () => show(''),
          onCost: (dollars) => costs.push(dollars),
        }).catch((error: unknown) => {
          const kept = writing.done > 0 ? ` The ${plural(writing.done, 'finished one')} will stay.` : '';
          throw new Error(`Turns ${formatRange(range)} got no summary. ${messageOf(error)}${kept}`);
        });
        if (stop.signal.aborted) break;
        this.reword(range, (wording) => replacing(wording, summary, 'summarizer'));
        writing.done++;
      }
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      this.writing = undefined;
      if (costs.length > 0)
        open.tell(`${plural(costs.length, 'request')} for summaries cost ${formatDollars(totalDollars(costs))}.`);
      open.changed();
    }
  }

  stopWriting(): void {
    this.writing?.stop.abort();
  }

  private reword(range: Range, change: (wording: Wording) => Wording): void {
    const { open } = this;
    const subject = subjectOf(range);
    const before = this.of(range) ?? { summary: digestOf(open, subject), author: 'digest', kept: [] };
    this.ranges.set(formatRange(range), subject);
    try {
      this.store.save(subject, worthKeeping(change(before)), 'closed');
      // The store also notes which preview is open.
      open.previewer.save();
    } catch (error) {
      // The text is still in memory, so a full disk stops nothing.
      open.fail(error);
    }
    this.changed('wording');
  }
}

function subjectOf({ from, to }: Range): SummarySubject {
  return { from, to, action: 'squash' };
}
