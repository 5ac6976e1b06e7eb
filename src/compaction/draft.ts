// A range, analysed once, from which conclusions and loss reports are made for any summary.

import type { Conversation } from '../conversation/conversation';
import type { Author, Range, SquashEvent } from '../conversation/events';
import { conclusionMessages } from '../conversation/messages';
import type { Turn } from '../conversation/turn';
import { analyse, type Analysis, type DraftOptions, inOneGo } from './analysis';
import { type ConclusionParts, conclusionText } from './conclusion';
import { type DigestParts, titleOf } from './digest';
import { missingFrom, promptLossText } from './loss';
import { occursIn } from './recall';
import { mayBeList } from './terms';
import type { LossReport } from './types';

export { conclusionText, shrinkProblem } from './conclusion';

/** Far more than a summary has, unless a whole file was pasted into it. */
const MOST_CHECKED_NAMES = 2_000;

export interface SquashParts {
  summary: string;
  author: Author;
  at: number;
  kept?: string[];
  reason?: string;
  callId?: string;
  absorbs?: string;
}

export class Draft {
  readonly digest: string;
  readonly parts: DigestParts;
  readonly range: Range;
  /** Whether a name occurs in the conversation, for those looked up so far. */
  private readonly occurs = new Map<string, boolean>();

  private ownCallId: string | undefined;

  /** A caller that must not block runs `analyse` itself, a step at a time. */
  constructor(
    private readonly conversation: Conversation,
    { from, to }: Range,
    private readonly options: DraftOptions,
    private readonly analysis: Analysis = inOneGo(analyse(conversation, { from, to }, options)),
  ) {
    this.range = { from, to };
    this.digest = analysis.digest;
    this.parts = analysis.parts;
  }

  /** A blank summary gives the digest, so that no conclusion is left without one. */
  squash({ summary, author, at, kept, reason, callId, absorbs }: SquashParts): SquashEvent {
    const id = this.conversation.nextId;
    const { body } = this.compose(summary.trim() ? summary : this.digest, kept, callId ?? this.freeCallId(id));
    const blocks = conclusionMessages({ ...this.range, body }).flatMap(({ content }) => content);
    return {
      type: 'squash',
      at,
      id,
      ...this.range,
      author: summary.trim() ? author : 'digest',
      title: titleOf((body.summary === this.digest && this.parts.headline) || body.summary),
      reason,
      tokens: this.options.estimator.blocks(blocks),
      promptBlocks: body.prompts.length,
      keepsPrompt: this.analysis.keepsPrompt,
      absorbs,
      files: this.analysis.files,
      body,
    };
  }

  /** Finding invented names needs the recall index. Without `findsInvented`, it is not built for that. */
  loss(summary: string, kept?: string[], findsInvented = true): LossReport {
    const { body, cut } = this.compose(summary, kept, '');
    return this.report({ ...this.range, keepsPrompt: this.analysis.keepsPrompt, body }, cut, findsInvented);
  }

  /** The loss of a conclusion of this range as it stands, such as one that Claude Code made. */
  lossOf(squash: SquashEvent): LossReport {
    const text = conclusionText(this.conversation, squash);
    return this.report(
      squash,
      this.analysis.prompts.filter(({ event }) =>
        event.body.content.some((block) => block.type === 'text' && !text.includes(block.text.trim())),
      ),
    );
  }

  private report(squash: ConclusionParts, cutPrompts: readonly Turn[], findsInvented = true): LossReport {
    const named = new Set(
      this.analysis.scanner
        // Claude Code ends its summary with the path of the transcript.
        .scan(squash.body.summary.replace(/read the full transcript at: .*/, ''))
        .filter((term) => !mayBeList(term))
        .map(({ text }) => text),
    );
    return {
      ...missingFrom(
        conclusionText(this.conversation, squash),
        this.analysis.mattered,
        cutPrompts,
        this.analysis.scanner,
      ),
      invented: [...named].slice(0, findsInvented ? MOST_CHECKED_NAMES : 0).filter((name) => !this.isKnown(name)),
    };
  }

  private compose(
    summary: string,
    chosen: readonly string[] = [],
    callId: string,
  ): { body: SquashEvent['body']; cut: Turn[] } {
    const kept = new Set([...this.analysis.inheritedKept, ...chosen].filter((text) => text.trim()));
    const keptPrompts = kept.size > 0 ? this.analysis.copied.cut.filter((turn) => kept.has(promptLossText(turn))) : [];
    const { blocks, cut } = keptPrompts.length > 0 ? this.analysis.copyPrompts(keptPrompts) : this.analysis.copied;
    const keptFacts = [...kept].filter((text) => !keptPrompts.some((turn) => promptLossText(turn) === text));
    const names = this.analysis.names.within(this.analysis.nameRoom, this.analysis.scanner.mentioned(summary));
    const ledger = this.analysis.ledger.text(names, keptFacts).toWellFormed();
    return {
      body: {
        prompts: blocks,
        callId,
        summary: summary.toWellFormed(),
        ledger,
        kept: kept.size > 0 ? [...kept] : undefined,
      },
      cut,
    };
  }

  /** A summary may shorten a name, so a part of a known one counts. */
  private isKnown(name: string): boolean {
    if (!this.occurs.has(name))
      this.occurs.set(name, this.analysis.knownText.includes(name) || occursIn(this.conversation, name));
    return this.occurs.get(name)!;
  }

  /** A conversation that was continued from another can hold a call with the obvious id. */
  private freeCallId(id: number): string {
    const { turns, conclusions } = this.conversation;
    let callId = `squash_${id}_${this.range.from}_${this.range.to}`;
    if (this.ownCallId?.startsWith(callId)) return this.ownCallId;
    const isTaken = (): boolean =>
      conclusions.some(({ event }) => event.body.callId === callId) ||
      turns.some((turn) => turn.kind === 'reply' && turn.event.calls.some((call) => call.id === callId));
    while (isTaken()) callId += '_';
    return (this.ownCallId = callId);
  }
}
