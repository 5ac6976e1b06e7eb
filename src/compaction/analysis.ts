// All that a conclusion of a range needs and that does not depend on its summary.

import type { Estimator } from '../models/estimate';
import { COMPACT_SCOPE, textOf } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { LedgerEntry } from '../conversation/cuts';
import { covers } from '../conversation/history';
import type { Range } from '../conversation/parts';
import type { Steps } from '../conversation/long-work';
import { isAnswer, type Turn } from '../conversation/turn';
import { keptPrompt } from './conclusion-text';
import { digestOf } from './digest/digest';
import { sourcesOf } from './digest/sources';
import { CHARACTERS_PER_TOKEN, oldIn, roomFor } from './expected-size';
import { carriedEntries, inheritanceOf, isOrphan } from './inheritance';
import { afterPrompt } from './ledger/agenda';
import type { Check } from './ledger/check-results';
import { type CopiedPrompts, copyPrompts, keepsPrompt, WHOLE_PROMPT_LENGTH } from './ledger/copied-prompts';
import { ledgerText, merged, within } from './ledger/ledger';
import { ANALYSED_TOKENS } from './ledger/range-state';
import { nameEntries, writtenNames } from './ledger/written-names';
import { whatMattered } from './loss/loss';
import type { Loss } from './loss/loss-report';
import { NotableTurns } from './notable-turns';
import { callsOf, newest, wordsOf } from './text/passages';
import { TermScanner } from './text/terms';
import { mergedState } from './thinning/merged-state';
import { recentStart, stretchesAround } from './thinning/old-conclusions';
import { OldPrompts } from './thinning/old-prompts';

const LEDGER_WINDOW_SHARE = 0.1;
const NAME_SHARE = 0.12;
const MOST_NAME_SHARE = 0.22;
/** Exchanges are not cut for the digest's room, but a squash must still shrink its range. */
const EXCHANGE_SHARE = 0.2;
/** An answer that more work has followed is kept whole up to this length. */
const PASSED_ANSWER_LENGTH = 2_000;

export interface DraftOptions {
  window: number;
  estimator: Estimator;
}

export interface Analysis {
  isThinned: boolean;
  digest: string;
  headline: string | undefined;
  closingQuestion: string;
  scanner: TermScanner;
  prompts: Turn[];
  keepsPrompt: boolean;
  copyPrompts: (alsoWhole: readonly Turn[]) => CopiedPrompts;
  copied: CopiedPrompts;
  /** Those that every conclusion of the range has. */
  entries: LedgerEntry[];
  ledgerBeside: (
    summary: string,
    kept: readonly LedgerEntry[],
    own?: readonly LedgerEntry[],
  ) => { ledger: string; entries: LedgerEntry[] };
  files: string[];
  checks: Check[];
  inheritedKept: string[];
  /** The kept items of old conclusions in their sentences, which are not read from the turns again. */
  keptBefore: ReadonlyMap<string | undefined, LedgerEntry>;
  /** Worked out when first asked for. */
  mattered(): Loss[];
  /** Text whose names are known without a search. */
  knownText: string;
}

