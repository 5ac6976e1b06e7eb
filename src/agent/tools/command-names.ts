// The words of a command line that may be paths, and what the command may do to them.

import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { actionOf } from '../../activity/programs';
import type { ShellLine } from '../../activity/shell';
import { holdsSecrets } from './places';
import { programName } from './prefixes';

type Command = ShellLine['commands'][number];

export interface Name {
  text: string;
  access: 'read' | 'edit';
  /** It may be no path at all, so it counts only if such a file exists. */
  doubtful: boolean;
}

const ONLY_READS = /^(cat|ls|head|tail|wc|du|stat|diff|test|jq|tree|[ef]?grep|rg)$/;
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
/** Below the limits at which `parseShell` stops reading. */
const MOST_DEPTH = 60;
const MOST_BRACKETS = 2_000;

/** With `isPiped`, text that the command prints may become another's arguments. */
export function* namesIn({ words, redirects }: Command, isPiped: boolean): Generator<Name> {
  const [first = '', ...rest] = words;
  const program = programName(first);
  const access = onlyReads(program, rest) ? 'read' : 'edit';
  const isTest = actionOf(words).kind === 'test';
  const isAllText = program === 'tr' || (PRINTS_TEXT.test(program) && !isPiped);
  for (const [index, word] of rest.entries()) {
    const option = rest[index - 1] ?? '';
    if ((isAllText && !word.includes('/*')) || TEXT_OPTION.test(`${program} ${rest[0]} ${option}`)) continue;
    const isFilter = isTest && TEST_FILTER.test(option);
    const doubtful = TAKES_PATTERN.test(program) || isFilter || LIKE_CODE.test(word);
    yield { text: word, access, doubtful: doubtful && !(word.startsWith('.') && holdsSecrets(word)) };
    // As in --out=FILE, -oFILE, @FILE and HEAD:FILE.
    const value = /^(?:[\w.-]+=@?|-[a-zA-Z]+(?=[/~.])|-[a-zA-Z]|@|[\w~^]*:(?!\/\/))(\S+)$/.exec(word)?.[1];
    if (value && value !== '/') yield { text: value, access, doubtful };
    yield* namesInScript(word, access);
  }
  for (const { operator, target } of redirects) yield* redirected(operator, target);
}

/** The script of `sh -c SCRIPT`, which is a command line in its own right. */
export function shellScript(words: readonly string[]): string | undefined {
  const shell = words.findIndex((word) => SHELL.test(programName(word)));
  return shell >= 0 && /^-[a-z]*c$/.test(words[shell + 1] ?? '') ? words[shell + 2] : undefined;
}

/**
 * The names that are no argument of a command: in assignments, loops, redirections of a block, and scripts given as
 * here-documents. Undefined when the line is too deeply nested for all its commands to be known.
 */
export function namesAround(line: string): Name[] | undefined {
  if (line.split(/[({]/).length > MOST_BRACKETS) return undefined;
  const names: Name[] = [];
  let isWhole = true;
  const visit = (node: SyntaxNode, depth: number): void => {
    isWhole &&= depth < MOST_DEPTH;
    if (!isWhole) return;
    for (const name of namesAt(node)) names.push(name);
    if (node.type !== 'HereDoc' || !node.delimiter?.quoted) forEachChild(node, (child) => visit(child, depth + 1));
  };
  visit(parse(line), 0);
  return isWhole ? names : undefined;
}

function* namesAt(node: SyntaxNode): Generator<Name> {
  if (node.type === 'Assignment') {
    for (const { value } of node.value.type === 'Word' ? [node.value] : node.value.elements) yield valueName(value);
  } else if (node.type === 'For') {
    for (const { value } of node.wordlist ?? []) yield valueName(value);
  } else if (node.type === 'Redirected') {
    for (const each of node.redirects)
      if (each.type === 'Redirect') yield* redirected(each.operator, each.target?.value ?? '');
  } else if (node.type === 'Command' && INTERPRETER.test(programName(node.name?.value ?? ''))) {
    for (const each of node.redirects) if (each.type === 'HereDoc') yield* namesInScript(each.body.text, 'edit');
  }
}

/** A value such as `/` or `/api` is more often part of a URL. */
function valueName(text: string): Name {
  return { text: text === '/' ? '' : text, access: 'read', doubtful: !/^(\.\.|~)\//.test(text) };
}

function onlyReads(program: string, args: string[]): boolean {
  if (args.some((arg) => /^(-o$|--output)/.test(arg)) && /^(git|tree)$/.test(program)) return false;
  if (program === 'git') return GIT_ONLY_READS.test(args[0] ?? '');
  return program === 'find' ? !args.some((arg) => FIND_WRITES.test(arg)) : ONLY_READS.test(program);
}

/** As in a script given to `node -e`. */
function* namesInScript(script: string, access: Name['access']): Generator<Name> {
  for (const text of script.split(/[\s'"`()[\],;:=<>|&]+/)) {
    if (text !== script && /\w/.test(text)) yield { text, access, doubtful: true };
  }
}

function redirected(operator: string, text: string): Name[] {
  return operator.includes('<<') ? [] : [{ text, access: operator.includes('>') ? 'edit' : 'read', doubtful: false }];
}
