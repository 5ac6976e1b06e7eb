// Where a path really leads, and whether going there needs the user's word.

import { readlink, realpath } from 'node:fs/promises';
import nodePath, { type PlatformPath } from 'node:path';
import { holdsSecrets, runsCode } from '../permissions/file-kinds';

export interface Place {
  /** As it was named, which is how the editor knows it. */
  absolute: string;
  /** With every link followed. */
  real: string;
  /** With forward slashes: relative to the workspace's first folder when inside it, else absolute. */
  path: string;
  outside: boolean;
  secret: boolean;
  /** Some tool runs what is written here. */
  guarded: boolean;
}

export interface Folders {
  /** The first folder. Commands and relative paths start here. */
  cwd: string;
  /** The rest of a multi-root workspace, as it is now. */
  otherFolders(): readonly string[];
}

const MAX_LINKS = 40;

/** `within` is a workspace, or one folder alone. `from` is the folder that a relative path starts in. */
export async function locate(within: Folders | string, path: string, from?: string): Promise<Place> {
  const roots = typeof within === 'string' ? [within] : [within.cwd, ...within.otherFolders()];
  const absolute = nodePath.resolve(from ?? roots[0]!, path);
  const isOtherHost =
    absolute.startsWith('\\\\') && roots.every((root) => nodePath.parse(absolute).root !== nodePath.parse(root).root);
  // Merely resolving a Windows share would sign in to its host.
  const real = isOtherHost ? absolute : await followLinks(absolute);
  const places = await Promise.all(
    roots.map(async (root) => classify({ root, path: absolute }, { root: await followLinks(root), path: real })),
  );
  const holding = places.filter(({ outside }) => !outside);
  if (holding.length === 0) return places[0]!;
  // Folders can lie inside each other, and an inner one must not hide that a file is in `.git` or `.ssh`.
  return {
    ...places[0]!,
    outside: false,
    secret: holding.some(({ secret }) => secret),
    guarded: holding.some(({ guarded }) => guarded),
  };
}

/** By their names alone. A folder is within itself. */
export function isWithin(folder: string, path: string): boolean {
  const way = nodePath.relative(folder, path);
  return !nodePath.isAbsolute(way) && way.split(nodePath.sep)[0] !== '..';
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
