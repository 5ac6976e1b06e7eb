// Reads a line of PowerShell as the Unix commands that would do the same. It describes work, and guards nothing.

import type { SimpleCommand } from './describe-command';

/** A comment, a here-string, a separator, a redirection or a word. A backslash is plain, and a backtick escapes. */
const TOKEN =
  /(?<skipped><#[^]*?(?:#>|$)|#.*|`\r?\n|@(?<quote>['"])\r?\n[^]*?(?:\n\k<quote>@|$))|(?<separator>[;|\n{}()]|&&|[@$][({])|(?<redirect>[\d*]?>>?(?:&\d)?)|(?:'[^']*'?|"(?:`[^]|[^"`])*"?|`.|[^\s;|{}()>'"`,])+/g;
const QUOTED = /'([^']*)'?|"([^"]*)"?/g;
const PATH_FLAG = /^-(?:path|literalpath|filepath)$/i;
const SWITCH = /^-(?:raw|force|append|nonewline|noclobber|passthru|wait|asbytestream)$/i;
/** A value, a keyword, or a cmdlet that only shapes what is piped through it. */
const SILENT =
  /^(?:[$'"[\d.@+=!-](?![\\/.])|(?:if|else|elseif|foreach|for|while|try|catch|finally|return|select|where|[%?])$|(?:write|format|convertto|convertfrom|measure)-|\w+-object$|out-(?:null|string|host)$|(?:join|split)-path$|start-sleep$|pop-location$)/i;

export function powerShellCommands(line: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [{ words: [], redirects: [] }];
  let operator: string | undefined;
  for (const { 0: token, groups } of line.matchAll(TOKEN)) {
    const { words, redirects } = commands.at(-1)!;
    if (groups!.skipped) continue;
    if (groups!.separator) commands.push({ words: [], redirects: [] });
    else if (operator) redirects.push({ operator, target: unquoted(token) });
    else if (!groups!.redirect) words.push(token);
    operator = groups!.redirect && !token.includes('&') ? token.replace(/^[\d*]/, '') : undefined;
  }
  return commands.map(asUnix);
}

function asUnix({ words: written, redirects }: SimpleCommand): SimpleCommand {
  const statement = written[1] === '=' ? written.slice(2) : written;
  const isInvoked = statement[0] === '&';
  const [first = '', ...args] = statement.slice(isInvoked ? 1 : 0);
  const program = unquoted(first)
    .replaceAll('\\', '/')
    .replace(/\.(?:exe|cmd|bat)$/i, '');
  const as = (...words: string[]): SimpleCommand => ({ words, redirects });
  const path = pathIn(args);
  if (/^(?:set-location|push-location|cd|chdir|sl|pushd)$/i.test(first)) return as('cd', path);
  if (/^(?:get-content|gc|cat|type)$/i.test(first)) return as('cat', path);
  if (/^(?:set|add|clear)-content$/i.test(first)) return { words: [], redirects: [{ operator: '>', target: path }] };
  if (/^(?:out-file|tee-object)$/i.test(first)) return as('tee', path);
  if (/^(?:get-\w+|select-string|test-path|resolve-path|gci|dir|sls)$/i.test(first)) return as('ls');
  return !isInvoked && SILENT.test(first) ? as() : as(program, ...args.map(unquoted));
}

/** The named path, else the first argument that belongs to no parameter. */
function pathIn(args: string[]): string {
  const named = args.findIndex((arg) => PATH_FLAG.test(arg));
  const isFree = (arg: string, index: number): boolean => {
    const before = args[index - 1] ?? '';
    return !arg.startsWith('-') && (!before.startsWith('-') || SWITCH.test(before));
  };
  return unquoted((named === -1 ? args.find(isFree) : args[named + 1]) ?? '');
}

function unquoted(word: string): string {
  return word.replace(QUOTED, '$1$2');
}
