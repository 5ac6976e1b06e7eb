// The lines from which Claude Code builds a transcript's context as it stands after our squashes.

import { randomUUID } from 'node:crypto';
import { type ConclusionSegment, type Context, type Segment, totalsOf } from '../../conversation/context';
import type { Squash } from '../../conversation/cuts';
import { conclusionMessages } from '../../conversation/messages';
import { Chain, type Line } from './chain';
import { blocksOf } from '../lines/content';
import { type Entry, objectOf } from '../lines/entry';
import type { CompactionStep, ThreadStep } from '../threads/facts';
import { unsentNotes } from '../../compaction/sent-pins';
import { withoutSummaryRequests } from './extras';
import type { Fold } from '../folding/fold';
import { marked } from '../lines/marks';
import { isSnapshot, type Original } from './original';
import { billsHold, estimatedUsage, sizesOf } from './sizes';

const ENVELOPE = ['isSidechain', 'agentId', 'userType', 'entrypoint', 'cwd', 'version', 'gitBranch', 'slug'];
const OPENING = 'The conversation begins with turns that were squashed.';

/** The steps whose own lines stand for a segment; none for a conclusion that is to be written anew. */
export function stepsOf(fold: Fold, segment: Segment): ThreadStep[] {
  if (segment.kind === 'turn') return [fold.steps[segment.turn.n - 1]!];
  const { id, from, to, squash } = segment.conclusion;
  const recorded = fold.recorded.steps.get(id);
  if (recorded?.kind !== 'reply') return recorded && !recorded.rows ? [recorded] : [];
  return fold.steps.slice(squash.keepsPrompt ? from : from - 1, to);
}

export class SquashedLines {
  private readonly chain: Chain;
  private previous: ThreadStep | undefined;
  /** A compaction whose closing lines wait for the turns that it preserved. */
  private compaction: CompactionStep | undefined;
  private readonly leftOut = new Set<unknown>();
  private isAfterCut = false;
  /** From the cut on, or from the start if the recorded usage no longer tells the size of what precedes the cut. */
  private isResized = false;
  /** The size of the context before the segment at hand. */
  private tokens: number;

  constructor(
    private readonly fold: Fold,
    private readonly original: Original,
    /** Our conclusions as they are to be written, by id. */
    private readonly squashes: ReadonlyMap<number, Squash>,
  ) {
    this.chain = new Chain(original.parents);
    this.tokens = fold.conversation.contextTokens - totalsOf(fold.conversation.context).end;
  }

  build(context: Context): Line[] {
    const cut = context.findIndex((segment) => stepsOf(this.fold, segment).length === 0);
    this.isResized = cut >= 0 && !billsHold(this.fold, context.slice(0, cut), this.tokens);
    const [first] = context[0] ? stepsOf(this.fold, context[0]) : [];
    if (first?.kind !== 'compaction') this.chain.keep(this.linesOf(undefined));
    for (const segment of withoutSummaryRequests(context, cut)) {
      const steps = stepsOf(this.fold, segment);
      for (const step of steps) {
        if (step.kind === 'compaction') this.openCompaction(step);
        else this.keep(step, segment);
      }
      if (segment.kind === 'conclusion' && steps.length === 0) this.conclude(segment);
      this.tokens += segment.tokens;
    }
    this.closeCompaction(Infinity);
    this.chain.cut();
    const { conversation } = this.fold;
    for (const note of unsentNotes(conversation))
      this.chain.add(this.metaLine(note, conversation.turns.at(-1)!.event.at));
    return this.chain.lines;
  }

  private keep(step: ThreadStep, segment: Segment): void {
    this.closeCompaction(step.depth);
    if (isByHook(step.parent)) this.keepLinesAfter(step.parent);
    // A link to a line of thinking that was left out would lead past the reply that the line was part of.
    if (step.parent !== this.previous || this.leftOut.has(step.parentUuid)) this.chain.cut();
    this.previous = step;
    const kept = this.linesOf(step).flatMap((line) => {
      const rest = this.isAfterCut ? withoutThinking(line) : line;
      if (!rest) this.leftOut.add(line.uuid);
      return rest ?? [];
    });
    // The client sizes its context by the last usage, and would compact at once on a figure from before the cut.
    const isResized = this.isResized || this.compaction !== undefined;
    this.chain.keep(isResized ? kept.map((line) => this.resized(line, segment)) : kept);
  }

  /** Such as the plugin's prompt to carry on. */
  private keepLinesAfter(compaction: ThreadStep): void {
    this.chain.cut();
    this.chain.add(...this.linesOf(compaction).filter((line) => !isBoundary(line) && !line.isCompactSummary));
  }

  private resized(line: Line, segment: Segment): Line {
    if (line.type !== 'assistant') return line;
    const message = { ...objectOf(line.message), usage: estimatedUsage(this.tokens, 0), diagnostics: undefined };
    return marked({ ...line, message }, { baseTokens: this.fold.conversation.baseTokens, sizes: sizesOf(segment) });
  }

