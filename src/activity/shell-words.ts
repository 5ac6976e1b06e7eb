// Whether a word of Bash can be known without running anything, and what it stands for.

import type { Word, WordPart } from 'unbash';

/** Outside quotes, what a shell could expand. `HEAD~1` and a lone `[` are literal; `~/x` and `a=~/x` are not. */
const EXPANDS = /[*?$`()<>]|\[.|(?:^|[=:])~|^=./;
const SIMPLE_WILDCARD = /^([*?]+|\[[!^]?[\w.-]+\]|\{[\w./*-]*(,[\w./*-]*)+\})$/;
const HERE_TEXT = /^"\$\(cat <<(['"])(\w+)\1\n([^]*)\n\2\n\s*\)"$/;

/** It is literal, or a wildcard that `wildcardOf` gives. With `allowStatus`, `$?` counts as literal. */
export function wordIsKnown(word: Word, allowStatus = false): boolean {
  const { text, parts } = word;
  const isLiteral = (part: WordPart): boolean =>
    part.type === 'Literal' ||
    part.type === 'SingleQuoted' ||
    (part.type === 'DoubleQuoted' && part.parts.every(isLiteral)) ||
    (allowStatus && part.text === '$?');
  const written = parts ? parts.map((part) => (part.type === 'Literal' ? part.text : '_')).join('') : text;
  const bare = written.replaceAll('\\\n', '').replace(/\\./g, '_');
  if (EXPANDS.test(bare) || (bare.includes('{') && /,|\.\./.test(bare))) return false;
  return !parts || parts.every(isLiteral) || wildcardOf(word) !== undefined || hereTextOf(word) !== undefined;
}

/** A pattern of `*`, `?` and braces that matches at least what the word does. */
export function wildcardOf({ parts }: Word): string | undefined {
  if (!parts?.some(({ type }) => type === 'Glob' || type === 'BraceExpansion')) return undefined;
  const pieces = parts.map(patternPiece);
  return pieces.includes(undefined) ? undefined : pieces.join('');
}

function patternPiece(part: WordPart): string | undefined {
  if (part.type === 'Glob' || part.type === 'BraceExpansion')
    // What a range such as [a-z] holds depends on the locale.
    return SIMPLE_WILDCARD.test(part.text) ? part.text.replace(/^\[.*/, '?') : undefined;
  const pieces = part.type === 'DoubleQuoted' ? part.parts : [part];
  const values = pieces.map((each) => (each.type === 'Literal' || each.type === 'SingleQuoted' ? each.value : '*'));
  return /[*?[\]{}\\]/.test(values.join('')) ? undefined : values.join('');
}

/** The text of `"$(cat <<'END' … END)"`, which is how a commit message is usually written. */
export function hereTextOf({ text }: Word): string | undefined {
  const [, , delimiter, body] = HERE_TEXT.exec(text) ?? [];
  if (body === undefined || body.split('\n').some((line) => line.startsWith(delimiter!))) return undefined;
  // The bash of macOS ends the substitution at a bracket that it cannot pair, and expands what follows.
  const unpaired = body.replace(/(?<!\\)\([^()'"`\\#\n]*\)/g, '');
  const close = unpaired.indexOf(')');
  return close >= 0 && /[$`"]/.test(unpaired.slice(close)) ? undefined : body;
}
