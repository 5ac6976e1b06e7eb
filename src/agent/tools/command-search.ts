// A recursive grep prints files that it does not name, so what it can reach is checked for secrets.

import { basename, resolve } from 'node:path';
import { minimatch } from 'minimatch';
import { actionOf } from '../../activity/programs';
import { walk } from './listing';
import { holdsSecrets } from './places';
import { programName } from './prefixes';
import { statOf } from './text-files';

const WALK_TIMEOUT_MS = 2_000;
const TAKES_VALUE = /^(-[ABCmetTg]|--(include|exclude|exclude-dir|glob|type|regexp))$/;
const SEES_HIDDEN = /^(-[a-zA-Z]*[u.]|--(hidden|unrestricted|i?glob|type)|-[a-zA-Z]*[gt])/;

export async function concernOfSearch(folder: string, words: string[]): Promise<string | undefined> {
  const [program = '', ...rest] = actionOf(words).words;
  const isRipgrep = programName(program) === 'rg';
  const isRecursiveGrep =
    /^[ef]?grep$/.test(programName(program)) &&
    rest.some((word) => /^-([a-zA-Z]*[rR]|-(dereference-)?recursive)/.test(word));
  if (!isRecursiveGrep && !isRipgrep) return undefined;

  const operands = rest.filter((word, index) => !word.startsWith('-') && !TAKES_VALUE.test(rest[index - 1] ?? ''));
  const roots: string[] = [];
  for (const word of operands.slice(rest.some((each) => /^(-e|--regexp)/.test(each)) ? 0 : 1)) {
    // The shell expands a wildcard to any of the folders beside it.
    const path = resolve(folder, word.replace(/[^/]*[*?[{].*/, ''));
    if (await statOf(path).catch(() => undefined)) roots.push(path);
  }
  const reaches = reachOf(rest, isRipgrep);
  const signal = AbortSignal.timeout(WALK_TIMEOUT_MS);
  try {
    for (const root of roots.length > 0 ? roots : [folder]) {
      for await (const paths of walk(root, signal)) {
        const secret = paths.find((path) => holdsSecrets(path) && reaches(path));
        if (secret)
          return `The search can reach ${secret}, which usually holds secrets. The grep tool leaves such files out.`;
      }
    }
  } catch {
    return 'The search covers too many files to check for secrets. The grep tool leaves such files out.';
  }
  return undefined;
}

/** Only the plainest ways of narrowing a search are trusted. */
function reachOf(args: string[], isRipgrep: boolean): (path: string) => boolean {
  const globs = args.flatMap((word, index) => {
    const isValue = (isRipgrep ? /^(-g|--glob)$/ : /^--include$/).test(args[index - 1] ?? '');
    return isValue ? word : (/^--(?:include|glob)=(.*)/.exec(word)?.[1] ?? []);
  });
  // After an --exclude, grep searches whatever no pattern names.
  if (
    globs.length > 0 &&
    globs.every((glob) => !/[!/]/.test(glob)) &&
    !args.some((word) => word.startsWith('--exclude='))
  )
    return (path) => globs.some((glob) => minimatch(basename(path), glob, { dot: true, braceExpandMax: 100 }));
  const skipsHidden = isRipgrep && !args.some((word) => SEES_HIDDEN.test(word));
  return (path) => !skipsHidden || !/(^|\/)\./.test(path);
}
