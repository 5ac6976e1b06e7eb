// What a squash takes over from the conclusions that it covers. All else is rebuilt from the original turns.

import { COMPACT_SCOPE } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import type { LedgerEntry, Squash } from '../conversation/cuts';
import { covers, squashesOf } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { PINNED_PROMPT } from './ledger/pins';
import { opening } from './text/quoting';

const OLD_LEDGER_LENGTH = 6_000;
/** In a ledger of format 1, all that the user asked to keep comes after one of these lines. */
const OLD_KEPT_PART = /^(?:Notes from the host on these turns|Pinned by the user|Kept from the turns):$/m;

export interface Inheritance {
  /** Summaries that code cannot make again. */
  summaries: Squash[];
  /** Conclusions that were written into a transcript without their turns, so that only their ledger knows the facts. */
  orphans: Squash[];
  kept: string[];
}

/** The `old` conclusions speak for all that they merged, except for what the user wrote. */
export function inheritanceOf(conversation: Conversation, range: Range, old: readonly Squash[] = []): Inheritance {
  const covered = conversation.conclusions.filter((each) => covers(range, each)).map(({ squash }) => squash);
  const all = lineageOf(conversation, covered);
  const orphans = all.filter((squash) => isOrphan(conversation, squash));
  const written = all.filter((squash) => {
    if (old.some((each) => covers(each, squash))) return false;
    return orphans.includes(squash) || (squash.author !== 'digest' && !covers(squash, range));
  });
  const usersOld = all.filter(
    (squash) => squash.author === 'user' && old.some((each) => each.id > squash.id && covers(each, squash)),
  );
  return {
    summaries: [...old, ...outermost(usersOld), ...outermost(written)],
    orphans: orphans.filter((squash, index) => !orphans.slice(index + 1).some((inner) => covers(squash, inner))),
    // When a conclusion is edited, its own kept items come from the caller, who may have dropped some.
    kept: covered.filter((squash) => !covers(squash, range)).flatMap(({ body }) => body.kept ?? []),
  };
}

function outermost(newestFirst: readonly Squash[]): Squash[] {
  const found: Squash[] = [];
  for (const squash of newestFirst) if (!found.some((outer) => covers(outer, squash))) found.push(squash);
  return found;
}

/** The conclusions, then those that they superseded, newest first. */
function lineageOf({ history }: Conversation, squashes: readonly Squash[]): Squash[] {
  const lineage = new Set(squashes);
  for (let step = history.undo; step && lineage.size > 0; step = step.next) {
    const { cause, layout } = step;
    for (const later of squashesOf(cause).filter((each) => lineage.has(each)))
      for (const each of layout.conclusions) if (covers(later, each)) lineage.add(each.squash);
  }
  return [...lineage];
}

export function isOrphan(conversation: Conversation, squash: Squash): boolean {
  const last = conversation.turn(squash.to);
  // A merge asks this of all that it has superseded, so the last turn's head comes first and the range last.
  return (
    last?.kind === 'reply' &&
    last.event.calls.some(({ tool, id }) => tool === COMPACT_SCOPE && id === squash.body.callId) &&
    conversation.turnsIn(squash).every((turn) => turn.kind === 'prompt' || turn === last)
  );
}

/** What the ledger of an orphan still tells. Its turns had other numbers, and later ones may have changed the state. */
export function carriedEntries({ body, files }: Squash): LedgerEntry[] {
  const read = files.map((path): LedgerEntry => ({ kind: 'read', key: path, text: `${path} (or changed)` }));
  const entries = body.entries ?? entriesInText(body);
  const listed = new Set(entries.map(({ key }) => key));
  return [...read.filter(({ key }) => !listed.has(key)), ...entries]
    .filter(({ kind }) => kind !== 'names' && kind !== 'last' && kind !== 'content' && kind !== 'thinned')
    .map((entry) => ({ ...entry, since: undefined, isEarlier: true }));
}

function entriesInText({ ledger, prompts }: Squash['body']): LedgerEntry[] {
  const split = OLD_KEPT_PART.exec(ledger)?.index ?? ledger.length;
  const pinnedPrompts = prompts.flatMap(({ text }): LedgerEntry[] => {
    const [label, turn] = /\n\[turn (\d+)\]$/.exec(text) ?? [];
    return label && ledger.includes(`Turn ${turn}: user, whole above`)
      ? [{ kind: 'pin', key: text.slice(0, -label.length), text: PINNED_PROMPT, turn: Number(turn) }]
      : [];
  });
  return [
    {
      kind: 'older',
      text: 'An older ledger, as it read then',
      quote: opening(ledger.slice(0, split), OLD_LEDGER_LENGTH),
    },
    ...(split < ledger.length
      ? [{ kind: 'pin' as const, text: 'From an older ledger', quote: ledger.slice(split) }]
      : []),
    ...pinnedPrompts,
  ];
}
