// Keeps the conversation's conclusions in step with those that the transcript itself records.

import type { Conversation } from '../../conversation/conversation';
import type { Cut, Squash } from '../../conversation/cuts';
import type { HistoryEvent } from '../../conversation/events';
import { type Conclusion, covers, overlaps, squashesOf } from '../../conversation/history';
import type { Range } from '../../conversation/parts';
import type { Estimator } from '../../models/estimate';
import { dismissal } from '../../rewrite/commit';
import { type CompactionStep, type ReplyStep, stepsUpTo, type ThreadStep } from '../threads/facts';
import { HookLayout } from './hook-layout';
import { compactionSquash, type Unnumbered } from './recorded-squash';

/** Our own ids count up from the highest so far, so they never reach the next multiple of this. */
const ID_STRIDE = 1_000_000;

export class RecordedLayout {
  /** The step that each conclusion in the file itself comes from, by conclusion id. */
  readonly steps = new Map<number, CompactionStep | ReplyStep>();
  private readonly compactedFrom = new Map<ThreadStep, number>();

  constructor(private readonly conversation: Conversation) {}

  /** Its turns are in another file, so there is nothing to undo. */
  addWritten(reply: ReplyStep, squash: Unnumbered): void {
    this.conversation.apply({ type: 'rewrite', at: reply.at, cuts: this.numbered([squash], reply), final: true });
  }

  compact(compaction: CompactionStep, estimator: Estimator): void {
    if (compaction.rows) return this.lay(compaction, new HookLayout(compaction, estimator).squashes());
    let range: Range | undefined;
    for (const step of stepsUpTo(compaction)) {
      const turn = compaction.preserved.has(step) ? undefined : step.turn;
      if (turn) range = { from: turn, to: range?.to ?? turn };
      const earlier = range && step !== compaction ? this.compactedFrom.get(step) : undefined;
      if (earlier) {
        range!.from = earlier;
        break;
      }
    }
    if (!range) return;
    this.compactedFrom.set(compaction, range.from);
    const cuts = this.numbered([compactionSquash(range, compaction, '', estimator)], compaction);
    this.conversation.apply({ type: 'rewrite', at: compaction.at, cuts, final: true });
  }

  /** For a rewind to another branch, which has compactions of its own. */
  restoreCompacted(at: number): void {
    const cuts = this.compacted(this.conversation.conclusions).map(restoring);
    if (cuts.length > 0) this.conversation.apply({ type: 'rewrite', at, cuts, final: true });
  }

  /** What our plugin did can be undone as it can in our own agent. What another did cannot. */
  private lay(compaction: CompactionStep, wanted: readonly Unnumbered[]): void {
    const { conversation } = this;
    const { at, announced } = compaction;
    const sent = conversation.sentContext.flatMap((segment) => (segment.kind === 'turn' ? [] : [segment.conclusion]));
    const standing = this.compacted(sent);
    const added = wanted.filter((squash) => !standing.some((each) => isSame(each.squash, squash)));
    const ended = standing.filter((each) => !wanted.some((squash) => isSame(each.squash, squash)));
    if (announced && announced.type !== 'rewrite' && this.stepsTo(announced, wanted, sent))
      return this.step(announced, at);

    const restored = ended.filter((each) => !added.some((squash) => covers(squash, each)));
    const cuts = [...restored.map(restoring), ...this.numbered(added, compaction)];
    if (cuts.length === 0) return;
    const others = conversation.conclusions.filter(({ id }) => !restored.some((each) => each.id === id));
    const overrules = added.some((squash) => others.some((each) => overlaps(squash, each) && !covers(squash, each)));
    const isOurs = announced?.type === 'rewrite' && !added.some(({ author }) => author === 'client');
    const expected = isOurs ? announced.expected : undefined;
    conversation.apply({ type: 'rewrite', at, cuts, expected, final: !isOurs || overrules });
    if (announced) this.broughtBack(restored, at);
  }

  /** Whether an undo or redo leads to these conclusions. It does not while squashes wait here that the client lacks. */
  private stepsTo({ type }: HistoryEvent, wanted: readonly Unnumbered[], sent: readonly Conclusion[]): boolean {
    const { history, conclusions } = this.conversation;
    const revision = type === 'undo' ? history.undo : history.redo;
    if (!revision || (revision.cause as HistoryEvent).unsent) return false;
    const then = this.compacted(revision.layout.conclusions);
    return (
      conclusions.map(({ id }) => id).join() === sent.map(({ id }) => id).join() &&
      then.length === wanted.length &&
      then.every(({ squash }, index) => isSame(squash, wanted[index]!))
    );
  }

  private step(event: HistoryEvent, at: number): void {
    const { conversation } = this;
    const undone = event.type === 'undo' ? squashesOf(conversation.history.undo!.cause) : [];
    conversation.apply({ ...event, at });
    this.broughtBack(undone, at);
  }

  /** The turns were built again from their text, and those after them lost their thinking with the squash. */
  private broughtBack(ranges: readonly Range[], at: number): void {
    if (ranges.length === 0) return;
    this.conversation.apply({ type: 'dropThinking', at, since: Math.min(...ranges.map(({ from }) => from)) });
    for (const range of ranges) this.conversation.apply(dismissal(range, at));
  }

  private compacted(conclusions: readonly Conclusion[]): Conclusion[] {
    return conclusions.filter(({ id }) => this.steps.get(id)?.kind === 'compaction');
  }

  private numbered(squashes: readonly Unnumbered[], step: CompactionStep | ReplyStep): Squash[] {
    const first = Math.ceil(this.conversation.nextId / ID_STRIDE) * ID_STRIDE;
    return squashes.map((squash, index) => {
      const id = first + index;
      this.steps.set(id, step);
      return { ...squash, id, body: { ...squash.body, callId: squash.body.callId || `compaction_${id}` } };
    });
  }
}

function restoring({ id }: Conclusion): Cut {
  return { type: 'restore', conclusion: id };
}

function isSame(a: Unnumbered, b: Unnumbered): boolean {
  return a.from === b.from && a.to === b.to && a.body.summary === b.body.summary && a.body.ledger === b.body.ledger;
}
