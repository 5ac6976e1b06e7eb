// The one line of plain text that best stands for a prompt or an answer.

import { AROUND_SUMMARY } from '../../activity/claude-code/phrases';
import { clip } from '../../conversation/format';
import { isPasted, stemsOf, wordCount } from './requests';

export const TITLE_WIDTH = 64;
/** What a text is about is said near its beginning or its end. */
const EDGE_LENGTH = 1_500;
/** Words that open a sentence and say nothing. They are English; other languages keep theirs. */
const OPENING =
  /^(?:(?:ok(?:ay)?|yes|yeah|yep|no(?=,)|oh|ah+|hm+|hey(?: claude)?|hi|so|and|but|also|now|then|well|just|maybe|please|sorry|thanks|great|perfect|done|actually|exactly|good|(?:one |different |the )?(?:question|issue)(?: is|(?=:))|(?:can|could|would) (?:you|we)|let['’]?s|I think|I guess|I mean|I(?:['’]d| would) like (?:you )?to|I['’]ve|I['’]ll|I have|let me|here['’]s|here is|summary(?: of)?)(?:[\s,.:;!—–-]+|$))+/i;
const SENTENCE_END = /(?<=[\p{L})"'`][.!?])\s+|(?<=[。！？])/u;
const ASKS = /[?？]$|\b(?:(?:can|could|would) (?:you|we)|let['’]?s|please)\b/i;
/** Longer words in view, up to the number that makes a subject clear. */
const CLEAR = 4;
const MOST_SENTENCES = 4;

const SELF_EXPLAINING_WORDS = 8;
/** What leads up to a request in the same sentence. */
const LEAD_IN = /^.*?\s(?=(?:can|could) (?:you|we)\b|let['’]?s\b)/i;
const COMMAND = /^\/(?:[\w-]+:)*([\w-]+)(?:\s+|$)/;

/** A command such as `/code-review` is put in words, before what was typed after it. */
export function promptHeadline(text: string): string | undefined {
  // Neither a line for the shell nor a compaction asks for work.
  if (/^!|^\/compact(?:\s|$)/.test(text)) return undefined;
  const [command, name] = COMMAND.exec(text) ?? [''];
  const words = headlineOf(text.slice(command.length), (sentence) => ASKS.test(sentence));
  if (!name || wordCount(words ?? '') >= SELF_EXPLAINING_WORDS) return words;
  const file = /^\S+\.\w+$/.exec(text.slice(command.length).trim())?.[0];
  const subject = words ?? (file && spaced(lastName(file).replace(/^[\d-]+|\.\w+$/g, '')));
  return capitalized(spaced(name)) + (subject ? `: ${subject}` : '');
}

export function answerHeadline(text: string): string | undefined {
  return headlineOf(text, () => false);
}

/** Undefined when it has no sentence that says something, as with "yes", a pasted log or the client's summary. */
function headlineOf(text: string, asks: (sentence: string) => boolean): string | undefined {
  if (AROUND_SUMMARY.test(text)) return undefined;
  const lines = linesOf(text);
  // A document that is handed over has a name of its own.
  const name = lines.slice(0, 3).find((line) => /^# \S/.test(line));
  if (name) return plain(name);
  const sentences = lines.filter((line) => !isPasted(line)).flatMap((line) => plain(line).split(SENTENCE_END));
  const isLog = isPasted(lines[0] ?? '');
  const candidates = sentences
    .filter((sentence, index) => asks(sentence) || (index < MOST_SENTENCES && !isLog))
    .map((sentence) => ({ words: pointOf(sentence), bonus: asks(sentence) ? 1.5 : 0 }))
    .filter(({ words }) => wordCount(words) >= 3 && isProse(words))
    .map(({ words, bonus }, index) => ({ words, score: clarityOf(words) + bonus - index }));
  const best = candidates.toSorted((a, b) => b.score - a.score)[0];
  return best && capitalized(best.words);
}

export function clarityOf(words: string): number {
  return Math.min(CLEAR, stemsOf(words.slice(0, TITLE_WIDTH)).length);
}

/** A name from code keeps its spelling. */
export function capitalized(words: string): string {
  return words.replace(/^\p{Ll}+(?=,?\s|$)/u, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}

/** On one line, and cut between words where that loses little. */
export function fitted(text: string, width = TITLE_WIDTH): string {
  const line = text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();
  if (line.length <= width) return line;
  return clip(line, width).replace(/…*(?:,? \p{Ll}{1,3})?[\s,:;(—–-]+\S{0,11}…$/u, '…');
}

export function lastName(path: string): string {
  return path.split('/').findLast((name) => name !== '') ?? path;
}

function linesOf(text: string): string[] {
  const isLong = text.length > 2 * EDGE_LENGTH;
  return (isLong ? `${text.slice(0, EDGE_LENGTH)}\n${text.slice(-EDGE_LENGTH).replace(/^.*/, '')}` : text)
    .replace(/```[^]*?(?:```|$)|"[^"\n]{50,}"/g, '\n')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '');
}

function pointOf(sentence: string): string {
  const [whole, request] = [trimmed(sentence), trimmed(sentence.replace(LEAD_IN, ''))];
  return clarityOf(request) >= clarityOf(whole) - 1 && wordCount(request) >= 5 ? request : whole;
}

function spaced(name: string): string {
  return name.replace(/[-_]/g, ' ');
}

function trimmed(sentence: string): string {
  const isPolite = /\b(?:you|we)\b/i.test(OPENING.exec(sentence)?.[0] ?? '');
  return (isPolite ? sentence.replace(/\?$/, '') : sentence)
    .replace(OPENING, '')
    .replace(/(?<![\s.:,;。])[\s.:,;。]+$/, '')
    .replace(/,? please\??$/i, '');
}

function plain(line: string): string {
  return line
    .replace(/^(?:#{1,6} |[-*•] |\d{1,2}[.)] )+|<\/?[a-z]+-[a-z-]+>|\*\*|`/g, '')
    .replace(/\[([^\]]{1,200})\]\([^)]{1,500}\)/g, '$1')
    .replace(/https?:\/\/\S+?\/(issue|pull)s?\/(\d+)\S*/g, '$1 #$2')
    .replace(/https?:\/\/(?:github\.com\/[^\s/]+\/)?([^\s/]+)\S*/g, '$1')
    .replace(/\S+/g, (word) => (/^@|\/.+\/|\/.+\.\w/.test(word) ? lastName(word.replace(/^@/, '')) : word))
    .trim();
}

function isProse(sentence: string): boolean {
  return sentence.replace(/[^\p{L}\p{M} ]/gu, '').length >= 0.75 * sentence.length;
}
