// Ranks the names and paths of a range by how much the work turned on them.

import type { Turn } from '../conversation/turn';
import { type Passage, passagesOf } from './passages';
import type { Term, TermScanner } from './terms';

export interface Name extends Term {
  /** The last turn in which the user or the agent wrote it, or else the last that showed it. */
  turn: number;
  /** The file that defines it, or else one that holds it. */
  home: string | undefined;
  isDefined: boolean;
  /** The user or the agent wrote it, and it was not merely in some output. */
  isUsed: boolean;
  score: number;
  evidence: Record<Evidence, number>;
  lastPassage: Passage | undefined;
}

type Evidence = 'said' | 'edited' | 'typed' | 'read' | 'shown';

const DEFINITION =
  /\b(?:func(?: \([^)\n]{1,80}\))?|function|def|defp|class|interface|type|struct|enum|trait|fn|fun|const|var) ([A-Za-z_]\w{3,})/g;
const SEARCH_HIT = /^([\w@./-]+\.\w+)[:-]\d+[:-]/;

/** Most important first. */
export function rankNames(turns: readonly Turn[], scanner: TermScanner): Name[] {
  const names = new Map<string, Name>();
  for (const turn of turns) {
    for (const passage of passagesOf(turn)) {
      const evidence = evidenceOf(passage);
      const file = fileOf(passage);
      const isUse = evidence !== 'read' && evidence !== 'shown';
      for (const term of scanner.scan(passage.text)) {
        let name = names.get(term.text);
        if (!name) names.set(term.text, (name = newName(term)));
        if (name.lastPassage === passage) continue;
        name.lastPassage = passage;
        name.evidence[evidence] += 1;
        if (isUse || !name.isUsed) name.turn = turn.n;
        name.isUsed ||= isUse;
        if (term.kind === 'name') name.home ??= file;
      }
      if (passage.call) noteDefinitions(passage.text, file, names);
    }
  }
  for (const name of names.values()) {
    const { said, edited, typed, read, shown } = name.evidence;
    name.score = 3 * Math.log1p(said) + 2 * Math.log1p(edited + typed) + Math.log1p(read + shown);
  }
  return [...names.values()].sort((a, b) => b.score - a.score);
}

function newName({ kind, text }: Term): Name {
  const evidence = { said: 0, edited: 0, typed: 0, read: 0, shown: 0 };
  return {
    kind,
    text,
    turn: 0,
    home: undefined,
    isDefined: false,
    isUsed: false,
    score: 0,
    evidence,
    lastPassage: undefined,
  };
}

function evidenceOf({ source, call }: Passage): Evidence {
  if (source === 'prompt' || source === 'prose') return 'said';
  if (source === 'input') return call?.kind === 'edit' ? 'edited' : 'typed';
  return call?.kind === 'read' ? 'read' : 'shown';
}

/** The one file that this text comes from or goes into. */
function fileOf({ source, call }: Passage): string | undefined {
  const files = source === 'input' ? call?.writes : call?.reads;
  return files?.length === 1 ? files[0] : undefined;
}

function noteDefinitions(text: string, file: string | undefined, names: Map<string, Name>): void {
  for (const match of text.matchAll(DEFINITION)) {
    const name = names.get(match[1]!);
    if (!name) continue;
    const before = text.slice(Math.max(0, match.index - 200), match.index);
    const home = file ?? SEARCH_HIT.exec(before.slice(before.lastIndexOf('\n') + 1))?.[1];
    name.home = home ?? name.home;
    name.isDefined = true;
  }
}
