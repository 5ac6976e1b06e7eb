// A range, analysed once, from which conclusions and loss reports are made for any summary.

import type { Estimator } from '../cache/estimate';
import { textOf } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { Author, Range, SquashEvent } from '../conversation/events';
import { formatTokens } from '../conversation/format';
import { covers } from '../conversation/history';
import { conclusionMessages } from '../conversation/messages';
import { formatRange, rangeTokens } from '../conversation/range';
import type { Turn } from '../conversation/turn';
import { commandsOf } from './commands';
import { type DigestParts, digestParts, digestText, titleOf } from './digest';
import { inheritanceOf } from './earlier';
import { filesOf } from './files';
import { Ledger } from './ledger';
import { missingFrom, promptLossText, whatMattered } from './loss';
import { NameList, namesBefore } from './name-list';
import { rankNames } from './names';
import { wordsOf } from './passages';
import { type CopiedPrompts, copyPrompts, keepsPrompt } from './prompts';
import { occursIn } from './recall';
import { roomFor } from './size';
import { TermScanner } from './terms';
import type { Loss, LossReport } from './types';

const LEDGER_WINDOW_SHARE = 0.1;
const DIGEST_SHARE = 0.62;
/** Names and findings come from this much of the newest text, which bounds the time on a history of any length. */
const ANALYSED_TOKENS = 700_000;
/** A squash that frees less costs more in cache than it can give back, and invites another. */
const LEAST_FREED_TOKENS = 200;
const LEAST_FREED_SHARE = 0.1;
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
  /** Whether a name occurs in the conversation, for those looked up so far. */
  private readonly occurs: Map<string, boolean>;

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
    this.nameRoom = Math.min(room - estimator.text(this.digest), room / 2);
    this.mattered = whatMattered({ turns: analysed, files, commands, names, scanner });
    this.occurs = new Map([...known.copied, ...names.map(({ text }) => text)].map((text) => [text, true]));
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
    const named = new Set(this.scanner.scan(squash.body.summary).map(({ text }) => text));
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

  private isKnown(name: string): boolean {
    if (!this.occurs.has(name)) this.occurs.set(name, occursIn(this.conversation, name));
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

type ConclusionParts = Pick<SquashEvent, 'from' | 'keepsPrompt' | 'body'>;

/** All the text that the model sees in place of the range. */
export function conclusionText(conversation: Conversation, { from, keepsPrompt, body }: ConclusionParts): string {
  const prompts = [...keptPrompt(conversation, from, keepsPrompt), ...body.prompts.map(({ text }) => text)];
  return [...prompts, body.summary, body.ledger].filter(Boolean).join('\n\n');
}

/** Why this squash is not worth applying, or undefined if it is. An edit of a conclusion may grow it. */
export function shrinkProblem(conversation: Conversation, squash: SquashEvent): string | undefined {
  const existing = conversation.conclusionAt(squash.from);
  const isSameRange = existing !== undefined && covers(existing, squash);
  const isEdit = isSameRange && squash.author !== 'agent';
  const turns = `Turns ${formatRange(squash)}`;
  if (
    isSameRange &&
    existing.event.body.summary === squash.body.summary &&
    existing.event.body.ledger === squash.body.ledger
  )
    return `${turns} are already squashed into this very conclusion. Change the summary, or choose a longer range.`;
  const before = isEdit
    ? conversation.turnsIn(squash).reduce((sum, { tokens }) => sum + tokens, 0)
    : rangeTokens(conversation, squash);
  const after = squash.tokens + (squash.keepsPrompt ? conversation.turn(squash.from)!.tokens : 0);
  if (before - after >= Math.max(LEAST_FREED_TOKENS, before * LEAST_FREED_SHARE)) return undefined;
  const state = isSameRange && !isEdit ? 'are already squashed, to' : 'take';
  const gain = after >= before ? 'would not shrink the context' : 'would free too little';
  return `${turns} ${state} ${formatTokens(before)} tokens and this conclusion takes ${formatTokens(after)}, so the squash ${gain}. Choose a longer range, or shorten the summary.`;
}

function keptPrompt(conversation: Conversation, from: number, isKept: boolean): string[] {
  const turn = conversation.turn(from);
  return isKept && turn ? [wordsOf(turn), ...turn.notes.map((note) => note.body.text)] : [];
}

function newest(turns: readonly Turn[], tokens: number): Turn[] {
  let left = tokens;
  return turns.slice(
    Math.max(
      0,
      turns.findLastIndex((turn) => (left -= turn.tokens) < 0),
    ),
  );
}
