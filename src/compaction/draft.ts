// A range, analysed once, from which conclusions and loss reports are made for any summary.

import type { Estimator } from '../cache/estimate';
import { textOf } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { Author, Range, SquashEvent } from '../conversation/events';
import { formatTokens, oneLine } from '../conversation/format';
import { covers } from '../conversation/history';
import { conclusionMessages } from '../conversation/messages';
import { formatRange, rangeTokens } from '../conversation/range';
import type { Turn } from '../conversation/turn';
import { commandsOf } from './commands';
import { digestOf } from './digest';
import { filesOf } from './files';
import { Ledger } from './ledger';
import { missingFrom, whatMattered } from './loss';
import { type Name, rankNames } from './names';
import { wordsOf } from './passages';
import { type CopiedPrompts, copyPrompts, keepsPrompt } from './prompts';
import { occursIn } from './recall';
import { roomBeside } from './size';
import { TermScanner } from './terms';
import type { Loss, LossReport } from './types';

const LEDGER_WINDOW_SHARE = 0.1;
const DIGEST_SHARE = 0.55;
/** These are listed with their files even when the summary has them too. */
const LEADING_NAMES = 10;
/** Names and findings come from this much of the newest text, which bounds the time on a history of any length. */
const ANALYSED_TOKENS = 700_000;
/** A squash that frees less costs more in cache than it can give back, and invites another. */
const LEAST_FREED_TOKENS = 200;
const LEAST_FREED_SHARE = 0.1;
const TITLE_LENGTH = 100;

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
  readonly range: Range;
  private readonly estimator: Estimator;
  private readonly scanner: TermScanner;
  private readonly turns: Turn[];
  private readonly keepsPrompt: boolean;
  private readonly prompts: CopiedPrompts;
  private readonly ledger: Ledger;
  private readonly files: string[];
  /** Those that the prompts and the rest of the ledger do not hold. */
  private readonly names: Name[];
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
    const turns = (this.turns = conversation.turnsIn(range));
    const ledgerRoom = options.window * LEDGER_WINDOW_SHARE;
    this.scanner = new TermScanner(conversation.start.cwd);
    this.keepsPrompt = keepsPrompt(conversation.turn(from));

    const files = filesOf(turns);
    const commands = commandsOf(turns);
    const pins = [...conversation.pins.values()].filter(({ turn }) => from <= turn && turn <= to);
    this.files = files.map(({ path }) => path);
    this.ledger = new Ledger(
      conversation,
      { range, turns, files, commands, pins },
      { ...options, fileRoom: ledgerRoom / 2 },
    );
    const bareLedger = this.ledger.text([], []);
    const bareTokens = estimator.text(bareLedger);
    this.prompts = copyPrompts(
      turns.filter((turn) => turn.kind === 'prompt' && !(this.keepsPrompt && turn.n === from)),
      {
        pinned: new Set(pins.filter(({ text }) => text === undefined).map(({ turn }) => turn)),
        room: Math.max(ledgerRoom - bareTokens, ledgerRoom / 2),
        estimator,
      },
    );

    const promptText = [...keptPrompt(conversation, from, this.keepsPrompt), textOf(this.prompts.blocks)].join('\n');
    const originalTokens = turns.reduce((sum, { tokens }) => sum + tokens, 0);
    const room = roomBeside(estimator.text(promptText) + bareTokens, originalTokens);
    const analysed = newest(turns, ANALYSED_TOKENS);
    const names = rankNames(analysed, this.scanner);
    const held = this.scanner.mentioned(`${promptText}\n${bareLedger}`);
    this.names = names.filter(({ text }) => !held.has(text));
    this.digest = digestOf(analysed, room * DIGEST_SHARE, estimator);
    this.nameRoom = room * (1 - DIGEST_SHARE);
    this.mattered = whatMattered({ turns: analysed, files, commands, names });
    this.occurs = new Map(names.map(({ text }) => [text, true]));
    this.inheritedKept = conversation.conclusions
      .filter((conclusion) => covers(range, conclusion) && !covers(conclusion, range))
      .flatMap(({ event }) => event.body.kept ?? []);
  }

  /** A blank summary gives the digest, so that no conclusion is left without one. */
  squash({ summary, author, at, kept, reason, callId, absorbs }: SquashParts): SquashEvent {
    const id = this.conversation.nextId;
    const body = this.body(summary.trim() ? summary : this.digest, kept, callId ?? this.freeCallId(id));
    const blocks = conclusionMessages({ ...this.range, body }).flatMap(({ content }) => content);
    return {
      type: 'squash',
      at,
      id,
      ...this.range,
      author: summary.trim() ? author : 'digest',
      title: oneLine(body.summary.replace(/^[\s#*>-]+/, '').split('\n', 1)[0]!, TITLE_LENGTH).toWellFormed(),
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
    return this.lossOf({ ...this.range, keepsPrompt: this.keepsPrompt, body: this.body(summary, kept, '') });
  }

  /** The loss of a conclusion of this range as it stands, such as one that Claude Code made. */
  lossOf(squash: ConclusionParts): LossReport {
    const text = conclusionText(this.conversation, squash);
    const isOurs = squash.body.prompts === this.prompts.blocks;
    const cut = isOurs
      ? this.prompts.cut
      : this.turns.filter((turn) => turn.kind === 'prompt' && !text.includes(wordsOf(turn).trim()));
    const isWholeIn = (turn: Turn): boolean => text.includes(wordsOf(turn));
    const named = new Set(this.scanner.scan(squash.body.summary).map((term) => term.text));
    return {
      ...missingFrom(
        text,
        this.mattered,
        isOurs && squash.body.kept ? cut.filter((turn) => !isWholeIn(turn)) : cut,
        this.scanner,
      ),
      invented: [...named].filter((name) => !this.isKnown(name)),
    };
  }

  private body(summary: string, chosen: readonly string[] = [], callId: string): SquashEvent['body'] {
    const kept = [...new Set([...this.inheritedKept, ...chosen])].filter((text) => text.trim());
    const inSummary = this.scanner.mentioned(summary);
    const names: Name[] = [];
    let left = this.nameRoom;
    for (const [index, name] of this.names.entries()) {
      if (inSummary.has(name.text) && !(index < LEADING_NAMES && name.home)) continue;
      left -= this.estimator.text(` ${name.text}`);
      if (left < 0) break;
      names.push(name);
    }
    return {
      prompts: this.prompts.blocks,
      callId,
      summary: summary.toWellFormed(),
      ledger: this.ledger.text(names, kept).toWellFormed(),
      kept: kept.length > 0 ? kept : undefined,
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
