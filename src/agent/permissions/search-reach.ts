// A recursive search prints files that it does not name, so what it can reach is checked for secrets.

import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { minimatch } from 'minimatch';
import { concernOf, type Folders, locate, type Place } from '../tools/places';
import { statOf } from '../tools/files/whole-write';
import { holdsSecrets } from './file-kinds';
import { LOGIN } from './git-repository';
import type { Descent } from './readers';

const WALK_TIMEOUT_MS = 2_000;
const IGNORE_FILES = ['.gitignore', '.ignore', '.rgignore'];
const ADVICE = 'The grep tool leaves such files out.';

export async function concernOfDescent(
  workspace: Folders,
  roots: Place[],
  descent: Descent,
): Promise<string | undefined> {
  const signal = AbortSignal.timeout(WALK_TIMEOUT_MS);
  const folders = new Map(roots.map(({ real, path }) => [real, path]));
  const shown: string[] = [];
  for (const root of descent.skipsHidden ? roots : [])
    for (let up = root; up.path !== '.' && !up.outside && dirname(up.real) !== up.real;) {
      up = await locate(workspace, dirname(up.real));
      shown.push(...(await unignoredIn(up.real)));
    }

  for (const [folder, folderPath] of folders) {
    if (signal.aborted) return `The search covers too many files to check for secrets. ${ADVICE}`;
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    if (descent.skipsHidden && entries.some(({ name }) => IGNORE_FILES.includes(name)))
      shown.push(...(await unignoredIn(folder)));
    for (const entry of entries) {
      const { name } = entry;
      const [real, path] = [join(folder, name), folderPath === '.' ? name : `${folderPath}/${name}`];
      if (descent.skipsHidden && name.startsWith('.') && !matchesAny(name, shown)) continue;
      if (entry.isDirectory()) {
        // What was installed is public, though links in it can lead anywhere.
        const isInstalled = name === 'node_modules' && !descent.followsLinks;
        if (!isInstalled && !matchesSurely(name, descent.skippedFolders)) folders.set(real, path);
      } else if (entry.isSymbolicLink()) {
        const target = descent.followsLinks ? await locate(workspace, real).catch(() => undefined) : undefined;
        const concern = target && concernOf(target, 'read');
        if (concern) return `The search follows the link ${path}. ${concern}`;
        if (target) folders.set(target.real, target.path);
      } else if (isRead(name, descent) && holdsSecrets(path) && (await mayHoldLogin(real, path))) {
        return `The search can reach ${path}, which usually holds secrets. ${ADVICE}`;
      }
    }
  }
  return undefined;
}

/** Only the plainest ways of narrowing a search are trusted. */
function isRead(name: string, { only, skippedFiles }: Descent): boolean {
  const isNarrowed = only.length > 0 && only.every((glob) => !/[/[\\]/.test(glob));
  return (!isNarrowed || matchesAny(name, only)) && !matchesSurely(name, skippedFiles);
}

function matchesAny(name: string, globs: string[]): boolean {
  const options = { dot: true, nonegate: true, nocomment: true, noext: true, braceExpandMax: 100 };
  return globs.some((glob) => minimatch(name, glob, options) || /(\{.*){3}/.test(glob));
}

function matchesSurely(name: string, globs: string[]): boolean {
  return matchesAny(
    name,
    globs.filter((glob) => /^[\w.*-]+$/.test(glob)),
  );
}

/** Every repository has a configuration, and few have a login in it. */
async function mayHoldLogin(real: string, path: string): Promise<boolean> {
  return !/(^|\/)\.git\/(.*\/)?config$/.test(path) || LOGIN.test(await textOf(real));
}

/** A `!` line in an ignore file makes ripgrep read a hidden file. */
async function unignoredIn(folder: string): Promise<string[]> {
  const texts = await Promise.all(IGNORE_FILES.map((name) => textOf(join(folder, name))));
  return [...texts.join('\n').matchAll(/^!(.+)/gm)].map(([, glob]) => basename(glob!.trim()));
}

async function textOf(path: string): Promise<string> {
  const stats = await statOf(path).catch(() => undefined);
  return stats?.isFile() ? readFile(path, 'utf8').catch(() => '') : '';
}
