// Which of a range's names its ledger has room for.

import type { Estimator } from '../../models/estimate';
import { indexFrom } from '../../conversation/context';
import type { Conversation } from '../../conversation/conversation';
import type { Steps } from '../../conversation/long-work';
import type { Name } from './names';
import { passagesOf } from '../text/passages';
import { endingsOf, type TermScanner } from '../text/terms';

/** This many of the best names are listed with their files, even if the model can see them elsewhere. */
const LEADING_NAMES = 10;
const MOST_SIGNATURES = 3;
const LOOK_BACK_TOKENS = 200_000;

export class NameList {
  private readonly leading: Name[];
  private readonly others: Name[];

  /** `copied` is the rest of the conclusion, and `earlier` what the context says before it. */
  constructor(
    ranked: readonly Name[],
    private readonly known: { copied: ReadonlySet<string>; earlier: ReadonlySet<string>; files: ReadonlySet<string> },
    private readonly estimator: Estimator,
  ) {
    const leading = ranked.filter(({ isDefined, isUsed }) => isDefined && isUsed).slice(0, LEADING_NAMES);
    const signed = leading.filter(({ signature }) => signature).slice(0, MOST_SIGNATURES);
    this.leading = leading.map((name) => (signed.includes(name) ? name : { ...name, signature: undefined }));
    // A long name must be likelier than a short one to earn its room.
    const worth = ({ score, text }: Name): number => score - Math.log(text.length + 4);
    const others = ranked
      .filter((name) => isWorthListing(name) && !known.copied.has(name.text) && !leading.includes(name))
      .map((name) => ({ name, worth: worth(name) }))
      .sort((a, b) => b.worth - a.worth)
      .map(({ name }) => (name.signature ? { ...name, signature: undefined } : name));
    const isEarlier = ({ text }: Name): boolean => known.earlier.has(text);
    this.others = [
      ...others.filter((name) => !isEarlier(name)),
      ...others.filter((name) => isEarlier(name) && name.isUsed),
    ];
  }

  /** A name keeps its home only if that file is listed anyway, or the name is worth a line for it. */
  within(tokens: number, inSummary: ReadonlySet<string>): Name[] {
    const chosen = new Map<string, Name>();
    const homes = new Set(this.known.files);
    const endings = new Set<string>();
    let left = tokens;
    for (const name of [...this.leading, ...this.others.filter(({ text }) => !inSummary.has(text))]) {
      if (endings.has(name.text) || homes.has(name.text)) continue;
      const opensHome = name.home !== undefined && !homes.has(name.home) && name.isDefined && name.isUsed;
      left -= this.estimator.text(opensHome ? `\n- ${name.home}: ${name.text}` : ` ${name.text}`);
      if (name.signature) left -= this.estimator.text(`\n- ${name.signature}`);
      if (left < 0) break;
      const path = opensHome ? name.home! : name.text;
      if (opensHome) homes.add(path);
      for (const ending of opensHome ? [path, ...endingsOf(path)] : endingsOf(path)) {
        chosen.delete(ending);
        endings.add(ending);
      }
      chosen.set(name.text, name);
    }
    return [...chosen.values()].map((name) =>
      name.home && homes.has(name.home) ? name : { ...name, home: undefined },
    );
  }
}

/** What looks like a folder and was only seen, or only written once, is mostly a URL or a list with slashes. */
function isWorthListing({ kind, text, isUsed, occurrences }: Name): boolean {
  return kind === 'name' || /\.\w+$/.test(text) || (isUsed && occurrences > 1);
}

/** The names that the model will still see in the context before a turn. */
export function* namesBefore({ context }: Conversation, turn: number, scanner: TermScanner): Steps<Set<string>> {
  const before = context.slice(0, indexFrom(context, turn));
  const horizon = (before.at(-1)?.end ?? 0) - LOOK_BACK_TOKENS;
  const names = new Set<string>();
  for (const segment of before.filter(({ end, tokens }) => end - tokens >= horizon)) {
    const body = segment.kind === 'conclusion' ? segment.conclusion.squash.body : undefined;
    const texts = segment.kind === 'turn' ? passagesOf(segment.turn) : body!.prompts;
    for (const name of scanner.mentioned([...texts.map(({ text }) => text), body?.summary, body?.ledger].join('\n')))
      names.add(name);
    yield;
  }
  return names;
}
