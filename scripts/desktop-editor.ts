// Finds a desktop VS Code that is installed, also where its `code` command is not on the path.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { CACHE, findProgram } from './project';

/** Where the installers put the command. */
function usualPlaces(): string[] {
  const { platform, env } = process;
  const home = homedir();
  if (platform === 'darwin')
    return ['/Applications', join(home, 'Applications'), join(home, 'Downloads')].flatMap((folder) =>
      ['Visual Studio Code.app', 'Visual Studio Code - Insiders.app'].map((app) =>
        join(folder, app, 'Contents/Resources/app/bin/code'),
      ),
    );
  if (platform === 'win32')
    return [env.LOCALAPPDATA && join(env.LOCALAPPDATA, 'Programs'), env.ProgramFiles].flatMap((folder) =>
      folder ? [join(folder, 'Microsoft VS Code/bin/code.cmd')] : [],
    );
  return ['/usr/share/code/bin/code', '/snap/bin/code'];
}

function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);
}

export function findDesktopEditor(): string | undefined {
  if (!hasDisplay()) return undefined;
  const onPath = findProgram('code', 'code-insiders', 'codium');
  // In a remote editor's terminal, `code` is a relay that cannot load an extension from a folder.
  if (onPath && !process.env.VSCODE_IPC_HOOK_CLI) return onPath;
  return usualPlaces().find((path) => existsSync(path));
}

/** Gives the program's path. */
export async function downloadDesktopEditor(): Promise<string> {
  if (!hasDisplay()) throw new Error('there is no display for desktop VS Code');
  return downloadAndUnzipVSCode({ cachePath: join(CACHE, 'vscode') }).catch((error: Error) => {
    throw new Error(`desktop VS Code could not be downloaded (${error.message})`);
  });
}
