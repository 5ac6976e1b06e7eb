// Which shell runs commands, and how it is started.

import { existsSync } from 'node:fs';
import { posix, win32 } from 'node:path';

export interface Machine {
  platform: NodeJS.Platform;
  exists(path: string): boolean;
}

export interface Shell {
  path: string;
  /** Such as bash or powershell. */
  name: string;
  /** The bash parser reads a line as this shell would. */
  parsed: boolean;
  /** `file` is a free path, without an extension. */
  launch(command: string, file: string): Launch;
}

/** A command is never an argument: systems limit their length, and Git's bash halves the backslashes in them. */
export interface Launch {
  args: string[];
  /** For the shell's standard input, which it closes before the command starts. */
  input?: string;
  /** To be written first. */
  script?: { path: string; text: string };
}

export const THIS_MACHINE: Machine = { platform: process.platform, exists: existsSync };

export function chooseShell(configured: string | undefined, env: NodeJS.ProcessEnv, machine = THIS_MACHINE): Shell {
  const path = configured ? (findProgram(configured, env, machine) ?? configured) : defaultShell(env, machine);
  const name = win32.parse(path).name.toLowerCase();
  return {
    path,
    name,
    parsed: ['bash', 'sh', 'dash'].includes(name),
    launch: (command, file) => launchOf(name, command, file),
  };
}

function launchOf(shell: string, command: string, file: string): Launch {
  const run = '&& exec </dev/null && eval "$squashline_script"';
  const read = `IFS= read -rd '' squashline_script ${run}`;
  switch (shell) {
    case 'bash':
      // With a socket for its input, bash takes itself for a remote login and would read ~/.bashrc.
      return { args: ['--norc', '-c', read], input: `${command}\0` };
    case 'zsh':
      return { args: ['-c', read], input: `${command}\0` };
    case 'sh':
    case 'dash':
      return { args: ['-c', `squashline_script=$(cat) ${run}`], input: command };
    case 'powershell':
    case 'pwsh': {
      // Evaluated as text, since the default execution policy refuses script files.
      const evaluate = `Invoke-Expression ([IO.File]::ReadAllText('${file.replace(/['‘-‛]/g, '$&$&')}'))`;
      const script = { path: file, text: `${command}\n\nif (-not $?) { exit 1 }` };
      return { args: ['-NoProfile', '-NonInteractive', '-Command', evaluate], script };
    }
    case 'cmd': {
      const text = `@echo off\nchcp 65001 >nul\n${command}\n`.replace(/\r?\n/g, '\r\n');
      return { args: ['/d', '/s', '/c', `""${file}.cmd""`], script: { path: `${file}.cmd`, text } };
    }
    default:
      return { args: [file], script: { path: file, text: `${command}\n` } };
  }
}

/** A relative entry would find a program that the repository brought, so it is left out. */
export function programFolders(env: NodeJS.ProcessEnv, { platform } = THIS_MACHINE): string[] {
  const paths = platform === 'win32' ? win32 : posix;
  return (variable(env, 'PATH') ?? '').split(paths.delimiter).filter((folder) => paths.isAbsolute(folder));
}

export function findProgram(name: string, env: NodeJS.ProcessEnv, machine = THIS_MACHINE): string | undefined {
  return programFolders(env, machine)
    .map((folder) =>
      machine.platform === 'win32' ? win32.join(folder, name.replace(/(\.exe)?$/i, '.exe')) : posix.join(folder, name),
    )
    .find((path) => machine.exists(path));
}

export function windowsProgram(path: string, env: NodeJS.ProcessEnv): string {
  return win32.join(variable(env, 'SYSTEMROOT') ?? 'C:\\Windows', 'System32', path);
}

function defaultShell(env: NodeJS.ProcessEnv, machine: Machine): string {
  if (machine.platform !== 'win32') return findProgram('bash', env, machine) ?? '/bin/sh';
  // The bash.exe on a Windows PATH is usually WSL's, which sees other paths. Git's is beside git.
  const git = findProgram('git', env, machine);
  const installs = [
    git && win32.join(git, '../..'),
    win32.join(variable(env, 'PROGRAMFILES') ?? 'C:\\Program Files', 'Git'),
  ];
  const bash = installs
    .flatMap((folder) => (folder ? win32.join(folder, 'bin/bash.exe') : []))
    .find((path) => machine.exists(path));
  return bash ?? findProgram('pwsh', env, machine) ?? windowsProgram('WindowsPowerShell/v1.0/powershell.exe', env);
}

/** Windows spells these names in mixed case. */
function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[name] ?? Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1];
}
