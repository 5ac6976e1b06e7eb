// Each command of a line, with what is known of it and the folders that it can run in.

import { resolve } from 'node:path';
import type { ShellCommand, ShellLine } from '../../activity/shell-line';
import { followLinks, joinUnresolved } from '../tools/places';
import { statOf } from '../tools/files/whole-write';
import { type GitReading, gitReadingOf } from './git-readers';
import { readingOf } from './readers';
import { isHarmless } from './rules';
import { type Task, taskOf } from './tasks';

export interface CommandStep {
  command: ShellCommand;
  /** Without `timeout 60`, `env CI=1` and git's `-C folder`. */
  words: string[];
  /** Those set for it, such as `CI=1`. */
  variables: string[];
  /** Where the shell can be, the likeliest first. */
  shellFolders: string[];
  /** Where its relative paths can start. */
  folders: string[];
  reading?: GitReading;
  task?: Task;
}

const MOST_FOLDERS = 16;

/** Undefined when the line moves between too many folders to follow. */
export async function stepsOf({ commands, plain }: ShellLine, start: string): Promise<CommandStep[] | undefined> {
  const steps: CommandStep[] = [];
  // Where the shell is if all of this `&&` chain has succeeded, and where it can be if not.
  let current = [start];
  let possible = [start];
  for (const [index, command] of commands.entries()) {
    if (!plain || command.joint === ';' || command.joint === '||') current = possible;
    const { words, variables, gitFolder } = peel(command);
    const folders = gitFolder === undefined ? current : current.map((folder) => joinUnresolved(folder, gitFolder));
    const reading = readingOf(words) ?? gitReadingOf(words);
    steps.push({ command, words, variables, shellFolders: current, folders, reading, task: taskOf(words) });

    const target = /^(cd|pushd)$/.test(words[0] ?? '')
      ? words.slice(1).find((word) => !word.startsWith('-'))
      : undefined;
    if (target === undefined) continue;
    const reached = (await Promise.all(current.map((folder) => destinations(folder, target)))).flat();
    const isPiped = command.joint === '|' || commands[index + 1]?.joint === '|';
    const moves = plain && !isPiped && command.joint !== '||' && words[0] === command.words[0];
    const standsAlone =
      command.joint === ';' && commands[index + 1]?.joint !== '||' && command.redirects.every(isHarmless);
    const cannotFail = moves && standsAlone && (await Promise.all(reached.map(isFolder))).every(Boolean);
    current = [...new Set([...reached, ...(moves ? [] : current)])];
    possible = [...new Set([...reached, ...(cannotFail ? [] : possible)])];
    if (possible.length > MOST_FOLDERS) return undefined;
  }
  return steps;
}

/** `cd` takes `..` from the path as it was written, and failing that from where its links lead. */
async function destinations(folder: string, target: string): Promise<string[]> {
  const written = resolve(folder, target);
  if (!target.includes('..') || (await isFolder(written))) return [written];
  return [written, await followLinks(joinUnresolved(folder, target)).catch(() => written)];
}

/** One that can be entered. */
async function isFolder(path: string): Promise<boolean> {
  // Merely looking at a Windows share would sign in to its host.
  return !path.startsWith('\\\\') && (await statOf(`${path}/.`).catch(() => undefined))?.isDirectory() === true;
}

function peel(command: ShellCommand): { words: string[]; variables: string[]; gitFolder?: string } {
  const variables = [...command.assignments];
  let { words } = command;
  if (words[0] === 'timeout' && /^\d+[smh]?$/.test(words[1] ?? '')) words = words.slice(2);
  if (words[0] === 'env') {
    const program = words.findIndex((word, index) => index > 0 && !/^\w+=/.test(word));
    if (program > 0 && !words[program]!.startsWith('-')) {
      variables.push(...words.slice(1, program));
      words = words.slice(program);
    }
  }
  if (words[0] !== 'git') return { words, variables };
  const rest = words.slice(words[1] === '--no-pager' ? 2 : 1);
  const gitFolder = rest[0] === '-C' ? rest.splice(0, 2)[1] : undefined;
  return { words: ['git', ...rest.slice(rest[0] === '--no-pager' ? 1 : 0)], variables, gitFolder };
}
