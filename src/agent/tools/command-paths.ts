// Finds the paths that a command names and that need the user's word. It reads the line; it is no sandbox.

import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { braceExpand, Minimatch } from 'minimatch';
import { parseShell } from '../../activity/shell';
import { type Name, namesAround, namesIn, shellScript } from './command-names';
import { concernOfSearch } from './command-search';
import { concernOf, followLinks, holdsSecrets, joinUnresolved, locate } from './places';
import { programFolders } from './shell';
import { statOf } from './text-files';
import type { Workspace } from './types';

const HARMLESS = /^\/dev\/(null|zero|u?random|stdin|stdout|stderr|fd\/\d)$/;
const GIT_CONFIG_READS = /^(-l|--list|--get.*|list|get)$/;
const MAX_NAMES = 2_000;
const LONGEST_PATH = 1_024;
const TOO_INVOLVED = 'The command is too long or too deeply nested to check for the paths that it names.';

/** `scriptFolder` is where the line starts, when it is the script of an `sh -c` in another line. */
export async function concernOfLine(
  workspace: Workspace,
  line: string,
  scriptFolder?: string,
): Promise<string | undefined> {
  const around = namesAround(line);
  if (!around) return TOO_INVOLVED;
  // Except in a chain of `&&`, a command can run though a `cd` did not reach it, so earlier folders count as doubtful.
  const isChain = !/[;|&(`\n]/.test(line.replaceAll('&&', ''));
  const isPiped = /[`(|]/.test(line.replaceAll('||', ''));
  const folders = [scriptFolder ?? workspace.cwd];
  const checked = new Set<string>();
  const concernOfNames = async (names: Iterable<Name>): Promise<string | undefined> => {
    for (const name of names) {
      for (const [age, folder] of folders.entries()) {
        const key = JSON.stringify([folder, age, name]);
        if (checked.has(key)) continue;
        if (checked.add(key).size > MAX_NAMES) return TOO_INVOLVED;
        const concern = await concernOfName(workspace, folder, { ...name, doubtful: name.doubtful || age > 0 });
        if (concern) return concern;
      }
    }
    return undefined;
  };

  for (const command of parseShell(line).commands) {
    const [program = '', ...rest] = command.words;
    const isInstalled = programFolders(workspace.env()).includes(dirname(program));
    const itself: Name[] = isInstalled ? [] : [{ text: program, access: 'read', doubtful: !program.includes('/') }];
    const script = shellScript(command.words);
    const concern =
      (await concernOfNames([...itself, ...namesIn(command, isPiped)])) ??
      (await concernOfSearch(folders[0]!, command.words)) ??
      concernOfGitConfig(command.words) ??
      (script && (scriptFolder ? TOO_INVOLVED : await concernOfLine(workspace, script, folders[0])));
    if (concern) return concern;
    if (program !== 'cd' && program !== 'pushd') continue;
    const target = rest.find((word) => !word.startsWith('-'));
    if (target === undefined) return `${program} with no folder can leave the workspace.`;
    folders.splice(0, isChain ? 1 : 0, resolve(folders[0]!, target));
  }
  return concernOfNames(around);
}

/** It writes to `.git/config` or the home folder without naming either. Who commits is harmless in the repository's. */
function concernOfGitConfig([program, subcommand, ...rest]: string[]): string | undefined {
  if (program !== 'git' || subcommand !== 'config' || rest.some((word) => GIT_CONFIG_READS.test(word)))
    return undefined;
  const isHarmless = rest.filter((word) => !word.startsWith('-')).length < 2 || /^user\.(name|email)$/.test(rest[0]!);
  return isHarmless ? undefined : "A change to git's configuration can make git run code.";
}

async function concernOfName({ cwd, home }: Workspace, folder: string, name: Name): Promise<string | undefined> {
  if (!name.text || name.text.length > LONGEST_PATH || HARMLESS.test(name.text)) return undefined;
  if (!name.doubtful && /^~[a-z_][\w-]*(\/|$)/i.test(name.text)) return `${name.text} is outside the workspace.`;
  const text = name.text
    .replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => home)
    .replace(/^(\$PWD|\$\{PWD\})(?=\/|$)/, () => folder);
  for (const path of await expand(folder, text)) {
    const place = await locate(
      cwd,
      path.includes('..') ? await followLinks(joinUnresolved(folder, path)) : path,
      folder,
    );
    const concern = concernOf(place, name.access);
    if (concern && (!name.doubtful || (await statOf(place.real).catch(() => true)))) return concern;
  }
  return undefined;
}

/** The word itself, and the files that its braces and the wildcards of its last part can stand for. */
async function expand(folder: string, word: string): Promise<string[]> {
  const paths = braceExpand(word, { braceExpandMax: 100 });
  for (const path of paths.filter((each) => /[*?[]/.test(basename(each)))) {
    const matcher = new Minimatch(basename(path), { nonegate: true, nocomment: true, noext: true });
    const entries = await readdir(resolve(folder, dirname(path)), { withFileTypes: true }).catch(() => []);
    for (const entry of entries) {
      const matters = entry.isSymbolicLink() || entry.name.startsWith('.') || holdsSecrets(entry.name);
      if (matters && matcher.match(entry.name)) paths.push(join(dirname(path), entry.name));
    }
  }
  return paths;
}
