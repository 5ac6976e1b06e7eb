// All that a conclusion of a range needs and that does not depend on its summary.

import type { Estimator } from '../models/estimate';
import { COMPACT_SCOPE, textOf } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { Range } from '../conversation/parts';
import type { Steps } from '../conversation/long-work';
import type { Turn } from '../conversation/turn';
import { commandsOf } from './ledger/command-facts';
import { keptPrompt } from './conclusion-text';
import { type DigestParts, digestParts, digestText } from './digest/digest';
import { inheritanceOf } from './inheritance';
import { filesOf } from './ledger/file-facts';
import { Ledger } from './ledger/ledger';
import { whatMattered } from './loss/loss';
import { NameList, namesBefore } from './ledger/name-list';
import { rankNames } from './ledger/names';
import { callsOf, newest } from './text/passages';
import { type CopiedPrompts, copyPrompts, keepsPrompt } from './ledger/copied-prompts';
import { roomFor } from './expected-size';
import { TermScanner } from './text/terms';
import type { Loss } from './loss/loss-report';

const LEDGER_WINDOW_SHARE = 0.1;
const DIGEST_SHARE = 0.52;
const MOST_NAME_SHARE = 0.6;
/** Names and findings come from this much of the newest text, which bounds the time on a history of any length. */
const ANALYSED_TOKENS = 500_000;

export interface DraftOptions {
  window: number;
  estimator: Estimator;
}

export interface Analysis {
  digest: string;
  parts: DigestParts;
  scanner: TermScanner;
  prompts: Turn[];
  keepsPrompt: boolean;
  copyPrompts: (alsoWhole: readonly Turn[]) => CopiedPrompts;
  copied: CopiedPrompts;
  ledger: Ledger;
  files: string[];
  names: NameList;
  nameRoom: number;
  inheritedKept: string[];
  mattered: Loss[];
  /** The names of the range and of its tools, a line each. */
  knownText: string;
}

export function* analyse(
  conversation: Conversation,
  range: Range,
  { window, estimator }: DraftOptions,
): Steps<Analysis> {
  const { from, to } = range;
  const { start } = conversation;
  const scanner = conversation.reader(TermScanner);
  const turns = conversation.turnsIn(range);
  const { summaries, orphans, kept } = inheritanceOf(conversation, range);
  const fileFacts = filesOf(turns, start.cwd);
  yield;
  const commands = commandsOf(turns);
  yield;
  const pins = [...conversation.pins.values()].filter(({ turn }) => from <= turn && turn <= to);
  const ledgerRoom = window * LEDGER_WINDOW_SHARE;
  const files = [...new Set([...fileFacts.map(({ path }) => path), ...orphans.flatMap((squash) => squash.files)])];
  const ledger = new Ledger(
    conversation,
    { range, turns, files: fileFacts, commands, pins, orphans },
    { estimator, fileRoom: ledgerRoom / 2 },
  );
  const bareLedger = ledger.text([], []);
  const bareTokens = estimator.text(bareLedger);
  yield;

  const keeps = keepsPrompt(conversation.turn(from));
  const prompts = turns.filter(({ kind }) => kind === 'prompt');
  const pinned = pins.filter(({ text }) => text === undefined).map(({ turn }) => turn);
  const copy = (alsoWhole: readonly Turn[]): CopiedPrompts =>
    copyPrompts(prompts.slice(keeps ? 1 : 0), {
      whole: new Set([...pinned, ...alsoWhole.map(({ n }) => n)]),
      orphans,
      room: Math.max(ledgerRoom - bareTokens, ledgerRoom / 2),
      estimator,
    });
  const copied = copy([]);
  const copiedText = [...keptPrompt(conversation, from, keeps), textOf(copied.blocks), bareLedger].join('\n');
  yield;

  const analysed = newest(turns, ANALYSED_TOKENS);
  const ranked = yield* rankNames(analysed, scanner);
  const known = {
    copied: scanner.mentioned(copiedText),
    earlier: yield* namesBefore(conversation, from, scanner),
    files: new Set(files),
  };
  const originalTokens = turns.reduce((sum, { tokens }) => sum + tokens, 0);
  const room = Math.min(roomFor(conversation, range, estimator.text(copiedText), originalTokens), ledgerRoom / 2);
  const names = new NameList(ranked, known, estimator);
  const parts = yield* digestParts(analysed, summaries, room * DIGEST_SHARE, estimator);
  const digest = digestText(parts).toWellFormed();
  yield;
  const mattered = whatMattered({ turns: analysed, files: fileFacts, commands, names: ranked, scanner });
  yield;
  const tools = new Set([COMPACT_SCOPE, ...turns.flatMap(callsOf).map(({ call }) => call.tool)]);
  return {
    digest,
    parts,
    scanner,
    prompts,
    keepsPrompt: keeps,
    copyPrompts: copy,
    copied,
    ledger,
    files,
    names,
    // Names get some of the room that the digest leaves. It does not depend on the summary, so typing moves none out.
    nameRoom: Math.min(room - estimator.text(digest), room * MOST_NAME_SHARE),
    inheritedKept: kept,
    mattered,
    knownText: [...known.copied, ...ranked.map(({ text }) => text), ...tools].join('\n'),
  };
}
