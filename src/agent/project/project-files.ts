// Reads the files that go into the prompt unasked. What a repository names never reaches outside it, or a secret.

import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { holdsSecrets } from '../permissions/file-kinds';
import { ifMissing, statOf } from '../tools/files/whole-write';
import { followLinks, locate } from '../tools/places';
import { Hider, REACH } from '../tools/secrets/hiding';
import { type Project, unlessFaulty } from './project';

/** The user's own files may lead anywhere, as links into a folder of dotfiles do. */
export type Owner = 'user' | 'project';

export interface ProjectFile {
  real: string;
  /** With secrets hidden, and plain line ends. */
  text: string;
}

const MAX_LENGTH = 32_000;
const MOST_LISTED = 500;

/** Undefined when there is no such file. Throws with the reason when there is one that may not or cannot be read. */
export async function readProjectFile(
  project: Project,
  path: string,
  owner: Owner,
  within = project.folders,
): Promise<ProjectFile | undefined> {
  const real = await followLinks(path);
  if (!(await statOf(real))?.isFile()) return undefined;
  await requireReachable(path, real, owner, within);
  const whole = decode(await buffer(createReadStream(real, { end: 4 * (MAX_LENGTH + REACH) })));
  const text = (await Hider.load(project.keys))
    .hide(whole, 0, Math.min(whole.length, MAX_LENGTH))
    .toWellFormed()
    .trim();
  return { real, text: whole.length > MAX_LENGTH ? `${text}\n[Cut here. Read the file for the rest.]` : text };
}

/** Text as editors save it: UTF-8 or, from Windows tools, UTF-16. */
export function decode(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes('\0')) throw new Error('it is not text');
  return text.replaceAll(/\r\n?/g, '\n');
}

/** The Markdown files under a folder, by their paths from it. Links are followed, each folder once. */
export async function markdownUnder(project: Project, root: string, owner: Owner): Promise<string[]> {
  const found: string[] = [];
  const visited = new Set<string>();
  const folders = [''];
  for (const folder of folders) {
    const real = await followLinks(join(root, folder)).catch(() => '');
    if (visited.has(real) || visited.add(real).size > MOST_LISTED) continue;
    for (const name of await namesIn(project, join(root, folder), owner))
      (/\.md$/i.test(name) ? found : folders).push(folder ? `${folder}/${name}` : name);
  }
  return found.slice(0, MOST_LISTED);
}

/** Sorted, and without hidden ones. Empty for what is not a folder. */
export async function namesIn(project: Project, folder: string, owner: Owner): Promise<string[]> {
  const list = async (): Promise<string[] | undefined> => {
    const names = await readdir(folder).catch(ifMissing);
    if (names) await requireReachable(folder, await followLinks(folder), owner, project.folders);
    return names;
  };
  const names = (await unlessFaulty(project, folder, list())) ?? [];
  return names
    .filter((name) => !name.startsWith('.'))
    .toSorted()
    .slice(0, MOST_LISTED);
}

export async function requireReachable(path: string, real: string, owner: Owner, within: string[]): Promise<void> {
  const place = (await Promise.all(within.map((folder) => locate(folder, path)))).find(({ outside }) => !outside);
  if (!place && owner === 'project') throw new Error('it is outside the workspace, or links out of it');
  if (place ? place.secret : [path, real].some((each) => holdsSecrets(each.replaceAll('\\', '/'))))
    throw new Error('it is a file that usually holds secrets, or links to one');
}
