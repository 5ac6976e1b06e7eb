// Splits Markdown into sentences that can be quoted one by one, each with what it needs in order to make sense.

import { opening } from '../text/quoting';

export interface Sentence {
  text: string;
  /** The heading, lead-in, table header or earlier sentence that it leans on. */
  needs: Sentence | undefined;
  /** A heading or a lead-in says nothing by itself. */
  isLabel: boolean;
  isCode: boolean;
  opensLine: boolean;
  /** 0 in a paragraph, 1 in a list or table, and more in a nested list. */
  depth: number;
}

const LONGEST_SENTENCE = 600;
const LONGEST_LINE = 4_000;
/** A label that is longer than this is a statement too. */
const LONGEST_LABEL = 70;
const BULLET = /^(\s*)(?:[-*+•]|(\d{1,3})[.)])\s+/;
const HEADING = /^#{1,6}\s|^\*\*[^*]+\*\*:?$/;
const FENCE = /^\s*(?:```|~~~)/;
const RULE = /^[\s|:*_=─`-]*$/;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|etc|cf)\.|^\d{1,3}\.) (?=[^a-z])|(?<=[。！？])/;
const CODE_MARK = '`` ';
const LEANS_BACK =
  /^(?:This|That|These|Those|It|Its|They|Both|So|But|And|Then|Which|However|Instead|Otherwise|Also|Same|Either|Neither)\b/;
/** Headings that any answer could have. */
const EMPTY_LABEL =
  /^(?:(?:(?:a |the )?(?:quick |final )?summary|overview|analysis|details|results?|changes)(?: of (?:the )?changes| made)?|here(?:'s| is| are)\b.{0,50}|what (?:I did|changed|was done)):$/i;

export function sentencesOf(markdown: string): Sentence[] {
  const sentences: Sentence[] = [];
  let heading: Sentence | undefined;
  /** What a list item leans on, by depth. */
  let parents: (Sentence | undefined)[] = [];
  /** The indentation of each list that is open. */
  let indents: number[] = [];
  let wasRow = false;
  for (const line of linesOf(markdown)) {
    const bullet = BULLET.exec(line);
    const isRow = line.trimStart().startsWith('|');
    const isCode = line.startsWith(CODE_MARK);
    const isHeader = isRow && !wasRow;
    const isHeading = HEADING.test(line.trim());
    wasRow = isRow;
    const text = plain(isRow ? line.replace(/^\s*\||\|\s*$/g, '') : line.slice(bullet?.[0].length ?? 0));
    if (!text) continue;
    const indent = bullet?.[1]!.length;
    indents = indent === undefined ? [] : [...indents.filter((each) => each < indent), indent];
    const depth = isRow ? Number(!isHeader) : indents.length;
    const numbered = bullet?.[2] && depth === 1 ? `${bullet[2]}. ` : '';
    const pieces = isHeading || isRow || isCode ? [text] : splitSentences(text);
    let first: Sentence | undefined;
    for (const [index, piece] of pieces.entries()) {
      const isLabel = isHeading || isHeader || (/[:：]$/.test(piece) && piece.length <= LONGEST_LABEL);
      const whole = isHeading || isHeader ? `${piece.replace(/[.:]$/, '')}${piece.endsWith('?') ? '' : ':'}` : piece;
      if (EMPTY_LABEL.test(whole)) continue;
      const context = isCode ? parents[0] : depth === 0 ? heading : (parents[depth - 1] ?? parents[0]);
      // The first sentence of an item names its subject.
      const needs = LEANS_BACK.test(piece) && depth === 0 ? sentences.at(-1) : first && depth > 0 ? first : context;
      const text = opening(index === 0 ? numbered + whole : whole, LONGEST_SENTENCE);
      sentences.push({ text, needs: isHeading ? undefined : needs, isLabel, isCode, opensLine: index === 0, depth });
      first ??= sentences.at(-1);
    }
    const last = first && sentences.at(-1);
    if (isCode) continue;
    if (isHeading) heading = first;
    if (depth === 0) parents = [last?.text.endsWith(':') ? last : heading];
    else parents[depth] = first;
  }
  return sentences;
}

/** Without rules. A code block becomes one line, and a block of one line joins the sentence that leads to it. */
function linesOf(markdown: string): string[] {
  const lines: string[] = [];
  let code: string[] | undefined;
  for (const line of markdown.split('\n').map((whole) => whole.slice(0, LONGEST_LINE))) {
    if (!FENCE.test(line)) {
      if (code) code.push(line);
      else if (!RULE.test(line)) lines.push(line);
    } else if (code) {
      const lead = lines.at(-1)?.trimEnd();
      const text = code
        .map((each) => each.trim())
        .filter(Boolean)
        .join(' ⏎ ');
      if (lead?.endsWith(':') && code.length === 1) lines[lines.length - 1] = `${lead} \`${text}\``;
      else if (text) lines.push(`${CODE_MARK}${opening(text, LONGEST_SENTENCE - 10)} \`\``);
      code = undefined;
    } else {
      code = [];
    }
  }
  return lines;
}

function plain(line: string): string {
  return line
    .replace(/^\s*(?:#{1,6}|>)\s+/, '')
    .replace(/(`[^`]*`)|\*\*|\[([^\][]{1,200})\]\((?!http)[^()\s]{1,300}\)/g, '$1$2')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

/** A full stop inside code or brackets ends nothing. */
function splitSentences(text: string): string[] {
  const pieces: string[] = [];
  for (const piece of text.split(SENTENCE_END)) {
    const last = pieces.at(-1);
    const isOpen =
      last &&
      last.length < LONGEST_SENTENCE &&
      (last.split('`').length % 2 === 0 || last.lastIndexOf('(') > last.lastIndexOf(')'));
    if (isOpen) pieces[pieces.length - 1] = `${last} ${piece}`;
    else if (piece.trim()) pieces.push(piece.trim());
  }
  return pieces;
}

/** The sentence and, before it, the few that it leans on. */
export function chainOf(sentence: Sentence): Sentence[] {
  const chain = [sentence];
  while (chain[0]!.needs && chain.length < 4) chain.unshift(chain[0]!.needs);
  return chain;
}
