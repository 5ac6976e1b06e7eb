// The paths that a shell's wildcards can stand for.

import { readdir } from 'node:fs/promises';
import { braceExpand, Minimatch } from 'minimatch';
import type { ShellCommand } from '../../activity/shell-line';
import { joinUnresolved } from '../tools/places';

const MOST_BRANCHES = 100;
const MOST_MATCHES = 5_000;

/** At least what the shell would give, but for a pattern that matches nothing. Undefined when there are too many. */
export async function expandWildcards(folder: string, pattern: string): Promise<string[] | undefined> {
  const branches = braceExpand(pattern, { braceExpandMax: MOST_BRANCHES });
  if (branches.length >= MOST_BRANCHES) return undefined;
  const found: string[] = [];
  for (const branch of branches) {
    let starts = [''];
    for (const part of branch.split('/')) {
      const next: string[] = [];
      for (const start of starts) {
        for (const name of await matchesIn(joinUnresolved(folder, start), part)) next.push(`${start}${name}/`);
        if (found.length + next.length > MOST_MATCHES) return undefined;
      }
      starts = next;
    }
    found.push(...starts.map((path) => path.slice(0, -1)));
    if (branches.length > 1) found.push(branch);
  }
  return found;
}

/** A word of the command, and what it matches if it is a wildcard there. */
export async function expandWord({ words, wildcards }: ShellCommand, word: string, folder: string): Promise<string[]> {
  const patterns = wildcards.filter((_, index) => words[index] === word);
  const pattern = patterns.find(Boolean);
  const matches = (pattern && (await expandWildcards(folder, pattern))) || [];
  return matches.length > 0 && patterns.every(Boolean) ? matches : [word, ...matches];
}

async function matchesIn(folder: string, part: string): Promise<string[]> {
  if (!/[*?[]/.test(part)) return [part];
  const options = { nonegate: true, nocomment: true, noext: true, nobrace: true, noglobstar: true };
  const matcher = new Minimatch(part, options);
  // Outside a UTF-8 locale, `?` stands for one byte.
  const matches = (name: string): boolean => matcher.match(name) || matcher.match(Buffer.from(name).toString('latin1'));
  const names = (await readdir(folder).catch(() => [])).filter(matches);
  // Older shells let `.*` match the folder above.
  return /^\.(\**[.?]\**|\*+)$/.test(part) ? [...names, '..'] : names;
}
