// Where a path really leads, and whether going there needs the user's word.

import { readlink, realpath } from 'node:fs/promises';
import nodePath, { type PlatformPath } from 'node:path';
import { holdsSecrets, runsCode } from '../permissions/file-kinds';

export interface Place {
  /** As it was named, which is how the editor knows it. */
  absolute: string;
  /** With every link followed. */
  real: string;
  /** With forward slashes: relative to the workspace when inside it, else absolute. */
  path: string;
  outside: boolean;
  secret: boolean;
  /** Some tool runs what is written here. */
  guarded: boolean;
}

const MAX_LINKS = 40;

/** `from` is the folder that a relative path starts in. */
export async function locate(cwd: string, path: string, from = cwd): Promise<Place> {
  const absolute = nodePath.resolve(from, path);
  const isOtherHost = absolute.startsWith('\\\\') && nodePath.parse(absolute).root !== nodePath.parse(cwd).root;
  // Merely resolving a Windows share would sign in to its host.
  const real = isOtherHost ? absolute : await followLinks(absolute);
  return classify({ root: cwd, path: absolute }, { root: await followLinks(cwd), path: real });
}

type Rooted = { root: string; path: string };

export function classify(named: Rooted, real: Rooted, paths: PlatformPath = nodePath): Place {
  const show = ({ root, path }: Rooted): string => {
    const relative = paths.relative(root, path);
    const shown = relative.split(paths.sep)[0] === '..' ? path : relative || '.';
    return shown.replaceAll(paths.sep, '/');
  };
  const path = show(real);
  const names = [path, show(named)];
  return {
    absolute: named.path,
    real: real.path,
    path,
    outside: paths.isAbsolute(path),
    secret: names.some(holdsSecrets),
    guarded: names.some(runsCode),
  };
}

export function concernOf(place: Place, access: 'list' | 'read' | 'edit'): string | undefined {
  if (place.outside) return `${place.path} is outside the workspace.`;
  if (place.secret && access !== 'list') return `${place.path} usually holds secrets.`;
  if (place.guarded && access === 'edit')
    return `A change to ${place.path} can make git, the editor or another tool run code.`;
  return undefined;
}

/** Works for a path that does not exist yet, and for a link to one. */
export async function followLinks(path: string, links = 0): Promise<string> {
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined || nodePath.dirname(path) === path) return real ?? path;
  if (links > MAX_LINKS) throw new Error(`${path} is a loop of symbolic links. Name the file itself.`);
  const folder = await followLinks(nodePath.dirname(path), links);
  const here = nodePath.join(folder, nodePath.basename(path));
  const target = await readlink(here).catch(() => undefined);
  return target === undefined ? here : followLinks(joinUnresolved(folder, target), links + 1);
}

/** Leaves `..` in place: after a link, the system takes it from where the link leads. */
export function joinUnresolved(folder: string, path: string): string {
  return nodePath.isAbsolute(path) ? path : `${folder}${nodePath.sep}${path}`;
}
