// Finds the paths that a command names and that need the user's word. It reads the line; it is no sandbox.

import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { braceExpand, Minimatch } from 'minimatch';
import type { parseShell } from '../../activity/shell';
import { walk } from './listing';
import { concernOf, followLinks, holdsSecrets, joinUnresolved, locate } from './places';
import { programName } from './prefixes';
import { programFolders } from './shell';
import { statOf } from './text-files';
import type { Workspace } from './types';

type Command = ReturnType<typeof parseShell>['commands'][number];

interface Name {
  text: string;
  access: 'read' | 'edit';
  /** It may be no path at all, so it counts only if such a file exists. */
  doubtful: boolean;
}

const ONLY_READS = /^(cat|ls|head|tail|wc|du|stat|diff|test|[ef]?grep|rg)$/;
const TAKES_PATTERN = /^([ef]?grep|rg|sed|awk)$/;
const HARMLESS = /^\/dev\/(null|zero|u?random|stdin|stdout|stderr|fd\/\d)$/;
/** `process.env` and `.key` are more often code than files. */
const LIKE_CODE = /^[\w.]*(\w\.env|\.key)$/;
const MAX_NAMES = 2_000;
const LONGEST_PATH = 1_024;
const WALK_TIMEOUT_MS = 2_000;

export async function concernOfCommands(
  workspace: Workspace,
  line: string,
  commands: Command[],
): Promise<string | undefined> {
  // Except in a chain of `&&`, a command can run though a `cd` did not reach it, so earlier folders count as doubtful.
  const isChain = !/[;|&(`\n]/.test(line.replaceAll('&&', ''));
  const folders = [workspace.cwd];
  const checked = new Set<string>();
  for (const command of commands) {
    for (const name of namesIn(workspace, command)) {
      for (const [age, folder] of folders.entries()) {
        const key = JSON.stringify([folder, age, name]);
        if (checked.has(key)) continue;
        if (checked.add(key).size > MAX_NAMES) return 'The command is too long to check for the paths that it names.';
        const concern = await concernOfName(workspace, folder, { ...name, doubtful: name.doubtful || age > 0 });
        if (concern) return concern;
      }
    }
    const concern = await concernOfSearch(folders[0]!, command.words);
    if (concern) return concern;
    const [program, ...rest] = command.words;
    if (program !== 'cd' && program !== 'pushd') continue;
    const target = rest.find((word) => !word.startsWith('-'));
    if (target === undefined) return `${program} with no folder can leave the workspace.`;
    folders.splice(0, isChain ? 1 : 0, resolve(folders[0]!, target));
  }
  return undefined;
}

function* namesIn(workspace: Workspace, { words, redirects }: Command): Generator<Name> {
  const [program = '', ...rest] = words;
  const access = ONLY_READS.test(programName(program)) ? 'read' : 'edit';
  const takesPattern = TAKES_PATTERN.test(programName(program));
  if (!programFolders(workspace.env()).includes(dirname(program)))
    yield { text: program, access: 'read', doubtful: !program.includes('/') };
  for (const word of rest) {
    const doubtful = takesPattern || LIKE_CODE.test(word);
    yield { text: word, access, doubtful: doubtful && !(word.startsWith('.') && holdsSecrets(word)) };
    // As in --out=FILE, -oFILE, @FILE and HEAD:FILE.
    const value = /^(?:[\w.-]+=@?|-[a-zA-Z]+(?=[/~.])|-[a-zA-Z]|@|[\w~^]*:(?!\/\/))(\S+)$/.exec(word)?.[1];
    if (value && value !== '/') yield { text: value, access, doubtful };
    // As in a script given to `sh -c` or `node -e`.
    for (const piece of word.split(/[\s'"`()[\],;:=<>|&]+/)) {
      if (piece !== word && /\w/.test(piece)) yield { text: piece, access, doubtful: true };
    }
  }
  for (const { operator, target } of redirects) {
    if (!operator.includes('<<'))
      yield { text: target, access: operator.includes('>') ? 'edit' : 'read', doubtful: false };
  }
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

/** A recursive grep prints files that it does not name. */
async function concernOfSearch(folder: string, [program = '', ...rest]: string[]): Promise<string | undefined> {
  const name = programName(program);
  const recursive =
    /^[ef]?grep$/.test(name) && rest.some((word) => /^-([a-zA-Z]*[rR]|-(dereference-)?recursive)/.test(word));
  if (!recursive && name !== 'rg') return undefined;
  const operands = rest
    .filter((word) => !word.startsWith('-'))
    .slice(1)
    .map((word) => resolve(folder, word));
  const existing = await Promise.all(
    operands.map(async (path) => ((await statOf(path).catch(() => undefined)) ? [path] : [])),
  );
  const roots = existing.flat();
  const signal = AbortSignal.timeout(WALK_TIMEOUT_MS);
  try {
    for (const root of roots.length > 0 ? roots : [folder]) {
      for await (const paths of walk(root, signal)) {
        const secret = paths.find(holdsSecrets);
        if (secret)
          return `The search can reach ${secret}, which usually holds secrets. The grep tool leaves such files out.`;
      }
    }
  } catch {
    return 'The search covers too many files to check for secrets. The grep tool leaves such files out.';
  }
  return undefined;
}
