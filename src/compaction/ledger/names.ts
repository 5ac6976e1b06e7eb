// Ranks the names and paths of a range by how likely the work is to need them again.

import type { Steps } from '../../conversation/long-work';
import type { Turn } from '../../conversation/turn';
import { type Passage, passagesOf } from '../text/passages';
import type { Term, TermScanner } from '../text/terms';

export interface Name extends Term {
  /** The last turn in which the user or the agent wrote it, or else the last that showed it. */
  turn: number;
  /** The file that defines it, or else the first that held it. */
  home: string | undefined;
  isDefined: boolean;
  /** The line that defines it, when an edit in the range wrote that line. */
  signature: string | undefined;
  /** The user or the agent wrote it, and it was not merely in some output. */
  isUsed: boolean;
  /** How often it stands in a prompt or in the agent's prose. */
  said: number;
  occurrences: number;
  /** Characters of the range up to its last sighting. */
  seenAt: number;
  score: number;
}

/** Log odds that a later call uses a name: a logistic fit on recorded conversations, rounded. */
const WEIGHTS = { used: 1.3, defined: 0.4, said: 0.5, occurrences: 0.3, age: -0.35 };
const AGE_UNIT = 2_000;

const DEFINITION =
  /\b(?:func(?: \([^)\n]{1,80}\))?|function|def|defp|class|interface|type|struct|enum|trait|fn|fun|const|var) ([A-Za-z_]\w{3,})/g;
const SEARCH_HIT = /^([\w@./-]+\.\w+)[:-]\d+[:-]/;
const LONGEST_SIGNATURE = 140;
const LONGEST_HIT_PREFIX = 240;

/** Most important first. */
export function* rankNames(turns: readonly Turn[], scanner: TermScanner): Steps<Name[]> {
  const names = new Map<string, Name>();
  let position = 0;
  for (const turn of turns) {
    for (const passage of passagesOf(turn)) {
      const { source, text, call } = passage;
      const file = fileOf(passage);
      const isUse = source !== 'output' && source !== 'note';
      position += text.length;
      for (const term of scanner.scanOnce(passage)) {
        let name = names.get(term.text);
        if (!name) names.set(term.text, (name = unseen(term)));
        name.occurrences++;
        name.seenAt = position;
        if (isUse && !call) name.said++;
        if (isUse || !name.isUsed) name.turn = turn.n;
        name.isUsed ||= isUse;
        if (term.kind === 'name') name.home ??= file;
      }
      if (call) noteDefinitions(passage, names, scanner);
      yield;
    }
  }
  for (const name of names.values()) {
    name.score =
      WEIGHTS.used * Number(name.isUsed) +
      WEIGHTS.defined * Number(name.isDefined) +
      WEIGHTS.said * Math.log1p(name.said) +
      WEIGHTS.occurrences * Math.log1p(name.occurrences) +
      WEIGHTS.age * Math.log1p((position - name.seenAt) / AGE_UNIT);
  }
  return [...names.values()].sort((a, b) => b.score - a.score);
}

function unseen({ kind, text }: Term): Name {
  return {
    kind,
    text,
    turn: 0,
    home: undefined,
    isDefined: false,
    signature: undefined,
    isUsed: false,
    said: 0,
    occurrences: 0,
    seenAt: 0,
    score: 0,
  };
}

/** The one file that this text comes from or goes into. */
function fileOf({ source, call }: Passage): string | undefined {
  const files = source === 'input' ? call?.writes : call?.reads;
  return files?.length === 1 ? files[0] : undefined;
}

function noteDefinitions(passage: Passage, names: Map<string, Name>, scanner: TermScanner): void {
  const { text, source } = passage;
  const file = fileOf(passage);
  for (const match of text.matchAll(DEFINITION)) {
    const name = names.get(match[1]!);
    if (!name) continue;
    const home = file ?? searchHitAt(text, match.index, scanner);
    // Plans and manuals quote code that lives elsewhere.
    if (!home || home.endsWith('.md')) continue;
    name.home = home;
    name.isDefined = true;
    if (source !== 'input') continue;
    const line = text.slice(match.index, match.index + LONGEST_SIGNATURE + 1).split('\n', 1)[0]!;
    const isWhole =
      line.length <= LONGEST_SIGNATURE && line[match[0].length] === '(' && line.includes(')', match[0].length);
    name.signature = isWhole && !/^test/i.test(name.text) ? line.replace(/(?: ?[{:]| do)\s*$/, '') : undefined;
  }
}

/** The file that a line of search output comes from. */
function searchHitAt(text: string, index: number, scanner: TermScanner): string | undefined {
  const before = text.slice(Math.max(0, index - LONGEST_HIT_PREFIX), index);
  const path = SEARCH_HIT.exec(before.slice(before.lastIndexOf('\n') + 1))?.[1];
  return path && scanner.relative(path);
}
