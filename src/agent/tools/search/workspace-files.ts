// The folders that a search covers, and their files.

import { posix } from 'node:path';
import { isWithin, locate, type Place } from '../places';
import type { Workspace } from '../workspace';
import { statOf } from '../files/whole-write';
import { collectFiles } from './file-listing';

export interface SearchRoot {
  place: Place;
  /** False for a path in another root that lies inside this one, so that each file is found once. */
  owns: (path: string) => boolean;
}

/** Every folder of the workspace. One that has been deleted must not fail the search of the rest. */
export async function workspaceRoots(workspace: Workspace): Promise<SearchRoot[]> {
  const places = [await locate(workspace, '.')];
  for (const folder of workspace.otherFolders()) {
    const place = await locate(workspace, folder);
    if (places.every(({ real }) => real !== place.real) && (await statOf(place.real))) places.push(place);
  }
  return places.map((place) => {
    const inner = places.filter((other) => other !== place && isWithin(place.real, other.real));
    return { place, owns: (path) => !inner.some(({ real }) => isWithin(real, `${place.real}/${path}`)) };
  });
}

/** Named as in `Place.path`, and sorted in each root. Longer than `limit` when the listing was stopped early. */
export async function filesOfRoots(
  workspace: Workspace,
  roots: SearchRoot[],
  options: { limit: number; signal: AbortSignal; filterFor?: (root: Place) => (path: string) => boolean },
): Promise<string[]> {
  const paths: string[] = [];
  for (const { place, owns } of roots) {
    if (paths.length > options.limit) break;
    const matches = options.filterFor?.(place);
    const found = await collectFiles(workspace, place.real, {
      limit: options.limit - paths.length,
      signal: options.signal,
      keep: (path) => owns(path) && (matches?.(path) ?? true),
    });
    for (const path of found) paths.push(place.path === '.' ? path : posix.join(place.path, path));
  }
  return paths;
}