  /** Preserved turns are written where the client would move them to: between the summary and the lines after it. */
  private openCompaction(compaction: CompactionStep): void {
    const isFirst = this.chain.isEmpty;
    this.chain.cut();
    for (const line of this.linesOf(compaction)) {
      if (line.uuid === compaction.id) {
        // The client drops all that precedes a boundary, so a summary of only the later turns goes without one.
        this.chain.add(isFirst ? line : { ...line, isCompactSummary: undefined, isMeta: true });
      } else if (isFirst && isBoundary(line)) {
        const compactMetadata = {
          ...objectOf(line.compactMetadata),
          preservedMessages: undefined,
          preservedSegment: undefined,
        };
        this.chain.add({ ...line, logicalParentUuid: undefined, compactMetadata });
      }
    }
    this.compaction = compaction;
  }

  private closeCompaction(nextDepth: number): void {
    const { compaction } = this;
    if (!compaction || nextDepth < compaction.depth) return;
    this.chain.cut();
    this.chain.keep(this.linesOf(compaction).filter((line) => line.uuid !== compaction.id && !isBoundary(line)));
    this.previous = compaction;
    this.compaction = undefined;
  }

  private conclude({ conclusion }: ConclusionSegment): void {
    const { conversation, steps, lateLines } = this.fold;
    const squash = this.squashes.get(conclusion.id)!;
    const replaced = conversation
      .turnsIn(squash)
      .map(({ n }) => steps[n - 1]!)
      .slice(squash.keepsPrompt ? 1 : 0);
    const [first] = replaced;
    if (first) this.closeCompaction(first.depth);
    this.chain.cut(first?.parent === this.previous ? first?.parentUuid : undefined);

    const lines = replaced.flatMap((step) => this.linesOf(step));
    const late = lines.filter(({ uuid }) => lateLines.has(uuid));
    // A plugin can remove turns and put nothing in their place.
    if (squash.body.summary || this.chain.isEmpty)
      this.chain.add(...this.conclusionLines(squash, replaced.at(-1)?.at ?? steps[squash.to - 1]!.at));
    // The client takes its system prompt and tools from the last snapshot, and they begin the cached prefix.
    this.chain.add(...lines.filter(isSnapshot).slice(-1), ...late);
    this.previous = undefined;
    this.isAfterCut = true;
    this.isResized = true;
  }

  private conclusionLines(squash: Squash, at: number): Line[] {
    const { conversation, thread } = this.fold;
    const line = (fields: Entry): Line => this.line(fields, at);
    const [prompts, call, result] = conclusionMessages(squash);
    const hasPrompts = squash.body.prompts.length > 0;
    const needsOpening = !hasPrompts && !this.chain.lines.some(({ type }) => type === 'user');
    const { author, trim, title, files, keepsPrompt, tokens } = squash;
    const reply = {
      id: `msg_squashline_${randomUUID()}`,
      type: 'message',
      model: conversation.model,
      ...call,
      stop_reason: 'tool_use',
      stop_sequence: null,
      usage: estimatedUsage(this.tokens, tokens),
    };
    const conclusion = {
      author,
      trim,
      title,
      files,
      prompts: Number(keepsPrompt) + Number(hasPrompts),
      keepsPrompt,
      tokens,
      entries: squash.body.entries,
      sessions: [...thread.sessions],
    };
    return [
      ...(needsOpening ? [this.metaLine(OPENING, at)] : []),
      ...(hasPrompts ? [line({ type: 'user', message: prompts })] : []),
      marked(line({ type: 'assistant', message: reply }), { baseTokens: conversation.baseTokens, conclusion }),
      line({ type: 'user', message: result }),
    ];
  }

  private metaLine(content: string, at: number): Line {
    return this.line({ type: 'user', message: { role: 'user', content }, isMeta: true }, at);
  }

  private line(fields: Entry, at: number): Line {
    return {
      parentUuid: null,
      ...Object.fromEntries(ENVELOPE.map((key) => [key, this.original.last[key]])),
      ...fields,
      uuid: randomUUID(),
      timestamp: new Date(at).toISOString(),
    };
  }

  private linesOf(step: ThreadStep | undefined): Line[] {
    return (this.original.lines.get(step) ?? []).filter(({ uuid }) => !this.isReplaced(this.fold.lateLines.get(uuid)));
  }

  /** Whether one of our conclusions stands in this turn's place. */
  private isReplaced(turn: number | undefined): boolean {
    const squash = turn && this.squashes.get(this.fold.conversation.conclusionAt(turn)?.id ?? -1);
    return !!squash && !(squash.keepsPrompt && squash.from === turn);
  }
}

export function isByHook(step: ThreadStep | undefined): step is CompactionStep {
  return step?.kind === 'compaction' && step.rows !== undefined;
}

function isBoundary(line: Line): boolean {
  return line.subtype === 'compact_boundary';
}

/** Thinking is bound to all that preceded it, so after a cut the API would refuse it. */
function withoutThinking(line: Line): Line | undefined {
  if (line.type !== 'assistant') return line;
  const message = objectOf(line.message);
  const content = blocksOf(message.content).filter(({ type }) => type !== 'thinking' && type !== 'redacted_thinking');
  return content.length > 0 ? { ...line, message: { ...message, content } } : undefined;
}
