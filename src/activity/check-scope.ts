// How a test, build or lint is named, and which others it covers.

import { projectPath } from './project-paths';

const IN_FOLDER = /^cd (.+?) && /;
const RELATIVE = /^\.\.?(?:\/|$)/;
/** Only the paths inside a project are compared, so any root will do. */
const ROOT = '/project';

/** One command in two folders is two checks. */
export function checkIn(folder: string, command: string): string {
  return folder === '.' || !folder ? command : `cd ${folder} && ${command}`;
}

export function folderOf(check: string): string {
  return IN_FOLDER.exec(check)?.[1] ?? '.';
}

/** `npm test` includes `npm test a.ts`, and `go test ./...` in src includes `go test ./src/auth`. */
export function includesCheck(check: string, other: string): boolean {
  const [wide, narrow] = [scopeOf(check), scopeOf(other)];
  if (!narrow.words.startsWith(wide.words)) return false;
  if (wide.paths.length === 0) return wide.folder === narrow.folder;
  const isCovered = (path: string): boolean =>
    wide.paths.some((each) => each === path || (each.endsWith('...') && `${path}/`.startsWith(each.slice(0, -3))));
  return narrow.paths.length > 0
    ? narrow.paths.every(isCovered)
    : wide.folder === narrow.folder && isCovered(wide.folder);
}

function scopeOf(check: string): { folder: string; words: string; paths: string[] } {
  const folder = folderOf(check);
  const words = check.replace(IN_FOLDER, '').split(' ');
  return {
    folder,
    words: `${words.filter((word) => !RELATIVE.test(word)).join(' ')} `,
    paths: words
      .filter((word) => RELATIVE.test(word))
      .map((path) => projectPath(path === '.' ? './...' : path, ROOT, folder)),
  };
}
