// The parts of the small languages of sed, awk, jq and find that only print.

/** A delimiter inside brackets ends a pattern in some versions and not in others, so it is refused. */
const sedPattern = (end: string): string =>
  String.raw`(?:[^${end}\\\n[]|\\.|\[\^?[^${end}\\\n[\]^][^${end}\\\n[\]]*\])*`;
const sedSubstitution = (end: string): string =>
  String.raw`s[${end}]${sedPattern(end)}[${end}](?:[^${end}\\\n]|\\.)*[${end}][gpI\d]*`;
const SED_ADDRESS = String.raw`(?:\+?\d+|\$|/${sedPattern('/')}/)`;
const SED_ACTION = ['[pdq=]', ...['/', '|', '#'].map(sedSubstitution)].join('|');
const SED_COMMAND = String.raw` *(?:${SED_ADDRESS}(?:,${SED_ADDRESS})? *)?!?(?:${SED_ACTION}) *(?:[;\n]|$)`;
const LONGEST_SED_SCRIPT = 2_000;

const FIND_FLAG = /^([()!]|-(a|and|o|or|not|empty|prune|print0?|ls|depth|quit))$/;
const FIND_TEST = /^-(i?(name|path|regex)|type|(max|min)depth|size|[acm](time|min)|newermt|perm|printf)$/;

export function sedOnlyPrints(script: string): boolean {
  return script.length <= LONGEST_SED_SCRIPT && script.replace(new RegExp(SED_COMMAND, 'gy'), '') === '';
}

/** A `>` is a comparison only until the first `print`. */
export function awkOnlyPrints(script: string): boolean {
  const fromPrint = script.includes('print') ? script.slice(script.indexOf('print')) : '';
  const escapes = /system|getline|extension|ARG[CV]|ENVIRON|SYMTAB|[@|]|\\\n/;
  return !escapes.test(script.replaceAll('||', '')) && !fromPrint.includes('>');
}

/** It can otherwise print the environment, or load files that the line does not name. */
export function jqOnlyFilters(filter: string): boolean {
  return !/(?<![.\w])(env|ENV|import|include|modulemeta)\b/.test(filter);
}

export function findOnlyLists(expression: readonly string[]): boolean {
  for (let index = 0; index < expression.length; index++) {
    if (FIND_TEST.test(expression[index]!)) index++;
    else if (!FIND_FLAG.test(expression[index]!)) return false;
  }
  return true;
}
