// What a whole line of shell does: the weightiest of its commands, with the files that all of them touch.

import { clip } from '../conversation/format';
import type { Call, CallKind } from '../conversation/parts';
import { checkedBy, checkIn } from './check-scope';
import { isAbsolute, isScratch, projectPath } from './project-paths';
import { actionOf } from './programs';
import { parseShell } from './shell-line';

export type Activity = Pick<Call, 'kind' | 'reads' | 'writes' | 'check'>;

export interface SimpleCommand {
  words: string[];
  redirects: { operator: string; target: string }[];
  subshell?: number;
}

/** Weightiest first. */
const PRECEDENCE: CallKind[] = ['commit', 'test', 'build', 'lint', 'edit', 'review', 'run', 'read', 'search'];
const WRITING = new Set(['>', '>>', '>|', '&>', '&>>']);
/** An inline Python or Node script that saves a file. */
const SCRIPTED_EDIT = /\.write_text\(|\bwriteFileSync\(|\bopen\([^()\n]{1,200}, ?['"]w['"]/;
const COMPUTED = /[$`]/;
const CHECK_LENGTH = 200;
/** A longer script is judged by its beginning. */
const MOST_COMMANDS = 500;

export function isCheck(kind: CallKind | undefined): boolean {
  return kind === 'test' || kind === 'build' || kind === 'lint';
}

/** `start` is the folder that the shell is in. */
export function describeCommand(
  line: string,
  cwd: string,
  start = cwd,
  commands: readonly SimpleCommand[] = parseShell(line).commands,
): Activity {
  const kinds = new Set<CallKind>();
  const reads = new Set<string>();
  const writes = new Set<string>();
  const checks = new Map<CallKind | undefined, string>();
  let folder = projectPath('.', cwd, start);
  let folderBefore = folder;
  // A move lasts only as long as its subshell.
  const folders = new Map<number | undefined, string>([[undefined, folder]]);
  // After a move to a computed folder, a relative path is computed too.
  const resolve = (paths: string[] = []): string[] =>
    paths
      .filter((path) => isLiteralFile(path) && (isAbsolute(path) || !COMPUTED.test(folder)))
      .map((path) => projectPath(path, cwd, folder));

  for (const command of commands.slice(0, MOST_COMMANDS)) {
    folder = folders.get(command.subshell) ?? folders.get(undefined)!;
    const action = actionOf(command.words);
    const [program, ...args] = action.words;
    if (program === 'popd' || (program === 'cd' && args[0] === '-')) [folder, folderBefore] = [folderBefore, folder];
    else if ((program === 'cd' || program === 'pushd') && args[0])
      [folder, folderBefore] = [projectPath(args[0], cwd, folder), folder];
    folders.set(command.subshell, folder);
    if (action.kind && action.kind !== 'edit') kinds.add(action.kind);
    if (isCheck(action.kind)) {
      const words = checkedBy(args).map((arg) => (arg.startsWith(`${cwd}/`) ? projectPath(arg, cwd) : arg));
      checks.set(action.kind, checkIn(folder, [program, ...words].join(' ')));
    }
    for (const path of resolve(action.reads)) reads.add(path);

    const targets = command.redirects.filter(({ operator }) => WRITING.has(operator)).map(({ target }) => target);
    // The output of a build or a test, saved to a file, is no edit.
    const isAuthored = action.kind === undefined ? program !== 'tee' || kinds.size === 0 : action.kind === 'edit';
    const written = isAuthored ? resolve([...(action.writes ?? []), ...targets]) : [];
    for (const path of written) if (!isScratch(path)) writes.add(path);
    if (action.kind === 'edit') kinds.add(written.length > 0 && written.every(isScratch) ? 'run' : 'edit');
  }
  if (writes.size > 0 || (kinds.has('run') && SCRIPTED_EDIT.test(line))) kinds.add('edit');

  const check = checks.get(PRECEDENCE.find((kind) => checks.has(kind)));
  return {
    kind: PRECEDENCE.find((kind) => kinds.has(kind)) ?? 'run',
    ...(reads.size > 0 && { reads: [...reads] }),
    ...(writes.size > 0 && { writes: [...writes] }),
    ...(check && { check: clip(check, CHECK_LENGTH) }),
  };
}

function isLiteralFile(word: string): boolean {
  return word !== '' && !/[$`*?{\n]|^\/dev\/|^nul$/.test(word);
}