export function* analyse(
  conversation: Conversation,
  range: Range,
  { window, estimator }: DraftOptions,
): Steps<Analysis> {
  const scanner = conversation.reader(TermScanner);
  const spoken = conversation.reader(NotableTurns).in('spoken', range);
  const prompts = spoken.filter(({ kind }) => kind === 'prompt');
  const old = oldIn(conversation, range);
  const read = stretchesAround(range, old).flatMap((stretch) => conversation.turnsIn(stretch));
  const { summaries, orphans, kept } = inheritanceOf(conversation, range, old);
  const state = yield* mergedState(conversation, range, old);
  const { files, checks } = state;
  const ledgerRoom = window * LEDGER_WINDOW_SHARE;
  const lastPrompt = prompts.at(-1)?.n ?? 0;
  const unmerged = orphans.filter((orphan) => !old.some((each) => covers(each, orphan)));
  const carried = unmerged.flatMap((each) =>
    carriedEntries(each).map((entry) => (each.to < lastPrompt ? afterPrompt(entry) : entry)),
  );
  const entries = within(merged([...carried, ...state.entries]), ledgerRoom / 2, estimator);
  const bareLedger = ledgerText(conversation, range, entries);
  yield;

  const keeps = keepsPrompt(conversation.turn(range.from));
  const pinned = entries.flatMap(({ kind, key }) => (kind === 'pin' && key) || []);
  const promptRoom = Math.max(ledgerRoom - estimator.text(bareLedger), ledgerRoom / 2);
  // The work that the range ends with may rest on its prompts, whichever conclusion holds them.
  const recentFrom =
    old.length > 0 && !old.some((each) => isOrphan(conversation, each))
      ? Math.min(recentStart(conversation, range), lastPrompt)
      : Infinity;
  const copy = (alsoWhole: readonly Turn[]): CopiedPrompts =>
    copyPrompts(spoken.slice(Number(keeps)), {
      to: range.to,
      pinned: [...pinned, ...alsoWhole.map(wordsOf)],
      hasFirst: !keeps,
      orphans,
      old: old.map(({ from, to }) => ({ from, to: Math.min(to, recentFrom - 1) })),
      thinner: conversation.reader(OldPrompts),
      room: promptRoom,
      estimator,
    });
  const copied = copy([]);
  const copiedText = [...keptPrompt(conversation, range.from, keeps), textOf(copied.blocks), bareLedger].join('\n');
  yield;

  const analysed = newest(read, ANALYSED_TOKENS);
  const steps = analysed.flatMap(callsOf);
  const written = writtenNames(steps, files);
  const sources = sourcesOf(analysed, summaries, old);
  yield;
  const originalTokens = read.reduce((sum, { tokens }) => sum + tokens, 0);
  const room = Math.min(roomFor(conversation, range, estimator.text(copiedText), originalTokens, old), ledgerRoom / 2);
  const mostTokens = Math.max(room, Math.min(originalTokens * EXCHANGE_SHARE, ledgerRoom / 2));
  const answerLength = Math.min(
    isAnswer(conversation.turn(range.to)) ? WHOLE_PROMPT_LENGTH : PASSED_ANSWER_LENGTH,
    (mostTokens * CHARACTERS_PER_TOKEN) / 2,
  );
  const digest = yield* digestOf(
    sources,
    { tokens: room * (written.length > 0 ? 1 - NAME_SHARE : 1), mostTokens, answerLength },
    estimator,
  );
  // It does not depend on the summary, so typing moves no name out.
  const nameRoom = Math.min(Math.max(room - estimator.text(digest.text), room * NAME_SHARE), room * MOST_NAME_SHARE);
  // They are not shown, but a later merge must know that these turns ended what an earlier ledger lists.
  const endings = state.entries.filter(({ kind, text }) => !text && kind !== 'todo');
  let mattered: Loss[] | undefined;
  yield;
  return {
    isThinned: old.length > 0,
    digest: digest.text,
    headline: digest.headline,
    closingQuestion: digest.closingQuestion,
    scanner,
    prompts,
    keepsPrompt: keeps,
    copyPrompts: copy,
    copied,
    entries,
    ledgerBeside: (summary, keptEntries, own = entries) => {
      const names = nameEntries(written, `${copiedText}\n${summary}`, nameRoom, estimator);
      const all = merged([...own, ...digest.exchangesBeside(summary), ...keptEntries, ...names]);
      return { ledger: ledgerText(conversation, range, all), entries: [...endings, ...all] };
    },
    files: [
      ...new Set([
        ...files.map(({ path }) => path),
        ...unmerged.flatMap((squash) => squash.files),
        ...listedFiles(entries),
      ]),
    ],
    checks,
    inheritedKept: kept,
    keptBefore: new Map(
      old.flatMap(({ body }) => body.entries!.filter(({ kind }) => kind === 'kept')).map((entry) => [entry.key, entry]),
    ),
    mattered: () =>
      (mattered ??= whatMattered(
        {
          ranked: digest.ranked,
          checks,
          files,
          written: written.map(({ kind, text, turn }) => ({ kind, text, turn })),
        },
        scanner,
      )),
    knownText: [
      copiedText,
      ...files.map(({ path }) => path),
      COMPACT_SCOPE,
      ...new Set(steps.map(({ call }) => call.tool)),
    ].join('\n'),
  };
}

function listedFiles(entries: readonly LedgerEntry[]): string[] {
  return entries.flatMap(({ kind, key }) => ((kind === 'changed' || kind === 'read') && key) || []);
}
