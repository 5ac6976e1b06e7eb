// Asks git what a command of its own would reach. None of these questions makes it run a program or write a file.

import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { locate } from '../tools/places';
import { findProgram } from '../tools/shell/shell-choice';
import type { Workspace } from '../tools/workspace';
import { statOf } from '../tools/files/whole-write';
import { holdsSecrets } from './file-kinds';

export interface Repository {
  /** Its files are all in the workspace. */
  inside: boolean;
  /** Its own configuration holds a login. */
  holdsLogin: boolean;
}

/** As in a remote's address, or a header. */
export const LOGIN = /https?:\/\/[^/\s@]+@|extraheader/i;
const NAMES_PROGRAM =
  /^(core\.(fsmonitor|sshcommand|gitproxy|askpass|alternaterefscommand)|.*\.(external|textconv|command|clean|smudge|process|program|uploadpack))\n/;
const USUAL_PROGRAM = /^.*\n(true|false|git-lfs (clean|smudge|filter-process)[ %f-]*)$/;
const TIMEOUT_MS = 3_000;

/** Undefined when there is none, or when its own settings could make even `git status` run a program. */
export async function repositoryAt(workspace: Workspace, folder: string): Promise<Repository | undefined> {
  const [paths, config] = await Promise.all([
    ask(workspace, folder, ['rev-parse', '--show-toplevel', '--git-dir', '--git-path', 'hooks/post-index-change']),
    ask(workspace, folder, ['config', '--list', '--show-scope', '-z']),
  ]);
  const [top, store, hook, ...rest] = paths?.trimEnd().split('\n') ?? [];
  if (!top || !store || !hook || rest.length > 0 || !config) return undefined;
  // Ordinary files can be laid out as a repository, with settings that no approval guards.
  const { outside, guarded } = await locate(workspace, store, folder);
  if (!outside && !guarded) return undefined;
  const own = config
    .split('\0')
    .filter((_, index, all) => index % 2 === 1 && /^(local|worktree)$/.test(all[index - 1]!));
  if (own.some((entry) => NAMES_PROGRAM.test(entry) && !USUAL_PROGRAM.test(entry))) return undefined;
  if (await statOf(resolve(folder, hook)).catch(() => undefined)) return undefined;
  return { inside: !(await locate(workspace, top)).outside, holdsLogin: own.some((entry) => LOGIN.test(entry)) };
}

/** Undefined outside a repository, and when no branch is checked out. */
export async function branchAt(workspace: Workspace, folder: string): Promise<string | undefined> {
  return (await ask(workspace, folder, ['symbolic-ref', '--short', '--quiet', 'HEAD']))?.trim() || undefined;
}

/** A patch or a search prints files that it does not name. */
export async function concernOfListing(
  workspace: Workspace,
  folder: string,
  listing: string[],
): Promise<string | undefined> {
  const printed = await ask(workspace, folder, listing);
  if (printed === undefined) return 'The command covers too much of the repository to check for secrets.';
  const paths = printed.split('\0').map((record) => record.slice(record.lastIndexOf('\n') + 1).slice(-1_024));
  const secret = paths.find((path) => holdsSecrets(path) || holdsSecrets(path.slice(path.indexOf(':') + 1)));
  return secret && `The command can print ${secret}, which usually holds secrets.`;
}

/** What git printed, even if it then failed. Undefined when it did not run to its end. */
function ask(workspace: Workspace, cwd: string, args: string[]): Promise<string | undefined> {
  const env = { ...workspace.env(), GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1' };
  const git = findProgram('git', env);
  if (!git) return Promise.resolve(undefined);
  const options = { cwd, env, timeout: TIMEOUT_MS, maxBuffer: 4e6, windowsHide: true };
  return new Promise((done) => {
    execFile(git, ['-c', 'diff.autoRefreshIndex=false', ...args], options, (error, stdout) =>
      done(!error || typeof error.code === 'number' ? stdout : undefined),
    ).stdin?.end();
  });
}
