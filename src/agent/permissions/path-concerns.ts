// Finds the paths that a command line reaches and that need the user's word. It reads the line; it is no sandbox.

import { dirname } from 'node:path';
import { actionOf } from '../../activity/programs';
import { parseShell, type ShellLine } from '../../activity/shell-line';
import { concernOf, followLinks, joinUnresolved, locate, type Place } from '../tools/places';
import { programFolders } from '../tools/shell/shell-choice';
import type { Workspace } from '../tools/workspace';
import { statOf } from '../tools/files/whole-write';
import { type Name, namesAround, namesIn, namesInRedirects, shellScript } from './named-paths';
import { programName } from './program-name';
import { type ReadPaths, readingOf, WHOLE_DESCENT } from './readers';
import { concernOfDescent } from './search-reach';
import { type CommandStep, stepsOf } from './command-steps';
import { expandWildcards, expandWord } from './wildcards';

const DEVICE = /^\/dev\/(null|zero|u?random|stdin|stdout|stderr|fd\/\d)$/;
const GIT_CONFIG_READS = /^(-l|--list|--get.*|list|get)$/;
const RECURSIVE = /^-([a-zA-Z]*[rRd]|-(der|rec|dir))/;
const MOST_NAMES = 2_000;
const LONGEST_PATH = 4_096;
const TOO_INVOLVED = 'The command is too long or too deeply nested to check for the paths that it names.';

/** `isScript` marks the script of an `sh -c` in another line. */
export async function concernOfLine(
  workspace: Workspace,
  line: ShellLine,
  steps: CommandStep[] | undefined,
  isScript = false,
): Promise<string | undefined> {
  if (!steps || !line.whole) return TOO_INVOLVED;
  const feedsOthers = !line.plain || steps.some(({ command, reading }) => command.joint === '|' && !reading);
  const checked = new Set<string>();
  const concernOfNames = async (names: Iterable<Name>, folders: string[]): Promise<string | undefined> => {
    for (const name of names) {
      for (const [age, folder] of folders.entries()) {
        // In a line with blocks, an earlier folder has usually been left.
        const there = { ...name, doubtful: name.doubtful || (age > 0 && !line.plain) };
        const key = JSON.stringify([folder, there]);
        if (checked.has(key)) continue;
        if (checked.add(key).size > MOST_NAMES) return TOO_INVOLVED;
        const concern = await concernOfName(workspace, folder, there);
        if (concern) return concern;
      }
    }
    return undefined;
  };

  for (const step of steps) {
    const { command, words, folders, shellFolders } = step;
    const [program = ''] = words;
    const isInstalled = programFolders(workspace.env()).includes(dirname(program));
    const itself: Name[] = isInstalled ? [] : [{ text: program, access: 'read', doubtful: !program.includes('/') }];
    const script = shellScript(words);
    const concern =
      (await concernOfNames([{ text: '.', access: 'list', doubtful: false }], folders)) ??
      (await concernOfNames([...itself, ...namesIn(step, feedsOthers)], folders)) ??
      (await concernOfNames(namesInRedirects(command.redirects, program), shellFolders)) ??
      (await concernOfSearch(workspace, step)) ??
      concernOfUnnamed(words) ??
      (script && (isScript ? TOO_INVOLVED : await concernOfScript(workspace, script, folders[0]!)));
    if (concern) return concern;
  }
  const values = [
    ...line.values,
    ...steps.flatMap(({ variables }) => variables.map((each) => each.replace(/^\w+=/, ''))),
  ];
  const folders = new Set(steps.flatMap(({ shellFolders }) => shellFolders).reverse());
  return concernOfNames(namesAround({ ...line, values }), folders.size > 0 ? [...folders] : [workspace.cwd]);
}

async function concernOfScript(workspace: Workspace, script: string, folder: string): Promise<string | undefined> {
  const line = parseShell(script);
  return concernOfLine(workspace, line, await stepsOf(line, folder), true);
}

