// Which start of a command may be allowed for good, and which commands such a prefix covers.

import { win32 } from 'node:path';

const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/** They run whatever follows, destroy or overwrite files, read whole folders, or reach other machines. */
const NEVER = setOf(`
  sudo doas su pkexec runas env xargs exec eval command builtin source . time timeout nice ionice nohup setsid stdbuf
  watch parallel strace ltrace gdb lldb chroot unshare nsenter flock taskset script busybox cross-env dotenv concurrently
  trap alias export set unset declare typeset local readonly let printf read hash enable shopt
  sh bash zsh dash ksh fish csh tcsh cmd powershell pwsh wsl osascript start open xdg-open tmux screen
  rm rmdir unlink del rimraf shred truncate dd mkfs mv cp ln tee install chmod chown kill pkill killall crontab
  find fd sed awk gawk mawk grep egrep fgrep rg ag tar zip unzip vi vim nvim ex ed emacs less more man sqlite psql mysql
  curl wget ssh scp sftp rsync nc ncat socat telnet docker podman kubectl
`);

/** Too broad alone: the prefix goes on to the script, module or subcommand. */
const NEEDS_MORE = setOf(`
  git node nodejs deno bun tsx ts-node python pythonw py pypy ipython ruby perl php lua luajit rscript r julia java groovy swift
  npm npx pnpm pnpx yarn bunx uv uvx pip pipx poetry pipenv conda bundle cargo go dotnet gh make just mvn gradle
`);
const GOES_ON = setOf('run run-script exec x dlx tool -m');
const GIT_SUBCOMMANDS = setOf('status diff log show blame add commit fetch ls-files rev-parse describe shortlog');

/** Options that make an allowed program run another one, read whole folders, or write a file of their choosing. */
const ESCAPES =
  /^--?(exec|toolexec|eval|ext-diff|no-index|upload-pack|receive-pack|script-shell|node-options|shell|call|pre|output|config|compress-program)(=|$)/;

export function programName(word: string): string {
  return win32
    .basename(word)
    .toLowerCase()
    .replace(/\.(exe|cmd|bat)$/, '')
    .replace(/(?<=[a-z])[\d.]+$/, '');
}

export function prefixFor(words: string[]): string | undefined {
  const [first = '', second = ''] = words;
  if (programName(first) === 'git') return first === 'git' && GIT_SUBCOMMANDS.has(second) ? `git ${second}` : undefined;
  for (const [index, word] of words.entries()) {
    const name = programName(word);
    if (index > 0 && GOES_ON.has(word)) continue;
    const isRefused = NEVER.has(name) || name === 'git';
    // `npm install` is a subcommand, and `npx rimraf` a program.
    if (!/^[\w@./][\w@./:+-]*$/.test(word) || (isRefused && !(index === 1 && word === 'install'))) return undefined;
    const hasSubcommand = index === 0 && /^[a-z][a-z:-]*$/.test(second);
    if (!NEEDS_MORE.has(name) && !hasSubcommand) return words.slice(0, index + 1).join(' ');
  }
  return undefined;
}

export function isCovered(words: string[], prefix: string): boolean {
  const start = prefix.split(' ');
  return (
    start.every((word, index) => word === words[index]) && !words.slice(start.length).some((word) => ESCAPES.test(word))
  );
}
