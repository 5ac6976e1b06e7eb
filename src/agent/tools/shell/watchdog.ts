// A process that is killed outright runs no handler, so another one must end the commands that it leaves behind.

import { spawn } from 'node:child_process';

/** Its input closes when we die, however that happens. It then does what `endProcessTree` does. */
const SCRIPT = `read -r _
groups="$1 $(ps -A -o pid= -o ppid= -o pgid= -o sess= | awk -v root="$1" '
  { parent[$1] = $2; group[$1] = $3; if ($3 == root || $4 == root) member[$1] = 1 }
  END { for (pid in group) for (up = pid; up > 1; up = parent[up]) if (up in member) { print group[pid]; break } }')"
for group in $groups; do kill -s TERM -- "-$group"; done
sleep 1
for group in $groups; do kill -s KILL -- "-$group"; done`;

/** `root` leads its own process group and session. What comes back calls the watch off. */
export function endWithUs(root: number): () => void {
  // Windows itself ends the children of a Node process with it.
  if (process.platform === 'win32') return () => undefined;
  const watchdog = spawn('/bin/sh', ['-c', SCRIPT, 'squashline-watchdog', String(root)], {
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  watchdog.on('error', () => undefined);
  return () => void watchdog.kill('SIGKILL');
}
