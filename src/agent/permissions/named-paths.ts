// The words of a command line that may be paths, and what the command may do to them.

import { actionOf } from '../../activity/programs';
import type { ShellLine, ShellRedirect } from '../../activity/shell-line';
import { holdsSecrets } from './file-kinds';
import { programName } from './program-name';
import type { CommandStep } from './command-steps';

export interface Name {
  text: string;
  /** With `list`, nothing of what the file holds is shown. */
  access: 'list' | 'read' | 'edit';
  /** It may be no path at all, so it counts only if such a file exists. */
  doubtful: boolean;
  wildcard?: string;
}

const ONLY_READS = /^(cat|ls|head|tail|wc|du|stat|diff|test|jq|[ef]?grep|rg)$/;
const GIT_ONLY_READS = /^(status|diff|log|show|blame|ls-files|add|commit)$/;
const FIND_WRITES = /^-(delete|exec|ok|fprint|fls)/;
const TAKES_PATTERN = /^([ef]?grep|rg|sed|awk)$/;
const PRINTS_TEXT = /^(echo|printf)$/;
/** A program, its first argument, and an option whose value is text and no path. */
const TEXT_OPTION = /^(git (commit|tag|stash|merge) (-a?m|--message)|git log --grep|gh \S+ --(title|body)|cut \S+ -d)$/;
/** Their value is a test's name, and often a route. */
const TEST_FILTER = /^(-[kt]|--grep|--testNamePattern|--test-name-pattern)$/;
const SHELL = /^(ba|da|z)?sh$/;
const INTERPRETER = /^((ba|da|z)?sh|python|node|ruby|perl|php)$/;
/** `process.env`, `.key` and `credentials` are more often code than files. */
const LIKE_CODE = /^([\w.]*(\w\.env|\.key)|credentials|kubeconfig)$/;

/** With `feedsOthers`, what the command prints may become another's arguments. */
export function* namesIn(step: CommandStep, feedsOthers: boolean): Generator<Name> {
  const { command, words, reading, task } = step;
  const known = reading ?? task;
  const listsOnly = reading?.listsOnly === true || words[0] === 'echo';
  const access = listsOnly && !feedsOthers ? 'list' : words[0] === 'mkdir' ? 'edit' : 'read';
  for (const [index, wildcard] of command.wildcards.entries())
    if (wildcard)
      yield { text: command.words[index]!, access: known ? access : accessOf(words), doubtful: true, wildcard };
  if (!known || (feedsOthers && (listsOnly || words[0] === 'printf'))) yield* guessedNames(words, feedsOthers);
  if (!known) return;
  // Git prints a file from its history whether or not it is still there.
  for (const text of known.paths) yield { text, access, doubtful: !reading && isLikeCode(text) };
  for (const text of known.doubtful ?? []) yield { text, access, doubtful: true };
}

/** The files that a command is redirected to or from, and those in a script that it is given as input. */
export function* namesInRedirects(redirects: readonly ShellRedirect[], program = ''): Generator<Name> {
  for (const { operator, target, body } of redirects) {
    if (body !== undefined && INTERPRETER.test(programName(program))) yield* namesInScript(body, 'edit');
    if (!operator.includes('<<'))
      yield { text: target, access: operator.includes('>') ? 'edit' : 'read', doubtful: false };
  }
}

/** The names that are no argument of a command. A value such as `/` or `/api` is more often part of a URL. */
export function* namesAround({ values, blockRedirects }: ShellLine): Generator<Name> {
  for (const text of values)
    if (text !== '/') yield { text, access: 'read', doubtful: !/^(\.\.|~)\//.test(text), wildcard: text };
  yield* namesInRedirects(blockRedirects);
}

/** For a command that is not known, any word may be a path. */
function* guessedNames(words: readonly string[], isPiped: boolean): Generator<Name> {
  const [first = '', ...rest] = words;
  const program = programName(first);
  const access = accessOf(words);
  const isTest = actionOf(words).kind === 'test';
  const isAllText = program === 'tr' || (PRINTS_TEXT.test(program) && !isPiped);
  for (const [index, word] of rest.entries()) {
    const option = rest[index - 1] ?? '';
    if (isAllText || TEXT_OPTION.test(`${program} ${rest[0]} ${option}`)) continue;
    const isFilter = isTest && TEST_FILTER.test(option);
    const doubtful = isLikeCode(word) || ((TAKES_PATTERN.test(program) || isFilter) && !isHiddenSecret(word));
    yield { text: word, access, doubtful, wildcard: /[*?[{]/.test(word) && !/[\s"']/.test(word) ? word : undefined };
    // As in --out=FILE, -oFILE, @FILE and HEAD:FILE.
    const value = /^(?:[\w.-]+=@?|-[a-zA-Z]+(?=[/~.])|-[a-zA-Z]|@|[\w~^]*:(?!\/\/))(\S+)$/.exec(word)?.[1];
    if (value && value !== '/') yield { text: value, access, doubtful };
    yield* namesInScript(word, access);
  }
}

/** The script of `sh -c SCRIPT`, which is a command line in its own right. */
export function shellScript(words: readonly string[]): string | undefined {
  const shell = words.findIndex((word) => SHELL.test(programName(word)));
  return shell >= 0 && /^-[a-z]*c$/.test(words[shell + 1] ?? '') ? words[shell + 2] : undefined;
}

function isHiddenSecret(word: string): boolean {
  return word.startsWith('.') && holdsSecrets(word);
}

function isLikeCode(word: string): boolean {
  return LIKE_CODE.test(word) && !isHiddenSecret(word);
}

function accessOf([first = '', ...args]: readonly string[]): Name['access'] {
  const program = programName(first);
  const onlyReads =
    program === 'git'
      ? GIT_ONLY_READS.test(args[0] ?? '') && !args.some((arg) => /^(-o$|--output)/.test(arg))
      : ONLY_READS.test(program) || (program === 'find' && !args.some((arg) => FIND_WRITES.test(arg)));
  return onlyReads ? 'read' : 'edit';
}

/** As in a script given to `node -e`. */
function* namesInScript(script: string, access: Name['access']): Generator<Name> {
  for (const text of script.split(/[\s'"`()[\],;:=<>|&]+/)) {
    if (text !== script && /\w/.test(text)) yield { text, access, doubtful: true };
  }
}
