// The one walk of a line of Bash, for activity and approvals alike.
// `plain` guards approvals, so it names what is allowed and refuses the rest.

import { type Command, forEachChild, parse, type HereDoc, type Redirection, type SyntaxNode, type Word } from 'unbash';
import { hereTextOf, wildcardOf, wordIsKnown } from './shell-words';

export interface ShellRedirect {
  operator: string;
  target: string;
  /** As written, without the lines of a here-document. */
  source: string;
  /** The lines of a here-document. */
  body?: string;
}

export interface ShellCommand {
  /** What joins it to the command before. A newline is `;`. */
  joint: string;
  /** As written, such as `CI=1`. */
  assignments: string[];
  words: string[];
  /** Each word as written. */
  sources: string[];
  /** For each word, the wildcard pattern that the shell expands it by, if any. */
  wildcards: (string | undefined)[];
  redirects: ShellRedirect[];
  /** Equal for the commands of one subshell or substitution. */
  subshell?: number;
}

export interface ShellLine {
  /** In source order, those inside substitutions and loops included. */
  commands: ShellCommand[];
  /** The values of assignments and the lists of loops. */
  values: string[];
  /** Those of a loop, a group or a subshell. */
  blockRedirects: ShellRedirect[];
  /** False when it is too long or too deeply nested to be read to its end. */
  whole: boolean;
  /** Nothing but simple commands joined by `&&`, `||`, `;`, `|` or a newline, with no word that is computed. */
  plain: boolean;
}

/** Control and invisible characters, which a reader of the command and the shell may take differently. */
const UNSEEN = /[^\P{C}\t\n]|[^\P{Z} ]/u;
/** About a dozen nested substitutions. Each level is parsed anew, so deeper ones are not followed. */
const MOST_DEPTH = 64;
/** Unclosed ones slow the parser by their square, so the rest of a line with more is not read. */
const MOST_BRACKETS = 2_000;

export function parseShell(text: string): ShellLine {
  const end = parsedLength(text);
  const script = parse(text.slice(0, end));
  const whole = end === text.length;
  const plain = !script.errors?.length && !UNSEEN.test(text);
  const line: ShellLine = { commands: [], values: [], blockRedirects: [], whole, plain };
  let joint = ';';
  let subshells = 0;
  const visit = (node: SyntaxNode, depth: number, subshell?: number): void => {
    if (node.type === 'Subshell' || node.type === 'CommandExpansion') subshell = ++subshells;
    line.plain &&= isPlain(node);
    line.whole &&= depth < MOST_DEPTH;
    if (node.type === 'Statement') joint = ';';
    else if (node.type === 'Command') line.commands.push({ ...simpleCommand(node, joint), subshell });
    else if (node.type === 'Redirected') line.blockRedirects.push(...node.redirects.map(redirectOf));
    for (const { value } of valuesAt(node)) line.values.push(value);

    if (depth >= MOST_DEPTH || (node.type === 'HereDoc' && node.delimiter?.quoted)) return;
    if (node.type === 'Word' && hereTextOf(node) !== undefined) return;
    if (node.type !== 'AndOr' && node.type !== 'Pipeline')
      return forEachChild(node, (child) => visit(child, depth + 1, subshell));
    for (const [index, child] of node.commands.entries()) {
      joint = node.operators[index - 1] ?? joint;
      visit(child, depth + 1, subshell);
    }
  };
  visit(script, 0);
  return { ...line, plain: line.plain && line.whole && line.commands.length > 0 };
}

function parsedLength(line: string): number {
  let brackets = 0;
  for (const { index } of line.matchAll(/[({]/g)) if (++brackets > MOST_BRACKETS) return index;
  return line.length;
}

function simpleCommand({ name, args, prefix, redirects }: Command, joint: string): ShellCommand {
  const words = name ? [name, ...args] : [];
  return {
    joint,
    assignments: prefix.flatMap((each) => (each.type === 'Assignment' ? each.text : [])),
    words: words.map((word) => (word.type === 'Word' ? (hereTextOf(word) ?? word.value) : word.text)),
    sources: words.map(({ text }) => text),
    wildcards: words.map((word) => (word.type === 'Word' ? wildcardOf(word) : undefined)),
    redirects: redirects.map(redirectOf),
  };
}

function redirectOf(redirect: Redirection): ShellRedirect {
  const { operator, descriptor } = redirect;
  const target = redirect.type === 'HereDoc' ? redirect.delimiter : redirect.target;
  return {
    operator,
    target: target?.value ?? '',
    source: `${descriptor?.type === 'FileDescriptor' ? descriptor.value : ''}${operator}${target?.text ?? ''}`,
    ...(redirect.type === 'HereDoc' && { body: redirect.body.text }),
  };
}

function valuesAt(node: SyntaxNode): readonly Word[] {
  if (node.type === 'Assignment') return node.value.type === 'Word' ? [node.value] : node.value.elements;
  return node.type === 'For' ? (node.wordlist ?? []) : [];
}

function isPlain(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Statement':
      return !node.background;
    case 'Pipeline':
      return node.operators.every((operator) => operator === '|') && node.prefixes.every(({ type }) => type === 'Time');
    case 'Command':
      return isPlainCommand(node);
    case 'Script':
    case 'AndOr':
      return true;
    // Their command has judged these.
    case 'Assignment':
    case 'Redirect':
    case 'HereString':
    case 'HereDoc':
    case 'HereDocDelimiter':
    case 'HereDocBody':
    case 'Word':
    case 'Literal':
    case 'SingleQuoted':
    case 'DoubleQuoted':
    case 'Glob':
    case 'BraceExpansion':
    case 'SimpleExpansion':
    case 'FileDescriptor':
      return true;
    default:
      return false;
  }
}

function isPlainCommand({ name, prefix, suffix }: Command): boolean {
  const isLiteral = (word: Word | undefined): boolean => word !== undefined && wordIsKnown(word) && !wildcardOf(word);
  const parts = [...prefix, ...suffix];
  return (
    isLiteral(name) &&
    parts.every((part, index) => {
      if (part.type === 'Word') return wordIsKnown(part, name!.value === 'echo');
      if (part.type === 'Assignment') return !part.index && part.value.type === 'Word' && isLiteral(part.value);
      if (part.descriptor?.type === 'FileDescriptorVariable') return false;
      if (part.type === 'HereDoc') return isPlainHereDocument(part);
      // To dash, `a &>b c` is two commands.
      const splits = part.operator.startsWith('&') && (index < prefix.length || index < parts.length - 1);
      return !splits && isLiteral(part.target);
    })
  );
}

/** Shells disagree on a closing word that is continued over two lines. */
function isPlainHereDocument({ delimiter, body, closing }: HereDoc): boolean {
  if (!delimiter || !closing) return false;
  return delimiter.quoted || (!/[$`\\]/.test(body.text) && closing.end - closing.pos === delimiter.value.length);
}
