// Finds the names and paths in a text, by their shape.

import type { Conversation } from '../../conversation/conversation';

export interface Term {
  kind: 'name' | 'path';
  text: string;
}

/** A whole run of the characters that names and paths have, unless it is a plain word or a number. */
const RUN = /(?<![\w@~./\\-])(?!(?:[A-Z]?[a-z]+\.?|\d+)(?![\w@~./\\-]))[\w@~./\\-]{4,}/g;
/** Longer runs are encoded data. */
const LONGEST_RUN = 200;
const LONGEST_NAME = 80;
const FILE_NAME =
  /[\w-]\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kts?|swift|c|h|cc|cpp|hpp|cs|php|exs?|heex|erl|scala|dart|lua|zig|sh|ps1|sql|html|s?css|vue|svelte|mdx?|rst|txt|jsonl?|ya?ml|toml|xml|ini|cfg|conf|lock|mod|proto|tf|gradle|ipynb|csv|log|png|svg)$/;
const LONG_PATH = /\w\/[\w.@-]+\/[\w.@-]|^[.~]{0,2}\/[\w.-]+\/\w|\w\/[\w-]+\.[a-z]\w{0,7}$/;
const COMPOUND_NAME = /[a-z][A-Z]|\d[A-Z][a-z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_+[A-Za-z\d]/;
const ENCODED = /(?:\d[A-Za-z]+){4}|^toolu_/;
const FLAG = /^--[a-z\d]+-[a-z\d-]+$/;
/** What stands before a path in a diff, a URL, a mention or an ellipsis. */
const PATH_PREFIX = /^(?:[ab]\/|\.\/|\/\/|\.{3,}\/?|[@-]+(?=[^/]*$))/;
const ESCAPE = /\\+[nrt]?/;

/** Remembers how each run of characters splits, since most of them recur. */
export class TermScanner {
  private readonly known = new Map<string, Term[]>();
  private readonly root: string;
  private readonly isWindows: boolean;

  constructor({ start: { cwd } }: Conversation) {
    this.isWindows = /^[A-Za-z]:|^\\/.test(cwd);
    this.root = `${cwd
      .replaceAll('\\', '/')
      .replace(/^[A-Za-z]:/, '')
      .replace(/\/$/, '')}/`;
  }

  /** In order, with repeats. Paths inside the working folder are relative to it. */
  scan(text: string): Term[] {
    const found: Term[] = [];
    for (const run of text.match(RUN) ?? []) {
      let terms = this.known.get(run);
      if (!terms) this.known.set(run, (terms = this.split(run)));
      for (const term of terms) found.push(term);
    }
    return found;
  }

  /** All that a reader of the text knows of: its terms, and the shorter ways to write its paths. */
  mentioned(text: string): Set<string> {
    const texts = new Set<string>();
    for (const term of this.scan(text)) {
      texts.add(term.text);
      if (term.kind === 'path') for (const ending of endingsOf(term.text)) texts.add(ending);
    }
    return texts;
  }

  private split(run: string): Term[] {
    if (run.length > LONGEST_RUN) return [];
    if (!this.isWindows && run.includes('\\')) return run.split(ESCAPE).flatMap((part) => this.split(part));
    const text = run.replaceAll('\\', '/').replace(/[./-]+$/, '');
    if (FLAG.test(text)) return [{ kind: 'name', text }];
    const names = namesIn(text);
    if (!FILE_NAME.test(text) && !(LONG_PATH.test(text) && /[a-z]/.test(text))) return names;
    // Slashes also stand between the names of a list.
    if (names.length > 1 && !text.includes('.')) return names;
    return [{ kind: 'path', text: this.relative(text) }];
  }

  relative(path: string): string {
    const whole = path.replace(/^\/{3}/, '/');
    return whole.startsWith(this.root) ? whole.slice(this.root.length) : whole.replace(PATH_PREFIX, '');
  }
}

function namesIn(text: string): Term[] {
  return text
    .split(/\W+/)
    .filter((word) => word.length >= 4 && word.length <= LONGEST_NAME && !/^\d/.test(word))
    .filter((word) => COMPOUND_NAME.test(word) && !ENCODED.test(word))
    .map((word) => ({ kind: 'name', text: word }));
}

/** `b/c.ts` and `c.ts`, for `a/b/c.ts`. */
function endingsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(index + 1));
}

/** `read/write/execute` has the shape of a folder. */
export function mayBeList({ kind, text }: Term): boolean {
  return kind === 'path' && /^[\w-]+(?:\/[\w-]+)+$/.test(text);
}
