// A range, analysed once, from which conclusions and loss reports are made for any summary.

import type { Estimator } from '../cache/estimate';
import { COMPACT_SCOPE, textOf } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { Author, Range, SquashEvent } from '../conversation/events';
import { conclusionMessages } from '../conversation/messages';
import type { Turn } from '../conversation/turn';
import { commandsOf } from './commands';
import { type ConclusionParts, conclusionText, keptPrompt } from './conclusion';
import { type DigestParts, digestParts, digestText, titleOf } from './digest';
import { inheritanceOf } from './earlier';
import { filesOf } from './files';
import { Ledger } from './ledger';
import { missingFrom, promptLossText, whatMattered } from './loss';
import { NameList, namesBefore } from './name-list';
import { rankNames } from './names';
import { newest, stepsOf, wordsOf } from './passages';
import { type CopiedPrompts, copyPrompts, keepsPrompt } from './prompts';
import { occursIn } from './recall';
import { roomFor } from './size';
import { mayBeList, TermScanner } from './terms';
import type { Loss, LossReport } from './types';

export { conclusionText, shrinkProblem } from './conclusion';

const LEDGER_WINDOW_SHARE = 0.1;
const DIGEST_SHARE = 0.52;
const MOST_NAME_SHARE = 0.6;
/** Names and findings come from this much of the newest text, which bounds the time on a history of any length. */
const ANALYSED_TOKENS = 500_000;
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
  private readonly estimator: Estimator;
  private readonly scanner: TermScanner;
  private readonly prompts: Turn[];
  private readonly keepsPrompt: boolean;
  private readonly copyPrompts: (alsoWhole: readonly Turn[]) => CopiedPrompts;
  private readonly copied: CopiedPrompts;
  private readonly ledger: Ledger;
  private readonly files: string[];
  private readonly names: NameList;
  private readonly nameRoom: number;
  private readonly inheritedKept: string[];
  private readonly mattered: Loss[];
  /** The names of the range and of its tools, a line each. */
  private readonly knownText: string;
  /** Whether a name occurs in the conversation, for those looked up so far. */
  private readonly occurs = new Map<string, boolean>();

  constructor(
    private readonly conversation: Conversation,
    { from, to }: Range,
    options: { window: number; estimator: Estimator; recallHint?: string },
  ) {
    const range = (this.range = { from, to });
    const estimator = (this.estimator = options.estimator);
    const scanner = (this.scanner = new TermScanner(conversation.start.cwd));
    const turns = conversation.turnsIn(range);
    const { summaries, orphans, kept } = inheritanceOf(conversation, range);
    const files = filesOf(turns);
    const commands = commandsOf(turns);
    const pins = [...conversation.pins.values()].filter(({ turn }) => from <= turn && turn <= to);
    const ledgerRoom = options.window * LEDGER_WINDOW_SHARE;
    this.inheritedKept = kept;
    this.files = [...new Set([...files.map(({ path }) => path), ...orphans.flatMap((squash) => squash.files)])];
    this.ledger = new Ledger(
      conversation,
      { range, turns, files, commands, pins, orphans },
      { ...options, fileRoom: ledgerRoom / 2 },
    );
    const bareLedger = this.ledger.text([], []);
    const bareTokens = estimator.text(bareLedger);

    this.keepsPrompt = keepsPrompt(conversation.turn(from));
    this.prompts = turns.filter(({ kind }) => kind === 'prompt');
    const pinned = pins.filter(({ text }) => text === undefined).map(({ turn }) => turn);
    this.copyPrompts = (alsoWhole) =>
      copyPrompts(this.prompts.slice(this.keepsPrompt ? 1 : 0), {
        whole: new Set([...pinned, ...alsoWhole.map(({ n }) => n)]),
        room: Math.max(ledgerRoom - bareTokens, ledgerRoom / 2),
        estimator,
      });
    this.copied = this.copyPrompts([]);

    const copiedText = [
      ...keptPrompt(conversation, from, this.keepsPrompt),
      textOf(this.copied.blocks),
      bareLedger,
    ].join('\n');
    const originalTokens = turns.reduce((sum, { tokens }) => sum + tokens, 0);
    const analysed = newest(turns, ANALYSED_TOKENS);
    const names = rankNames(analysed, scanner);
    const known = {
      copied: scanner.mentioned(copiedText),
      earlier: namesBefore(conversation, from, scanner),
      files: new Set(this.files),
    };
    const room = Math.min(roomFor(conversation, range, estimator.text(copiedText), originalTokens), ledgerRoom / 2);
    this.names = new NameList(names, known, estimator);
    this.parts = digestParts(analysed, summaries, room * DIGEST_SHARE, estimator);
    this.digest = digestText(this.parts).toWellFormed();
    // Names get some of the room that the digest leaves. It does not depend on the summary, so typing moves none out.
    this.nameRoom = Math.min(room - estimator.text(this.digest), room * MOST_NAME_SHARE);
    this.mattered = whatMattered({ turns: analysed, files, commands, names, scanner });
    const tools = new Set([COMPACT_SCOPE, ...turns.flatMap(stepsOf).map(({ call }) => call.tool)]);
    this.knownText = [...known.copied, ...names.map(({ text }) => text), ...tools].join('\n');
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
      tokens: this.estimator.blocks(blocks),
      promptBlocks: body.prompts.length,
      keepsPrompt: this.keepsPrompt,
      absorbs,
      files: this.files,
      body,
    };
  }

  loss(summary: string, kept?: string[]): LossReport {
    const { body, cut } = this.compose(summary, kept, '');
    return this.report({ ...this.range, keepsPrompt: this.keepsPrompt, body }, cut);
  }

  /** The loss of a conclusion of this range as it stands, such as one that Claude Code made. */
  lossOf(squash: SquashEvent): LossReport {
    const text = conclusionText(this.conversation, squash);
    return this.report(
      squash,
      this.prompts.filter((turn) => !text.includes(wordsOf(turn).trim())),
    );
  }

  private report(squash: ConclusionParts, cutPrompts: readonly Turn[]): LossReport {
    const named = new Set(
      this.scanner
        .scan(squash.body.summary)
        .filter((term) => !mayBeList(term))
        .map(({ text }) => text),
    );
    return {
      ...missingFrom(conclusionText(this.conversation, squash), this.mattered, cutPrompts, this.scanner),
      invented: [...named].slice(0, MOST_CHECKED_NAMES).filter((name) => !this.isKnown(name)),
    };
  }

  private compose(
    summary: string,
    chosen: readonly string[] = [],
    callId: string,
  ): { body: SquashEvent['body']; cut: Turn[] } {
    const kept = new Set([...this.inheritedKept, ...chosen].filter((text) => text.trim()));
    const keptPrompts = kept.size > 0 ? this.copied.cut.filter((turn) => kept.has(promptLossText(turn))) : [];
    const { blocks, cut } = keptPrompts.length > 0 ? this.copyPrompts(keptPrompts) : this.copied;
    const keptFacts = [...kept].filter((text) => !keptPrompts.some((turn) => promptLossText(turn) === text));
    const names = this.names.within(this.nameRoom, this.scanner.mentioned(summary));
    const ledger = this.ledger.text(names, keptFacts).toWellFormed();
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
      this.occurs.set(name, this.knownText.includes(name) || occursIn(this.conversation, name));
    return this.occurs.get(name)!;
  }

  /** A conversation that was continued from another can hold a call with the obvious id. */
  private freeCallId(id: number): string {
    const { turns, conclusions } = this.conversation;
    const isTaken = (callId: string): boolean =>
      conclusions.some(({ event }) => event.body.callId === callId) ||
      turns.some((turn) => turn.kind === 'reply' && turn.event.calls.some((call) => call.id === callId));
    let callId = `squash_${id}_${this.range.from}_${this.range.to}`;
    while (isTaken(callId)) callId += '_';
    return callId;
  }
}
