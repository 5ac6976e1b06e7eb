// The conclusions that stand in the context after a hook's compaction, worked out from the rows that it kept.

import { titleOf } from '../../compaction/digest/digest';
import { textBlock, textOf } from '../../conversation/blocks';
import { conclusionMessages } from '../../conversation/messages';
import type { Range } from '../../conversation/parts';
import type { Estimator } from '../../models/estimate';
import { type CompactionStep, type KeptRow, stepsUpTo, type ThreadStep } from '../threads/facts';
import { isSpoken } from '../threads/hook-rows';
import { compactionSquash, type Unnumbered } from './recorded-squash';

export class HookLayout {
  private readonly rows: readonly KeptRow[];
  /** The steps of the branch that are turns, in order. */
  private readonly steps: ThreadStep[];
  private readonly kept: Set<ThreadStep | undefined>;
  private readonly concluded = new Set<string | undefined>();

  constructor(
    private readonly compaction: CompactionStep,
    private readonly estimator: Estimator,
  ) {
    this.rows = compaction.rows!;
    this.steps = [...stepsUpTo(compaction)].filter(({ turn }) => turn).reverse();
    for (const { conclusion, callId } of this.rows) if (conclusion) this.concluded.add(callId);
    this.kept = new Set(this.rows.filter((row) => this.keepsTurn(row)).map(({ step }) => step));
  }

  /** In turn order. */
  squashes(): Unnumbered[] {
    const ours: Unnumbered[] = [];
    /** The rows that are no turn's, by the turn that they follow. */
    const loose = new Map<number, KeptRow[]>();
    const { compaction } = this;
    if (compaction.summary) loose.set(0, [{ step: compaction, text: '' }]);
    let reached = 0;
    let replied = 0;
    for (const [index, row] of this.rows.entries()) {
      const squash = row.conclusion && this.conclusion(index, replied, reached);
      if (squash) {
        ours.push(squash);
        reached = replied = squash.to;
      } else if (this.kept.has(row.step)) {
        reached = Math.max(reached, row.step!.turn!);
        if (row.step!.kind === 'reply' && !this.isAsking(row.step!)) replied = reached;
      } else {
        const after = row.step?.kind === 'reply' ? row.step.turn! - 1 : reached;
        loose.set(after, [...(loose.get(after) ?? []), row]);
      }
    }
    return [...ours, ...this.removed(ours, loose)].sort((a, b) => a.from - b.from);
  }

  /** A reply that has lost all its calls is gone, though its words may stay. */
  private keepsTurn({ step, callId }: KeptRow): boolean {
    if (step?.kind !== 'reply') return step?.kind === 'prompt';
    return callId !== undefined || callIdsOf(step).every((id) => this.concluded.has(id));
  }

  private isAsking(step: ThreadStep): boolean {
    return callIdsOf(step).some((id) => this.concluded.has(id));
  }

  /** Its own word on its range counts if no reply in that range stays. Otherwise it stands for the gap that it is in. */
  private conclusion(index: number, replied: number, reached: number): Unnumbered | undefined {
    const { callId, conclusion } = this.rows[index]!;
    const { range: told, squash, summary, ledger } = conclusion!;
    const next = this.rows.find(({ step }, at) => at > index && step?.kind === 'reply' && this.kept.has(step))?.step;
    const limit = next ? next.turn! - Number(!this.isAsking(next)) : (this.steps.at(-1)?.turn ?? 0);
    const fits = replied < told.from && told.from <= told.to && told.to <= limit;
    if (fits && squash) return squash;

    const range = fits ? told : this.gap(reached, limit);
    if (!range) return undefined;
    const { from, to } = range;
    const following = this.steps.find(({ turn }) => turn! > to);
    const prompts = this.promptsAfter(index, to).map(textBlock);
    const body = squash?.body ?? { prompts, callId: callId!, summary, ledger };
    return {
      type: 'squash',
      author: 'agent',
      title: titleOf(summary),
      files: [],
      ...squash,
      from,
      to,
      tokens: this.estimator.blocks(conclusionMessages({ from, to, body }).flatMap(({ content }) => content)),
      promptBlocks: body.prompts.length,
      keepsPrompt: from === reached,
      absorbs: following && callIdsOf(following).find((id) => id === callId),
      body,
    };
  }

  private gap(after: number, limit: number): Range | undefined {
    const between = this.steps.filter(({ turn }) => turn! > after && turn! <= limit);
    const last = between.findLast((step) => !this.kept.has(step));
    return last && { from: between[0]!.turn!, to: last.turn! };
  }

  private promptsAfter(index: number, to: number): string[] {
    const prompts: string[] = [];
    for (const { step, text, isPrompt } of this.rows.slice(index + 1)) {
      if (step ? step.kind !== 'prompt' || step.turn! > to : !isPrompt) break;
      prompts.push(step?.kind === 'prompt' ? textOf(step.content) : text);
    }
    return prompts.filter(Boolean);
  }

  /** Each run of turns that left the context with no conclusion of ours, and whatever was said in its place. */
  private removed(ours: readonly Range[], loose: ReadonlyMap<number, KeptRow[]>): Unnumbered[] {
    const runs: (Range & { rows: KeptRow[] })[] = [];
    let previous = 0;
    for (const step of this.steps) {
      const turn = step.turn!;
      const run = runs.at(-1)?.to === previous ? runs.at(-1) : undefined;
      const isGone = !this.kept.has(step) && !ours.some(({ from, to }) => from <= turn && turn <= to);
      const rows = [...new Set([previous, turn - 1])].flatMap((after) => loose.get(after) ?? []);
      if (isGone && run) {
        run.to = turn;
        run.rows.push(...rows);
      } else if (isGone && (step.kind === 'compaction' || isSpoken(step))) runs.push({ from: turn, to: turn, rows });
      previous = turn;
    }
    return runs.map(({ from, to, rows }) => {
      const summarized = rows.map(({ step }) => step).find((step) => step?.kind === 'compaction');
      const said = rows.flatMap(({ text }) => text || []).join('\n\n');
      return compactionSquash({ from, to }, summarized, said, this.estimator);
    });
  }
}

function callIdsOf(step: ThreadStep): string[] {
  return step.kind === 'reply' ? step.content.flatMap((block) => (block.type === 'tool_use' ? [block.id] : [])) : [];
}
