// The simple commands inside a line of Bash. `plain` guards approvals, so it names what is allowed and refuses the rest.

import { type Command, forEachChild, parse, type SyntaxNode, type Word } from 'unbash';

interface ShellCommand {
  words: string[];
  redirects: { operator: string; target: string }[];
}

export interface ShellLine {
  /** In source order, those inside substitutions and loops included. */
  commands: ShellCommand[];
  /** Nothing but simple commands with literal words, joined by `&&`, `||`, `;`, `|` or a newline. */
  plain: boolean;
}

/** Control and invisible characters, which a reader of the command and the shell may take differently. */
const UNSEEN = /[^\P{C}\t\n]|[^\P{Z} ]/u;
/** Outside quotes, what Bash or zsh could expand. `HEAD~1` is literal; `~/x` and `a=~/x` are not. */
const EXPANDS = /[*?[{$`()<>]|(?:^|[=:])~|^=/;
/** About a dozen nested substitutions. Each level is parsed anew, so deeper ones are not followed. */
const MOST_DEPTH = 64;
/** Unclosed ones slow the parser by their square, so the rest of a line with more is not read. */
const MOST_BRACKETS = 2_000;

export function parseShell(line: string): ShellLine {
  const end = parsedLength(line);
  const script = parse(line.slice(0, end));
  const commands: ShellCommand[] = [];
  let plain = end === line.length && !script.errors?.length && !UNSEEN.test(line);
  const visit = (node: SyntaxNode, depth: number): void => {
    plain &&= depth < MOST_DEPTH && isPlain(node);
    if (node.type === 'Command') commands.push(simpleCommand(node));
    if (depth >= MOST_DEPTH || (node.type === 'HereDoc' && node.delimiter?.quoted)) return;
    forEachChild(node, (child) => visit(child, depth + 1));
  };
  visit(script, 0);
  return { commands, plain: plain && commands.length > 0 };
}

function parsedLength(line: string): number {
  let brackets = 0;
  for (const { index } of line.matchAll(/[({]/g)) if (++brackets > MOST_BRACKETS) return index;
  return line.length;
}

function simpleCommand({ name, args, redirects }: Command): ShellCommand {
  return {
    words: name ? [name.value, ...args.map((word) => (word.type === 'Word' ? word.value : word.text))] : [],
    redirects: redirects.map((redirect) => ({
      operator: redirect.operator,
      target: (redirect.type === 'HereDoc' ? redirect.delimiter : redirect.target)?.value ?? '',
    })),
  };
}

function isPlain(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Script':
    case 'AndOr':
    case 'Literal':
    case 'SingleQuoted':
    case 'DoubleQuoted':
      return true;
    case 'Statement':
      return !node.background;
    case 'Pipeline':
      return node.operators.every((operator) => operator === '|');
    case 'Command':
      return node.name !== undefined;
    case 'Word':
      return !EXPANDS.test(unquotedText(node));
    default:
      return false;
  }
}

function unquotedText({ text, parts }: Word): string {
  const bare = parts ? parts.map((part) => (part.type === 'Literal' ? part.text : '_')).join('') : text;
  return bare.replaceAll('\\\n', '').replace(/\\./g, '_');
}
