// Ends a command together with everything that it started.

import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { findProgram, windowsProgram } from './shell-choice';

/** Time to remove lock files before being killed outright. */
const GRACE_MS = 1_000;
const POLL_MS = 20;

/** `root` leads its own process group and session, and may have exited. */
export async function endProcessTree(root: number, env: NodeJS.ProcessEnv): Promise<void> {
  if (process.platform === 'win32') {
    await run(windowsProgram('taskkill.exe', env), ['/pid', String(root), '/T', '/F'], env);
    return;
  }
  let groups = (await groupsUnder(root, env)).filter((group) => signalGroup(group, 'SIGTERM'));
  for (let waited = 0; groups.length > 0 && waited < GRACE_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    groups = groups.filter((group) => signalGroup(group, 0));
  }
  for (const group of groups) signalGroup(group, 'SIGKILL');
}

/** False when the group is gone. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** Test runners and `timeout` put their children in groups of their own, which a signal to the root's would miss. */
async function groupsUnder(root: number, env: NodeJS.ProcessEnv): Promise<number[]> {
  const columns = ['pid', 'ppid', 'pgid', 'sess'].flatMap((column) => ['-o', `${column}=`]);
  const table = await run(findProgram('ps', env) ?? '/bin/ps', ['-A', ...columns], env);
  const rows = table
    .trim()
    .split('\n')
    .map((row) => {
      const [pid, parent, group = root, session] = row.trim().split(/\s+/).map(Number);
      return { pid, parent, group, session };
    });
  const members = new Set(rows.filter(({ group, session }) => group === root || session === root));
  for (const { pid } of members) for (const row of rows) if (row.parent === pid) members.add(row);
  return [...new Set([root, ...[...members].map(({ group }) => group)])];
}

/** A failure gives no output: the processes may be gone already. */
function run(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<string> {
  return promisify(execFile)(program, args, { env, timeout: 5_000, windowsHide: true }).then(
    ({ stdout }) => stdout,
    () => '',
  );
}