/** These go to `.git/config` or the home folder without naming either. Who commits is harmless in the repository's. */
function concernOfUnnamed([program = '', ...args]: string[]): string | undefined {
  if (/^(cd|pushd)$/.test(program) && args.every((word) => word.startsWith('-')))
    return `${program} with no folder can leave the workspace.`;
  const [subcommand, ...rest] = args;
  if (program !== 'git' || subcommand !== 'config' || rest.some((word) => GIT_CONFIG_READS.test(word)))
    return undefined;
  const isHarmless = rest.filter((word) => !word.startsWith('-')).length < 2 || /^user\.(name|email)$/.test(rest[0]!);
  return isHarmless ? undefined : "A change to git's configuration can make git run code.";
}

async function concernOfName(workspace: Workspace, folder: string, name: Name): Promise<string | undefined> {
  if (!name.text || name.text.length > LONGEST_PATH || DEVICE.test(name.text)) return undefined;
  if (!name.doubtful && /^~[a-z_][\w-]*(\/|$)/i.test(name.text)) return `${name.text} is outside the workspace.`;
  const expanded = (text: string): string =>
    text
      .replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => workspace.home)
      .replace(/^(\$PWD|\$\{PWD\})(?=\/|$)/, () => folder);
  const matches = name.wildcard ? await expandWildcards(folder, expanded(name.wildcard)) : [];
  if (!matches) return TOO_INVOLVED;
  // In quotes, `~` and `$HOME` are names like any other.
  for (const path of new Set([expanded(name.text), name.text, ...matches])) {
    const place = await placeOf(workspace, folder, path);
    const concern = place && concernOf(place, name.access);
    if (concern && (!name.doubtful || (await exists(place)))) return concern;
  }
  return undefined;
}

function exists({ real }: Place): Promise<boolean> {
  return statOf(real).then(Boolean, ({ code }: NodeJS.ErrnoException) => code !== 'ENAMETOOLONG');
}

/** Undefined for a loop of links, which leads nowhere. */
async function placeOf(workspace: Workspace, folder: string, path: string): Promise<Place | undefined> {
  try {
    const joined = joinUnresolved(folder, path);
    return await locate(workspace, joined.includes('..') ? await followLinks(joined) : joined);
  } catch {
    return undefined;
  }
}

async function concernOfSearch(workspace: Workspace, step: CommandStep): Promise<string | undefined> {
  const { paths = [], descent } = step.reading ?? guessedSearch(step.words) ?? {};
  if (!descent) return undefined;
  const skipsHidden = descent.skipsHidden && !workspace.env().RIPGREP_CONFIG_PATH;
  // With no path, ripgrep filters what is piped in.
  const implied =
    step.words[0] === 'rg' && step.command.joint === '|' && step.command.redirects.length === 0 ? [] : ['.'];
  const roots: Place[] = [];
  for (const folder of step.folders) {
    for (const path of paths.length > 0 ? paths : implied) {
      for (const each of await expandWord(step.command, path, folder)) {
        const place = await placeOf(workspace, folder, each);
        if (place && !place.outside) roots.push(place);
      }
    }
  }
  return concernOfDescent(workspace, roots, { ...descent, skipsHidden });
}

/** A search behind a wrapper, or with an option that is not known. It may then read all of the folder. */
function guessedSearch(words: string[]): ReadPaths | undefined {
  const [first = '', ...args] = actionOf(words).words;
  const program = programName(first);
  const descends =
    /^(rg|ag|ack|diff)$/.test(program) || (program.endsWith('grep') && args.some((arg) => RECURSIVE.test(arg)));
  const paths = [...(program === 'diff' ? [] : ['.']), ...args.filter((arg) => !arg.startsWith('-'))];
  return readingOf([program, ...args]) ?? (descends ? { paths, descent: WHOLE_DESCENT } : undefined);
}
