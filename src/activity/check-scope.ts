// How a test, build or lint is named, and which others it covers.

import { isTaskRunner } from './programs';
import { projectPath } from './project-paths';

const IN_FOLDER = /^cd (.+?) && /;
const RELATIVE = /^\.\.?(?:\/|$)/;
const FILE = /\/|\.\w/;
/** Flags that pick some of the tests: by the value after them, or by themselves. */
const PICKS_BY =
  /^--?(?:run|skip|grep|filter|tests?|Dtest|testNamePattern|test-name-pattern|project|package|tags?|[gkmt])=/;
const PICKS = /^--?(?:short|lib|doc|bins|lf|last-failed|only-failures|changed|onlyChanged|DskipTests)$/;
/** Only the paths inside a project are compared, so any root will do. */
const ROOT = '/project';

/** What says which things are checked. Flags such as -v or -count=1 only change how a check reports. */
export function checkedBy(args: readonly string[]): string[] {
  return args
    .map((arg) => arg.replace(PICKS_BY, ''))
    .filter((arg) => arg !== '' && (!arg.startsWith('-') || PICKS.test(arg)));
}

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
  if (wide.program !== narrow.program || wide.task !== narrow.task) return false;
  // A name that the other check lacks may yet be the folder of its files.
  const folders = wide.names.filter((name) => !narrow.names.includes(name)).map((name) => pathIn(wide.folder, name));
  if (!folders.every((folder) => narrow.paths.some((path) => holds(folder, path)))) return false;
  const paths = [...wide.paths, ...folders];
  if (paths.length === 0) return wide.folder === narrow.folder;
  // A path names one of Go's packages, and not those below it.
  const isCovered = (path: string): boolean =>
    paths.some((each) => (wide.program === 'go' && !each.endsWith('...') ? each === path : holds(each, path)));
  return narrow.paths.length > 0
    ? narrow.paths.every(isCovered)
    : wide.folder === narrow.folder && isCovered(wide.folder);
}

export interface Scope {
  folder: string;
  program: string;
  /** Of a program that does several things, such as `test` in `npm run test`. */
  task?: string;
  names: string[];
  paths: string[];
}

export function scopeOf(check: string): Scope {
  const folder = folderOf(check);
  const [program = '', ...words] = check.replace(IN_FOLDER, '').split(' ');
  if (words[0] === 'run') words.shift();
  const task = isTaskRunner(program) ? words.shift() : undefined;
  const isPath = (word: string): boolean => RELATIVE.test(word) || (program !== 'go' && FILE.test(word));
  const paths = words.filter(isPath).map((path) => pathIn(folder, path));
  return { folder, program, task, names: words.filter((word) => !isPath(word)), paths };
}

function pathIn(folder: string, path: string): string {
  return projectPath(path, ROOT, folder) || '.';
}

function holds(outer: string, path: string): boolean {
  const base = outer.replace(/\/?\.{3}$|^\.$/, '');
  return base === '' || path === base || path.startsWith(`${base}/`) || path.startsWith(`${base}::`);
}
