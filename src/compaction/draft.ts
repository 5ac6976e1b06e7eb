// A range, analysed once, from which conclusions and loss reports are made for any summary.

import { TRANSCRIPT_POINTER } from '../activity/claude-code/phrases';
import type { Conversation } from '../conversation/conversation';
import type { FileCopy, LedgerEntry, Squash } from '../conversation/cuts';
import { conclusionMessages } from '../conversation/messages';
import type { Author, Range } from '../conversation/parts';
import type { Turn } from '../conversation/turn';
import type { Analysis, DraftOptions } from './analysis';
import { freeCallId } from './call-id';
import { contentEntry } from './carried/carrying';
import { type ConclusionParts, conclusionText } from './conclusion-text';
import { titleOf } from './digest/digest';
import { withInstructions } from './given';
import { lossForAgent } from './instructions';
import { keptEntry, missingFrom, promptLossText } from './loss/loss';
import type { LossReport } from './loss/loss-report';
import { occursIn } from './recall/search-turns';
import { newest, passagesOf } from './text/passages';
import { mayBeList } from './text/terms';

/** Far more than a summary has, unless a whole file was pasted into it. */
const MOST_CHECKED_NAMES = 2_000;
const SCANNED_TOKENS = 300_000;

export interface SquashParts {
  /** A blank one gives the digest, so that no conclusion is left without a summary. */
  summary?: string;
  author: Author;
  kept?: string[];
  /** From `readCarried`. */
  files?: FileCopy[];
  reason?: string;
  callId?: string;
  absorbs?: string;
  /** The ledger ends with what the summary lost or made up, for a writer who sees no preview. */
  tellsLosses?: boolean;
  /** Added to the size, for a summary that is only modelled. */
  unwrittenTokens?: number;
}

export class Draft {
  readonly digest: string;
  readonly range: Range;
  /** Whether a name occurs in the conversation, for those looked up so far. */
  private readonly occurs = new Map<string, boolean>();
  private ownNames: Set<string> | undefined;

  constructor(
    private readonly conversation: Conversation,
    { from, to }: Range,
    private readonly options: DraftOptions,
    readonly analysis: Analysis,
  ) {
    this.range = { from, to };
    this.digest = analysis.digest;
  }

  /** `entries` take the place of the ledger's own, for a conclusion that is made together with others. */
  squash(parts: SquashParts, id = this.conversation.nextId, entries?: readonly LedgerEntry[]): Squash {
    const { summary = '', author, kept, files = [], reason, callId, absorbs, unwrittenTokens = 0 } = parts;
    const { body } = this.compose(
      summary.trim() ? summary : this.digest,
      kept,
      callId ?? freeCallId(this.conversation, this.range, id),
      files,
      entries,
    );
    const losses = parts.tellsLosses && lossForAgent(this.loss(body.summary, kept, true, files));
    if (losses) body.ledger += `\n\n${losses}`;
    const blocks = conclusionMessages({ ...this.range, body }).flatMap(({ content }) => content);
    const squash: Squash = {
      type: 'squash',
      id,
      ...this.range,
      author: summary.trim() ? author : 'digest',
      title: titleOf((body.summary === this.digest && this.analysis.headline) || body.summary),
      thinned: this.analysis.isThinned || undefined,
      reason,
      tokens:
        this.options.estimator.blocks(blocks) +
        files.reduce((sum, { text, tokens }) => sum + (text ? 0 : tokens), unwrittenTokens),
      promptBlocks: body.prompts.length,
      keepsPrompt: this.analysis.keepsPrompt,
      absorbs,
      files: this.analysis.files,
      carried: files.length > 0 ? files.map(({ text: _text, ...file }) => file) : undefined,
      body,
    };
    return withInstructions(this.conversation, squash, this.options.window);
  }

  /** Finding invented names needs the recall index. Without `findsInvented`, it is not built for that. */
  loss(summary: string, kept?: string[], findsInvented = true, files: readonly FileCopy[] = []): LossReport {
    const { body, cut } = this.compose(summary, kept, '', files);
    return this.report({ ...this.range, keepsPrompt: this.analysis.keepsPrompt, body }, cut, findsInvented);
  }

  /** The loss of a conclusion of this range as it stands, such as one that a client made. */
  lossOf(squash: Squash): LossReport {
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
        .scan(squash.body.summary.replace(TRANSCRIPT_POINTER, ''))
        .filter((term) => !mayBeList(term))
        .map(({ text }) => text),
    );
    return {
      ...missingFrom(
        conclusionText(this.conversation, squash),
        this.analysis.mattered(),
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
    files: readonly FileCopy[],
    own?: readonly LedgerEntry[],
  ): { body: Squash['body']; cut: Turn[] } {
    const kept = new Set([...this.analysis.inheritedKept, ...chosen].filter((text) => text.trim()));
    const keptPrompts = kept.size > 0 ? this.analysis.copied.cut.filter((turn) => kept.has(promptLossText(turn))) : [];
    const { blocks, cut } = keptPrompts.length > 0 ? this.analysis.copyPrompts(keptPrompts) : this.analysis.copied;
    const keptFacts = [...kept].filter((text) => !keptPrompts.some((turn) => promptLossText(turn) === text));
    const { ledger, entries } = this.analysis.ledgerBeside(
      summary,
      [
        ...keptFacts.map((text) => this.analysis.keptBefore.get(text) ?? keptEntry(text, this.analysis.mattered())),
        ...files.map(contentEntry),
      ],
      own,
    );
    return {
      body: {
        prompts: blocks,
        callId,
        summary: summary.toWellFormed(),
        ledger,
        entries,
        kept: kept.size > 0 ? [...kept] : undefined,
      },
      cut,
    };
  }

  /** A summary may shorten a name, so a part of a known one counts. */
  private isKnown(name: string): boolean {
    if (!this.occurs.has(name))
      this.occurs.set(
        name,
        this.analysis.knownText.includes(name) || this.namesInRange().has(name) || occursIn(this.conversation, name),
      );
    return this.occurs.get(name)!;
  }

  /** Most names of a summary are among these, and then the recall index need not be built. */
  private namesInRange(): Set<string> {
    this.ownNames ??= this.analysis.scanner.mentioned(
      newest(this.conversation.turnsIn(this.range), SCANNED_TOKENS)
        .flatMap((turn) => passagesOf(turn).map(({ text }) => text))
        .join('\n'),
    );
    return this.ownNames;
  }
}
